"""A stretch of a file that may become a note, whether it is a Markdown block, a line of text or a row."""

from dataclasses import dataclass, field

from memconsole.core.text import HEADING_SEPARATOR, with_heading
from memconsole.files.formats.rows import Passage


@dataclass(eq=False)
class Piece:
    headings: list[str]  # the last is the lead-in of its list, or empty
    body: str
    lines: list[int]  # for each line of the body, the line of the file
    marker: str = ""  # if it is an item, what tells its list from another: a bullet, a number or a date
    indent: int = 0
    after_gap: bool = False
    opens_section: bool = False  # no list runs on into it
    lead: str = ""  # its words that may introduce a list
    date: str | None = None  # in brackets before it, and no part of the body
    above: list["Piece"] = field(default_factory=list)  # its lead-ins, from the outermost
    taken: list["Piece"] = field(default_factory=list)  # on a list's first item, those that are no notes themselves
    held: list["Piece"] = field(default_factory=list)  # if it is several pieces that make one note

    @property
    def text(self) -> str:
        return with_heading(HEADING_SEPARATOR.join(part.replace("**", "") for part in self.headings if part), self.body)

    @property
    def parts(self) -> list["Piece"]:
        return self.held or [self]

    @property
    def passages(self) -> tuple[Passage, ...]:
        return tuple(Passage(one.text, tuple(one.lines)) for part in self.parts for one in (*part.taken, part))
