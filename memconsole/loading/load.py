"""Importing files, with every row accounted for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from django.db import transaction

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, check_observed
from memconsole.core.vectors import Embedding
from memconsole.core.vocabulary import Actor, Reason
from memconsole.files.formats import files, folders
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import FieldMap
from memconsole.files.formats.rows import Parsed, Remark, Row
from memconsole.loading.imports import originals
from memconsole.loading.imports.models import Import
from memconsole.remembering.remember import remember
from memconsole.store import clock, spaces
from memconsole.store.models import Space
from memconsole.store.writes import Write, WriteResult
from memconsole.text.screening import secrets


@dataclass
class Loaded:
    """What the files hold, before anything is stored."""

    notes: list[Note]
    refused: list[Row]
    skipped: dict[str, str]  # the files that were not read, and why
    parsed: list[Parsed]  # each file that was, with its format and fields
    originals: list[File]  # in the order of `parsed`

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
        return _by_reason(Remark(row.file, row.line, row.refusal) for row in self.refused)

    @property
    def left_out(self) -> list[Remark]:
        """The rows that their file marks as deleted, or as replaced at a time that it does not give."""
        return [row for parsed in self.parsed for row in parsed.left_out]

    @property
    def omissions(self) -> list[tuple[str, str]]:
        return _by_reason(self.left_out)

    @property
    def ended(self) -> int:
        """How many notes had stopped being true, and so are history."""
        now = clock.now()
        return sum(1 for note in self.notes if note.valid_until and note.valid_until <= now)


def _by_reason(rows: Iterable[Remark]) -> list[tuple[str, str]]:
    lines = defaultdict(list)
    for row in rows:
        lines[row.file, row.text].append(row.line)
    return [(f"{file}:{_ranges(list(dict.fromkeys(numbers)))}", text) for (file, text), numbers in lines.items()]


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def read(offered: Sequence[File], mapping: FieldMap | None = None) -> Loaded:
    readable = [file for file in offered if not file.why_skipped]
    if not readable:
        suffixes = ", ".join(folders.SUFFIXES)
        raise InvalidInput(f"There is no Markdown or JSON Lines file to import, nor any other of {suffixes}.")
    parsed = [files.parse(file, mapping) for file in readable]
    for one in parsed:
        one.rows = [_not_in_the_future(row, one) for row in one.rows]
    rows = [row for one in parsed for row in one.rows]
    notes, refused = [row.note for row in rows if row.note], [row for row in rows if not row.note]
    skipped = {file.name: file.why_skipped for file in offered if file.why_skipped}
    return Loaded(notes, refused, skipped, parsed, readable)


def _not_in_the_future(row: Row, parsed: Parsed) -> Row:
    """A file that is named for a day to come holds plans, and those were observed by now."""
    try:
        check_observed(row.note.observed_at if row.note else None, clock.now())
    except InvalidInput:
        parsed.remark(row.line, "Its date lies in the future, so the note was read without one.")
        return replace(row, note=row.note and replace(row.note, observed_at=None))
    return row


@dataclass(frozen=True)
class Previewed:
    row: Row
    outcome: WriteResult
    text: str  # with any secret masked


def preview(name: str, reading: Loaded) -> list[Previewed]:
    """What storing would do with each note. It plans the same write, with no model, and keeps nothing."""
    with transaction.atomic():
        space = spaces.find_or_create(name)
        spaces.require_managed(space)
        no_vectors = dict.fromkeys((note.text for note in reading.notes), Embedding(np.empty(0, np.float32)))
        results = Write(space, reading.notes, no_vectors, Reason.IMPORT).results
        transaction.set_rollback(True)
    rows = (row for parsed in reading.parsed for row in parsed.rows if row.note)
    return [
        Previewed(
            row, written.outcome, secrets.mask(note.text) if written.outcome == WriteResult.QUARANTINED else note.text
        )
        for row, note, written in zip(rows, reading.notes, results, strict=True)
    ]


def sample(fates: list[Previewed], each: int) -> list[Previewed]:
    """The first few of each outcome, with the rarer outcomes ahead."""
    by_outcome = ([fate for fate in fates if fate.outcome == outcome] for outcome in reversed(WriteResult))
    return [fate for alike in by_outcome for fate in alike[:each]]


class Stored(Counter[str]):
    """The notes by outcome."""

    record: Import | None = None  # none if nothing changed


def store(space: Space, reading: Loaded, actor: Actor, advance: Callable[[int], None] | None = None) -> Stored:
    """Stores the notes in batches.

    If it is interrupted, what it stored can be undone, and importing again stores only the rest.
    """
    outcomes, record = Stored(), Import(space=space, actor=str(actor), files=reading.files, notes=len(reading.notes))
    results = []
    for start in range(0, len(reading.notes), limits.MEMORIES_PER_WRITE):
        batch = reading.notes[start : start + limits.MEMORIES_PER_WRITE]
        space.refresh_from_db(fields=["revision"])
        written = remember(space, batch, actor, Reason.IMPORT, along=lambda locked: _claim(record, locked))
        outcomes.update(result.outcome for result in written)
        results += written
        if advance:
            advance(len(batch))
    originals.keep(space, zip(reading.originals, reading.parsed, strict=True), iter(results))
    outcomes.record = record if record.revisions else None
    return outcomes


def _claim(record: Import, locked: Space) -> None:
    """A batch that changed nothing has no changeset, and the latest one is then someone else's."""
    new = locked.changesets.filter(revision=locked.revision, revision__gt=record.space.revision, reason=Reason.IMPORT)
    if new.exists() and not locked.imports.filter(revisions__contains=[locked.revision]).exists():
        record.revisions.append(locked.revision)
        record.save()
