"""Files that the console itself watches for a mirror, as `sync --history --watch` would from a terminal."""

import re
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet

from consolidation import submit
from consolidation.models import Snapshot
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput, NotFound
from memconsole.core.notes import Note
from memconsole.core.text import text_digest
from memconsole.core.vocabulary import Actor, ActorKind, Mode, State
from memconsole.files.checking import git
from memconsole.files.formats.mapping import FieldMap
from memconsole.guard.blocks import only_adds
from memconsole.health import sources
from memconsole.loading import sync
from memconsole.loading.history import History
from memconsole.store import clock, spaces
from memconsole.store.models import Memory, Space

WATCHER = Actor(ActorKind.SYSTEM, "folder watcher")
SETTLE_SECONDS = 5  # as for `sync --watch`
# The judge takes about a second for each claim that a commit rewrote, so a first look at a history is kept this short.
REWRITES_REPLAYED = 10
COMMITS_SEARCHED = 100
NAME_CHARS = 48  # which leaves room for a number

# By space and path, in the worker's process. After a restart, each catches up and records the files as they then are.
_watchers: dict[tuple[int, Path], sync.Watcher] = {}


def start(path: Path, title: str) -> Space:
    """The mirror that had this path, or a new one named after `title`. What cannot be read is refused first."""
    for space, watch in (one for one in sources.watched() if one[1].path == path):
        if not watch.is_paused:
            raise Conflict(f"{space} watches {path} already.")
        sources.save(space, replace(watch, is_paused=False))
        return space
    if not sync.read(path, FieldMap()):
        raise InvalidInput(f"{path} holds no notes.")
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:NAME_CHARS] or "memory"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    with transaction.atomic():
        name = next(name for name in names if not Space.objects.filter(name=name).exists())
        space = Space.objects.create(name=name, mode=Mode.MIRROR)
        sources.save(space, sources.Watch(path))
    return space


def being_compared(space: Space) -> tuple[datetime, QuerySet[Memory]] | None:
    """When the next snapshot to be recorded was taken, and the memories that it no longer has word for word.

    That is known at once, while the judge may need minutes to say which of their claims survive in other words.
    """
    snapshot = Snapshot.objects.filter(run__space=space, run__dry_run=False).order_by("run").first()
    if not snapshot:
        return None
    digests = [text_digest(Note.from_json(note).text) for note in snapshot.notes]
    return snapshot.taken_at, space.memories.filter(state=State.CURRENT).exclude(digest__in=digests).order_by("id")


def record_changes() -> None:
    """Records each watched path that has changed. A path that is new to this process first has its history replayed."""
    watched = {(space.pk, watch.path): space for space, watch in sources.watched() if not watch.is_paused}
    for key in _watchers.keys() - watched.keys():
        del _watchers[key]
    for (space_id, path), space in watched.items():
        try:
            if (space_id, path) not in _watchers:
                _replay(space, path)
                _watchers[space_id, path] = sync.Watcher(path, FieldMap(), SETTLE_SECONDS)
            _record(space, _watchers[space_id, path])
        except NotFound:  # the space has just been deleted
            continue


def _record(space: Space, watcher: sync.Watcher) -> None:
    try:
        notes = watcher.poll()
        if notes is not None:
            History(space).add(watcher.files, submit.snapshot(space, notes, WATCHER), clock.now())
    except InvalidInput:
        submit.missed_snapshot(spaces.as_it_is_now(space).name, WATCHER, is_gone=sync.is_gone(watcher.path))


def _replay(space: Space, path: Path) -> None:
    try:
        commits = sync.unrecorded(space, git.history(path))[-COMMITS_SEARCHED:]
    except InvalidInput:  # git does not have it, so its history starts now
        return
    for commit in _around_rewrites(commits):
        try:
            run = sync.submit_commit(space, commit, sync.notes_at(commit, path, FieldMap()), WATCHER)
            History(space).add(sync.files_at(commit, path), run, commit.at, git.author_of(commit, path))
        except InvalidInput:  # as `sync --history` does, it goes on from the last state that could be read
            continue


def _around_rewrites(commits: list[git.Commit]) -> list[git.Commit]:
    """The latest commits that did more than add, each with the one before it, and the last. Adding loses nothing."""
    wanted, rewrites = set(commits[-1:]), 0
    later = _contents(commits[-1]) if commits else {}
    for commit, before in zip(commits[:0:-1], commits[-2::-1], strict=True):
        earlier = _contents(before)
        if not all(only_adds(content, later.get(name, b"")) for name, content in earlier.items()):
            wanted |= {before, commit}
            rewrites += 1
        if rewrites == REWRITES_REPLAYED:
            break
        later = earlier
    return [commit for commit in commits if commit in wanted]


def _contents(commit: git.Commit) -> dict[str, bytes]:
    try:
        files = git.collect(commit.path, commit.id, limits.IMPORT_BYTES, may_be_absent=True)
    except InvalidInput:
        return {}
    return {file.name: file.content for file in files}
