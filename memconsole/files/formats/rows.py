"""What every reader yields: a note, or the reason that a row was refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.files.formats.mapping import FieldMap


class Format(StrEnum):
    MARKDOWN = "Markdown"
    CLAUDE_CODE = "Claude Code"
    OPENCLAW = "OpenClaw"
    CURSOR = "Cursor rules"
    SEPARATED = "entries between §"
    PASTED = "pasted list"
    MEM0 = "Mem0"
    LETTA = "Letta"
    MCP = "MCP memory server"
    GRAPHITI = "Graphiti or Zep"
    LANGGRAPH = "LangGraph"
    CSV = "CSV"
    JSON = "JSON"
    JSON_LINES = "JSON Lines"


MARKDOWN_FORMATS = (Format.MARKDOWN, Format.CLAUDE_CODE, Format.OPENCLAW, Format.CURSOR)


@dataclass(frozen=True)
class Passage:
    """A part of a note under its headings, and for each line of its body the line of the file that it is from."""

    text: str
    lines: tuple[int, ...]


@dataclass(frozen=True)
class Row:
    file: str
    line: int
    note: Note | None = None
    refusal: str = ""
    passages: tuple[Passage, ...] = ()  # none if the whole note is on the row's line

    @property
    def lines(self) -> range:
        own = [self.line, *(line for passage in self.passages for line in passage.lines)]
        return range(min(own), max(own) + 1)


@dataclass(frozen=True)
class Remark:
    """Something that was passed over and is no fault, such as a title above a table's header."""

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}"


@dataclass
class Parsed:
    """All that one file holds."""

    file: str
    format: Format | None  # None if the file is not text
    rows: list[Row] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    left_out: list[Remark] = field(default_factory=list)  # rows that the file marks as deleted or replaced
    fields: list[str] = field(default_factory=list)  # as the file spells them; none if it takes no mapping
    mapping: FieldMap = field(default_factory=FieldMap)  # as given, with the rest as detected

    @property
    def total(self) -> int:
        """The number of its notes, whatever becomes of them."""
        return len(self.rows) + len(self.left_out)

    def refuse(self, line: int, reason: str) -> "Parsed":
        self.rows.append(Row(self.file, line, refusal=reason))
        return self

    @contextmanager
    def refusing(self, line: int) -> Iterator[None]:
        """Refuses a note that cannot be made. It quotes itself as its source, so a fault of the quote is its own."""
        try:
            yield
        except InvalidInput as error:
            self.refuse(line, str(error).replace("sources.quote", "The note"))

    def leave_out(self, line: int, reason: str) -> None:
        self.left_out.append(Remark(self.file, line, reason))

    def remark(self, line: int, text: str) -> None:
        self.remarks.append(Remark(self.file, line, text))
