"""Importing files, with every row accounted for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from memconsole.actions.remember import remember
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.core.vocabulary import Actor, Reason
from memconsole.formats import files
from memconsole.formats.files import File
from memconsole.formats.rows import Row
from memconsole.store.models import Space


@dataclass
class Reading:
    """What the files hold, before anything is stored."""

    notes: list[Note] = field(default_factory=list)
    refused: list[Row] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files of other formats
    files: int = 0

    @property
    def refusals(self) -> list[tuple[str, str]]:
        """Each reason once for each file, with all the lines that it applies to."""
        lines = defaultdict(list)
        for row in self.refused:
            lines[row.file, row.refusal].append(row.line)
        return [(f"{file}:{_ranges(numbers)}", refusal) for (file, refusal), numbers in lines.items()]


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def read(offered: Sequence[File], text_field: str | None = None) -> Reading:
    reading = Reading(skipped=[file.name for file in offered if not files.is_readable(file.name)])
    reading.files = len(offered) - len(reading.skipped)
    if not reading.files:
        raise InvalidInput(f"There is no Markdown or JSON Lines file to import ({', '.join(files.SUFFIXES)}).")
    for row in (row for file in offered if files.is_readable(file.name) for row in files.read(file, text_field)):
        if row.note:
            reading.notes.append(row.note)
        else:
            reading.refused.append(row)
    return reading


def store(space: Space, reading: Reading, actor: Actor, advance: Callable[[int], None] | None = None) -> Counter[str]:
    """Counts the notes by outcome. If it is interrupted, importing again stores only the rest."""
    outcomes: Counter[str] = Counter()
    for start in range(0, len(reading.notes), limits.MEMORIES_PER_WRITE):
        batch = reading.notes[start : start + limits.MEMORIES_PER_WRITE]
        outcomes.update(written.outcome for written in remember(space, batch, actor, Reason.IMPORT))
        if advance:
            advance(len(batch))
    return outcomes
