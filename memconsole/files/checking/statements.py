"""A claim in its place, and the spelling under which reformatting leaves it the same."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from memconsole.core.notes import Note, ScopeKey
from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading
from memconsole.files.checking.entries import Entries, FileEntry
from memconsole.files.formats.rows import Passage, Row
from memconsole.text import filing
from memconsole.text.split import Claim, located, plain
from memconsole.text.words import content

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "\u200b": "", "\ufe0f": ""})
_CODE_SPAN = re.compile(r"`([^`]+)`")
_EMPHASIS = re.compile(r"(?<![\w*/.])(\*{1,3}|_{1,3})(?=[^\s*_./])(.{1,500}?)(?<=[^\s*_/])\1(?![\w*/])")
_ESCAPE = re.compile(r"\\([_*#\[\]<>|.()+!-])|\\$|<(https?://[^\s<>]+)>")
_PAUSE = re.compile(r"(?:^|[.;:!。]+(?: |$)| ?— ?| (?:--?|–) )([A-Z](?![A-Z\d_]))?")


@dataclass(frozen=True, eq=False)
class PlacedClaim:
    claim: Claim
    file: str
    line: int
    heading: str
    scope: ScopeKey  # claims are compared only within one
    note: Note
    passage: Passage
    bound: bool  # its heading is its subject, as an entity's name is, so under another it says something else
    entry: FileEntry
    filing_role: str = ""  # if it looks like its entry's date or source line
    is_heading: bool = False

    @cached_property
    def spelling(self) -> str:
        if self.claim.is_code:
            first, _, rest = self.claim.text.partition("\n")
            return "\n".join(line.rstrip() for line in (first, *textwrap.dedent(rest).split("\n")) if line.strip())
        return spelling(self.claim.text)

    @property
    def position(self) -> tuple[int, int]:
        return self.line, self.passage.text.find(self.claim.text[:30])

    @cached_property
    def place(self) -> tuple[ScopeKey, str]:
        return self.scope, self.claim.context.casefold()

    @cached_property
    def subject(self) -> str:
        """The nearest label that says what the claim is about, if the claim does not say so itself."""
        return self.claim.topic if self.bound or not self.claim.stands_alone else ""


class Splitter:
    """Splits each text once, since two versions share most of theirs."""

    def __init__(self, file_title: str) -> None:
        """`file_title` is the name of a file that is checked alone, which heads all its notes and says nothing."""
        self.file_title, self._located = file_title, cache(located)
        self._headings: set[tuple[str, ScopeKey, str]] = set()

    def statements(self, row: Row, note: Note, entries: Entries, scope: ScopeKey, bound: bool) -> Iterator[PlacedClaim]:
        file = entries.file
        for passage in row.passages or [Passage(note.text, (row.line,))]:
            heading, body = split_heading(passage.text)
            first, _, others = heading.partition(HEADING_SEPARATOR)
            heading = others if first == self.file_title else heading
            shown, heading = heading, filing.unstamped(heading)
            lines = _with_filing_lines_apart(body, passage.lines)
            body = "\n".join(text for text, _, _ in lines)
            # With no heading left, an empty line keeps the body's own first line from being taken for one.
            text, shift = (with_heading(heading, body), 0) if heading else (f"\n{body}", 1)
            for claim, offset in self._located(text):
                _, line, role = lines[min(max(offset - shift, 0), len(lines) - 1)]
                heading_line = None
                if claim.text in plain(heading).split(HEADING_SEPARATOR) and not claim.context:
                    if (file, scope, claim.text) in self._headings:  # it heads many notes, and is one claim
                        continue
                    self._headings.add((file, scope, claim.text))
                    heading_line, role = entries.heading_line(line, claim.text), ""
                if any(map(str.isalnum, claim.text)) or content(claim.text):
                    line = heading_line or line
                    place = (file, line, plain(shown), scope, note, passage, bound, entries.at(line, row))
                    yield PlacedClaim(claim, *place, role, is_heading=bool(heading_line))


def _with_filing_lines_apart(body: str, numbers: Sequence[int]) -> list[tuple[str, int, str]]:
    """Each line with its number and its role. A date or source line becomes a paragraph, and so a claim, of its own."""
    lines, is_code = list[tuple[str, int, str]](), False
    for position, text in enumerate(body.split("\n")):
        number = numbers[min(position, len(numbers) - 1)]
        is_code ^= text.lstrip().startswith(("```", "~~~"))
        role = "" if is_code else filing.role(text)
        if lines and (role or lines[-1][2]):
            lines.append(("", number, ""))
        lines.append((text, number, role))
    return lines


def spelling(text: str) -> str:
    """The text without emphasis, backticks, the stops between clauses, and the capital that follows one."""
    # Code is set aside, since every character of it counts.
    spans = iter(_CODE_SPAN.findall(text))
    text = _CODE_SPAN.sub("\0", text).translate(_TYPOGRAPHY)
    text = _EMPHASIS.sub(r"\2", _ESCAPE.sub(lambda found: found[1] or found[2] or "", text))
    cells = text.split("; ")
    if len(cells) > 1 and "\0" not in text and all(": " in cell for cell in cells):  # a table's row, in any order
        text = "; ".join(sorted(cells, key=str.casefold))
    text = _PAUSE.sub(lambda pause: f" {(pause[1] or '').lower()}", text)
    return " ".join(re.sub("\0", lambda _: next(spans, ""), text).split())
