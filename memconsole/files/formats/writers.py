"""Notes as Markdown and rows as CSV, in forms that the readers take back."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from urllib.parse import urlencode

from memconsole.core.notes import ScopeKey
from memconsole.core.text import HEADING_SEPARATOR, split_heading
from memconsole.files.formats import separators

HEADING_LEVELS = 6

# A spreadsheet runs a cell that opens with one of these, in either width.
_FORMULA = re.compile(r"(?=\s*[=+@＝＋＠－-]|[\t\r])")


class Export(StrEnum):
    SPACE = "space"
    MARKDOWN = "markdown"
    CSV = "csv"
    PROBES = "probes"
    FOLDER = "folder"

    @property
    def suffix(self) -> str:
        return {"space": ".jsonl", "markdown": ".md", "csv": ".csv", "probes": ".yaml", "folder": ".zip"}[self]


def as_markdown(notes: Iterable[tuple[ScopeKey, str]], top: int = 1) -> Iterator[str]:
    """Writes each note as a list item under its headings, from the level `top` down. A scope is the first of them."""
    sections = defaultdict(list)
    for scope, text in notes:
        path, body = _headed(scope, text)
        sections[tuple(path.split(HEADING_SEPARATOR, HEADING_LEVELS - top)) if path else ()].append(body)
    first_seen: dict[tuple[str, ...], int] = {}

    def place(path: tuple[str, ...]) -> list[int]:
        return [first_seen.setdefault(path[: depth + 1], len(first_seen)) for depth in range(len(path))]

    above: tuple[str, ...] = ()
    for headings in sorted(sections, key=place):
        for level, heading in enumerate(headings, start=1):
            if headings[:level] != above[:level]:
                yield f"{'#' * (level + top - 1)} {heading}\n\n"
        for body in sections[headings]:
            yield "- " + re.sub(r"\n(?=.)", "\n  ", body) + "\n"
        yield "\n"
        above = headings


def as_entries(notes: Iterable[tuple[ScopeKey, str]], top: int = 1) -> str:
    """Writes each note as an entry, with § between them. A first heading that they all share is written once."""
    headed = [_headed(scope, text) for scope, text in notes]
    titles = {path.partition(HEADING_SEPARATOR)[0] for path, _ in headed}
    title = titles.pop() if len(titles) == 1 and top == 1 else ""
    paths = (path.removeprefix(title).removeprefix(HEADING_SEPARATOR) for path, _ in headed)
    entries = (f"## {path}\n{body}" if path else body for path, (_, body) in zip(paths, headed, strict=True))
    heading = f"# {title}\n\n" if title else ""
    return heading + separators.BETWEEN.join(entries) + "\n"


def _headed(scope: ScopeKey, text: str) -> tuple[str, str]:
    """The comment is for `scopes.py`, since a heading such as "For user input" names no scope."""
    heading, body = split_heading(text)
    owner = " ".join(", ".join(f"{part} {name}" for part, name in scope.named().items()).split())
    owner = (
        owner
        and f"For {owner.replace(HEADING_SEPARATOR, ' ').replace('<', '')} <!-- scope: {urlencode(scope.named())} -->"
    )
    return HEADING_SEPARATOR.join(filter(None, (owner, heading.replace("<!-- scope:", "&lt;!-- scope:")))), body


def as_csv(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel takes UTF-8 for a local code page
    for row in rows:
        line = io.StringIO()
        cells = ("" if value is None else str(value) for value in row)
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(f"'{c}" if _FORMULA.match(c) else c for c in cells)
        yield line.getvalue()
