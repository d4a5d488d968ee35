"""What every reader yields: a note, or the reason that a row was refused."""

from dataclasses import dataclass

from memconsole.core.notes import Note


@dataclass(frozen=True)
class Row:
    file: str
    line: int
    note: Note | None = None
    refusal: str = ""
