"""The versions that a watched folder has had, each with its snapshot."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property

from consolidation.models import Run
from memconsole.files.formats.folders import File
from memconsole.guard.versions import Versions
from memconsole.health import sources
from memconsole.store.models import Space


@dataclass(frozen=True)
class FolderVersion:
    run: str
    at: datetime
    by: str  # a person or a commit's author, or "" for whoever edited the files
    files: dict[str, str]  # their digests
    modes: dict[str, int | None]


class History:
    def __init__(self, space: Space) -> None:
        folder = sources.copies(space)
        for name in ("whole", "differences"):
            (folder / name).mkdir(exist_ok=True)
        self._log, self.contents = folder / "versions.jsonl", Versions(folder / "whole", folder / "differences")

    @cached_property
    def versions(self) -> list[FolderVersion]:
        """The oldest first. A line of the log has only the files that changed."""
        found = list[FolderVersion]()
        for line in map(json.loads, self._log.read_bytes().splitlines() if self._log.exists() else ()):
            files = {name: one for name, one in ((found[-1].files if found else {}) | line["files"]).items() if one}
            modes = (found[-1].modes if found else {}) | line["modes"]
            found.append(FolderVersion(line["run"], datetime.fromisoformat(line["at"]), line["by"], files, modes))
        return found

    def add(self, files: Sequence[File], run: Run, at: datetime, by: str = "") -> None:
        last = self.versions[-1].files if self.versions else {}
        read = [file for file in files if not file.why_skipped]
        now = dict.fromkeys(last, "") | {
            one.name: self.contents.save(one.content, last.get(one.name, "")) for one in read
        }
        if changed := {name: digest for name, digest in now.items() if last.get(name) != digest}:
            modes = {file.name: file.mode for file in read if file.name in changed}
            with self._log.open("a") as log:
                print(json.dumps(asdict(FolderVersion(str(run.id), at, by, changed, modes)), default=str), file=log)
            del self.versions

    def before(self, run: Run) -> FolderVersion | None:
        places = (at for at, version in enumerate(self.versions) if version.run == str(run.id))
        return next((self.versions[at - 1] for at in places if at), None)

    def files_of(self, version: FolderVersion, *, alone: bool) -> list[File]:
        read = self.contents.read
        return [File(name, read(one), alone, mode=version.modes.get(name)) for name, one in version.files.items()]

    def changes_of(self, name: str) -> list[FolderVersion]:
        """The versions in which the file changed, the latest first."""
        earlier = [None, *(version.files.get(name) for version in self.versions)]
        return [one for one, was in zip(self.versions, earlier, strict=False) if one.files.get(name) != was][::-1]
