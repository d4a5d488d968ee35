"""Which rows of a file are still current, by their own marks and by what other rows say of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memconsole.core.notes import YEARS, Note, ScopeKey
from memconsole.files.formats.marks import Marks, Removal
from memconsole.files.formats.rows import Parsed, Row


@dataclass(eq=False)
class Marked:
    line: int
    id: str
    scope: ScopeKey
    marks: Marks
    note: Note | None = None  # none if it is marked and has no text that can be read, as a tombstone has not
    observed_at: datetime | None = None


def settle(parsed: Parsed, rows: Sequence[Marked]) -> None:
    """Adds the rows to `parsed`. A replaced one is history if the file says when it ended, and else is left out."""
    by_id = defaultdict(list)
    for row in (row for row in rows if row.id):
        by_id[row.id].append(row)
    for twins in by_id.values():
        _among_one_id(twins)
    for row in rows:
        _follow_pointers(row, by_id)
    for row in rows:
        if row.note and (note := _standing(row.note, row.marks)):
            parsed.rows.append(Row(parsed.file, row.line, note))
        else:
            parsed.leave_out(row.line, row.marks.reason)
    parsed.rows.sort(key=lambda row: row.line)


def _standing(note: Note, marks: Marks) -> Note | None:
    if marks.fate is None:
        return note
    if marks.fate == Removal.DELETED:
        return None
    if marks.at and marks.at.year in YEARS:
        return replace(note, valid_until=min(marks.at, note.valid_until or marks.at))
    return note if note.valid_until and note.valid_until <= datetime.now(UTC) else None


def _among_one_id(twins: list[Marked]) -> None:
    """A log of changes has several rows with one id: an event, a tombstone or a higher version ends those before it."""
    if all(row.observed_at for row in twins):
        twins = sorted(twins, key=lambda row: row.observed_at or 0)
    if all(row.marks.version is not None for row in twins):
        twins = sorted(twins, key=lambda row: row.marks.version or 0)
    standing = defaultdict[ScopeKey, list[Marked]](list)
    for row in twins:
        is_deletion = row.marks.fate == Removal.DELETED and row.marks.is_event
        if row.marks.fate and (is_deletion or not row.note):  # a tombstone often gives only the id
            for scope in [scope for scope in standing if row.scope.admits(scope)]:
                for earlier in standing.pop(scope):
                    earlier.marks.note(row.marks.fate, "a later row")
        elif row.note and (before := standing[row.scope]) and _is_an_update(row, before[-1]):
            _replace(before[-1], row, "a later row")
        standing[row.scope].append(row)


def _is_an_update(row: Marked, earlier: Marked) -> bool:
    was, now = earlier.marks.version, row.marks.version
    return row.marks.is_event or (was is not None and now is not None and was < now)


def _follow_pointers(row: Marked, by_id: dict[str, list[Marked]]) -> None:
    for other in _named(row, row.marks.predecessors, by_id):
        _replace(other, row, "a row that replaces it")
    if row.marks.fate == Removal.REPLACED:
        for other in _named(row, row.marks.successors, by_id):
            _replace(row, other, row.marks.by)


def _named(row: Marked, ids: list[str], by_id: dict[str, list[Marked]]) -> list[Marked]:
    return [other for one in ids for other in by_id.get(one, ()) if other is not row and other.scope == row.scope]


def _replace(old: Marked, new: Marked, by: str) -> None:
    old.marks.note(Removal.REPLACED, by)
    old.marks.at = old.marks.at or new.observed_at
