"""The claims of a file, each with its line and its entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from memconsole.core.notes import Note, ScopeKey
from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading
from memconsole.core.vocabulary import Priority
from memconsole.engine.follow.placed import Placed
from memconsole.files.checking.entries import Entries, FileEntry
from memconsole.files.formats.rows import Passage, Row
from memconsole.text import filing
from memconsole.text.split import located, plain
from memconsole.text.words import content


@dataclass(frozen=True, eq=False)
class PlacedClaim(Placed):
    file: str
    line: int
    note: Note
    entry: FileEntry
    filing_role: str = ""  # if it looks like its entry's date or source line
    is_heading: bool = False

    @property
    def is_pinned(self) -> bool:
        return self.note.pinned or self.note.priority == Priority.HIGH


class Splitter:
    """Splits each text once, since two versions share most of theirs."""

    def __init__(self, file_title: str) -> None:
        """`file_title` is the name of a file that is checked alone, which heads all its notes and says nothing."""
        self.file_title, self._located = file_title, cache(located)
        self._headings: set[tuple[Entries, ScopeKey, str]] = set()  # each version of a file has its own `Entries`

    def statements(self, row: Row, note: Note, entries: Entries, scope: ScopeKey, bound: bool) -> Iterator[PlacedClaim]:
        file, record = entries.file, str(note.metadata.get("id", ""))
        for passage in row.passages or [Passage(note.text, (row.line,))]:
            holder, (heading, body) = object(), split_heading(passage.text)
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
                    if (entries, scope, claim.text) in self._headings:  # it heads many notes, and is one claim
                        continue
                    self._headings.add((entries, scope, claim.text))
                    heading_line, role = entries.heading_line(line, claim.text), ""
                if any(map(str.isalnum, claim.text)) or content(claim.text):
                    line = heading_line or line
                    place = (holder, passage.text, plain(shown), scope, record, bound, file, line, note)
                    yield PlacedClaim(claim, *place, entries.at(line, row), role, is_heading=bool(heading_line))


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
