"""Recording files as snapshots of a mirror space. The files are only ever read."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from django.db import transaction

from consolidation import submit
from consolidation.models import Run, RunKind, RunStatus
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.notes import Note
from memconsole.core.vocabulary import Actor, Mode
from memconsole.files.checking import git
from memconsole.files.checking.git import Commit
from memconsole.files.formats import documents, folders
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import FieldMap
from memconsole.loading import load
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
    exports = (file for file in reading.originals if file.suffix in (*folders.JSON, *folders.TABLES))
    faults += [f"{file.name} is empty, as a failed export is." for file in exports if not file.content.strip()]
    if faults:
        more = f" ({len(faults) - 1:,} more)" if faults[1:] else ""
        raise InvalidInput(f"{faults[0]}{more} No snapshot was recorded.")
    return reading.notes


def read(path: Path, mapping: FieldMap) -> list[Note]:
    return notes_in(_collected(path, folders.fingerprint(path)), mapping)


def _collected(path: Path, seen: folders.Fingerprint) -> list[File]:
    offered = folders.collect(path)
    if folders.fingerprint(path) != seen:
        raise InvalidInput(f"{path} changed while it was being read. No snapshot was recorded.")
    return offered


def is_gone(path: Path) -> bool:
    try:
        return not path.exists() or not folders.fingerprint(path)
    except InvalidInput:
        return False


class Watcher:
    """Notices each change to the files, once they have stayed as they are for `settle` seconds."""

    def __init__(self, path: Path, mapping: FieldMap, settle: float) -> None:
        self.path, self._mapping, self._settle = path, mapping, settle
        self._seen, self._since, self._is_news = self._look(), time.monotonic(), True
        self._recorded: folders.Fingerprint = {}
        self.files: list[File] = []  # that the last notes were read from

    def poll(self) -> list[Note] | None:
        """The notes at the start and after a change, and else None. A change that cannot be read raises, once."""
        now = self._look()
        if now != self._seen:
            self._seen, self._since, self._is_news = now, time.monotonic(), True
            return None
        needed = self._settle * (LOSS_SETTLES if _shrank(self._recorded, now) else 1)
        if not self._is_news or time.monotonic() - self._since < needed:
            return None
        self._is_news = False
        if isinstance(now, str):
            raise InvalidInput(now)
        self.files = _collected(self.path, now)
        notes, self._recorded = notes_in(self.files, self._mapping), now
        return notes

    def _look(self) -> folders.Fingerprint | str:
        """The files' fingerprint, or why there is none."""
        try:
            return folders.fingerprint(self.path)
        except InvalidInput as error:
            return str(error)


def changes(path: Path, mapping: FieldMap, settle: float, warn: Callable[[str], None]) -> Iterator[list[Note]]:
    """The notes at the start and after each change, for ever."""
    folders.fingerprint(path)  # a path that is wrong from the start is an error, and no loss
    watcher = Watcher(path, mapping, settle)
    while True:
        time.sleep(settle / POLLS_PER_SETTLE)
        try:
            if (notes := watcher.poll()) is not None:
                yield notes
        except InvalidInput as error:
            warn(str(error))


def _shrank(before: folders.Fingerprint, now: folders.Fingerprint | str) -> bool:
    return isinstance(now, str) or any(name not in now or now[name].size < was.size for name, was in before.items())


def files_at(commit: Commit, path: Path) -> list[File]:
    then = git.collect(commit.path, commit.id, limits.IMPORT_BYTES, may_be_absent=True)
    # A file with no title is titled by its name, so under a former name all its notes would differ.
    return [replace(file, name=path.name) if file.alone else file for file in then]


def notes_at(commit: Commit, path: Path, mapping: FieldMap) -> list[Note]:
    offered = files_at(commit, path)
    return notes_in(offered, mapping) if offered else []  # git knows that it was deleted


def unrecorded(space: Space, commits: list[Commit]) -> list[Commit]:
    """Returns the commits after the last recorded one, but none from before a snapshot that came from elsewhere."""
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
