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
from memconsole.formats.mapping import FieldMap
from memconsole.formats.rows import Parsed, Remark, Row
from memconsole.store.models import Space


@dataclass
class Reading:
    """What the files hold, before anything is stored."""

    notes: list[Note] = field(default_factory=list)
    refused: list[Row] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the files that were not read, and why
    parsed: list[Parsed] = field(default_factory=list)  # each file that was, with its format and fields

    @property
    def files(self) -> int:
        return len(self.parsed)

    @property
    def formats(self) -> list[str]:
        return list(dict.fromkeys(parsed.format for parsed in self.parsed if parsed.format))

    @property
    def remarks(self) -> list[Remark]:
        return [remark for parsed in self.parsed for remark in parsed.remarks]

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


def read(offered: Sequence[File], mapping: FieldMap | str | None = None) -> Reading:
    """A string for `mapping` names the text field."""
    reading = Reading(
        skipped={file.name: file.why_skipped for file in offered if file.why_skipped},
        parsed=[files.parse(file, mapping) for file in offered if not file.why_skipped],
    )
    if not reading.files:
        suffixes = ", ".join(files.SUFFIXES)
        raise InvalidInput(f"There is no Markdown or JSON Lines file to import, nor any other of {suffixes}.")
    for row in (row for parsed in reading.parsed for row in parsed.rows):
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
