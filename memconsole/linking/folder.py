"""A watched folder, and the one way in which the console changes it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from consolidation import submit
from memconsole.core.errors import Conflict, Forbidden, NotFound
from memconsole.core.vocabulary import Actor
from memconsole.files.checking import faults, inputs
from memconsole.files.checking.run import Suite
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import FieldMap
from memconsole.files.hosts import Fault
from memconsole.files.writeback import saving
from memconsole.files.writeback.tidying import Files
from memconsole.guard.versions import digest
from memconsole.health import sources
from memconsole.loading import sync, watching
from memconsole.loading.history import History
from memconsole.store import clock
from memconsole.store.models import Space


class Folder:
    """Its files are read once, so that all that a request does concerns one state of them."""

    def __init__(self, space: Space) -> None:
        if not (watch := sources.of(space)):
            raise NotFound(f"The console watches no files for {space}.")
        self.space, self.watch, self.path, self.history = space, watch, watch.path, History(space)
        self.is_writable = watch.is_writable and not watch.is_paused

    @cached_property
    def side(self) -> Side:
        found = inputs.source(self.path) if self.path.exists() else Side(str(self.path), [])
        return replace(found, files=[file for file in found.files if not file.why_skipped])

    @cached_property
    def files(self) -> Files:
        return Files(self.side, self.path, self.space.file_tokens)

    @cached_property
    def suite(self) -> Suite | None:
        return inputs.suite([self.path], None)

    @cached_property
    def digests(self) -> dict[str, str]:
        return {file.name: digest(file.content) for file in self.side.files}

    @cached_property
    def faults(self) -> list[Fault]:
        return faults.find(faults.placed(self.path, self.side))

    def file(self, name: str) -> File:
        if found := next((file for file in self.side.files if file.name == name), None):
            return found
        raise NotFound(f"The folder has no file {name[:200]!r}.")

    def path_of(self, file: File) -> Path:
        return self.path if file.alone else self.path / file.name

    def write(self, contents: Mapping[str, bytes], person: Actor, earlier: Side | None = None) -> None:
        """Writes the files, and records them as the person meant them. `earlier` has any file that comes back."""
        edits = saving.edits(self.path, self.side, contents, earlier)
        if not self.is_writable:
            raise Forbidden("This folder is only watched. Its owner can let the console write to it, under Files.")
        if outside := next((edit for edit in edits if not edit.path.resolve().is_relative_to(self.path)), None):
            raise Conflict(f"{outside.name} is a link that leads out of the folder, so nothing was written.")
        after = self.side.with_contents(contents).files
        notes = sync.notes_in(after, FieldMap())
        versions = self.history.versions
        if self.side.files and (not versions or versions[-1].files != self.digests):
            # They are recorded as found first, or another's change would pass for this person's.
            run = submit.snapshot(self.space, sync.notes_in(self.side.files, FieldMap()), watching.WATCHER)
            self.history.add(self.side.files, run, clock.now())
        saving.apply(edits)
        self.history.add(after, submit.snapshot(self.space, notes, person, is_meant=True), clock.now(), str(person))
