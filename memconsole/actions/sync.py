"""Recording files as snapshots of a mirror space. The files are only ever read."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from django.db import transaction

from consolidation import submit
from consolidation.models import Run, RunKind, RunStatus
from memconsole.actions import load
from memconsole.checking.git import Commit
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.notes import Note
from memconsole.core.vocabulary import Actor, Mode
from memconsole.formats import documents, folders
from memconsole.formats.folders import File
from memconsole.formats.mapping import FieldMap
from memconsole.store import clock, spaces
from memconsole.store.models import Space

POLLS_PER_SETTLE = 5
# A file that is being written again is first emptied or removed, so what looks like a loss must last this much longer.
LOSS_SETTLES = 6


def mirror_named(name: str) -> Space:
    with spaces.locked(spaces.find_or_create(name, Mode.MIRROR)) as space:
        if space.mode != Mode.MIRROR and space.revision:
            raise Conflict(f"{space} already holds memories that are managed here. Sync into a new space.")
        space.mode = Mode.MIRROR
        space.save(update_fields=["mode"])
    return space


def notes_in(offered: Sequence[File], mapping: FieldMap) -> list[Note]:
    """All that the files hold, or an error, since a row that is missing from a snapshot counts as lost."""
    reading = load.read(offered, mapping)
    faults = [f"{place}: {reason}" for place, reason in reading.refusals]
    faults += [str(remark) for remark in reading.remarks if remark.text == documents.ONE_PAGE]
    faults += [f"{f.name} is empty, as a failed export is." for f in offered if _is_failed_export(f)]
    if faults:
        more = f" ({len(faults) - 1:,} more)" if faults[1:] else ""
        raise InvalidInput(f"{faults[0]}{more} No snapshot was recorded.")
    return reading.notes


def _is_failed_export(file: File) -> bool:
    return not file.why_skipped and file.suffix in (*folders.JSON, *folders.TABLES) and not file.content.strip()


def read(path: Path, mapping: FieldMap, seen: folders.Fingerprint | None = None) -> list[Note]:
    seen, offered = seen or folders.fingerprint(path), folders.collect(path)
    if folders.fingerprint(path) != seen:
        raise InvalidInput(f"{path} changed while it was being read. No snapshot was recorded.")
    return notes_in(offered, mapping)


def is_gone(path: Path) -> bool:
    try:
        return not path.exists() or not folders.fingerprint(path)
    except InvalidInput:
        return False


def changes(path: Path, mapping: FieldMap, settle: float, warn: Callable[[str], None]) -> Iterator[list[Note]]:
    """The notes at the start and after each change, once the files have stayed as they are for `settle` seconds."""
    seen: folders.Fingerprint | str = folders.fingerprint(path)  # or why there is none
    recorded: folders.Fingerprint = {}
    since, is_news = time.monotonic(), True
    while True:
        time.sleep(settle / POLLS_PER_SETTLE)
        try:
            now: folders.Fingerprint | str = folders.fingerprint(path)
        except InvalidInput as error:
            now = str(error)
        if now != seen:
            seen, since, is_news = now, time.monotonic(), True
        elif is_news and time.monotonic() - since >= settle * (LOSS_SETTLES if _shrank(recorded, now) else 1):
            is_news = False
            try:
                if isinstance(now, str):
                    raise InvalidInput(now)
                notes, recorded = read(path, mapping, now), now
            except InvalidInput as error:
                warn(str(error))
            else:
                yield notes


def _shrank(before: folders.Fingerprint, now: folders.Fingerprint | str) -> bool:
    return isinstance(now, str) or any(name not in now or now[name].size < was.size for name, was in before.items())


def unrecorded(space: Space, commits: list[Commit]) -> list[Commit]:
    """Those after the last that was recorded, but none from before a snapshot that came from elsewhere."""
    replayed = space.replayed_commits.exclude(run__status=RunStatus.FAILED)
    known = set(replayed.values_list("commit", flat=True))
    start = max((i + 1 for i, commit in enumerate(commits) if commit.id in known), default=0)
    last = space.runs.filter(kind=RunKind.SNAPSHOT, changeset__isnull=False).order_by("id").last()
    latest = submit.last_snapshot_at(space)
    follows_on = start and not (last and not replayed.filter(run=last).exists())
    return [commit for commit in commits[start:] if follows_on or not latest or commit.at > latest]


@transaction.atomic
def submit_commit(space: Space, commit: Commit, notes: list[Note], actor: Actor) -> Run:
    """Snapshots are in order and in the past, so a commit whose date is not gets the nearest time that is."""
    at = min(commit.at, clock.now())
    run = submit.snapshot(space, notes, actor, max(at, submit.last_snapshot_at(space) or at))
    space.replayed_commits.create(commit=commit.id, run=run)
    return run
