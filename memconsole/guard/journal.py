"""What the guard keeps in the data folder: earlier versions of files, and a record of each thing that it judged."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

from memconsole.core.errors import NotFound
from memconsole.guard.private import write
from memconsole.guard.versions import Versions
from memconsole.launcher.home import Home

DAY = 24 * 3600
KEPT_DAYS = 90
# Time enough to repeat the write. If what was allowed to go comes back and goes again later, that is told.
SILENT_SECONDS = DAY

# The log; the changes that have been made and are still to be judged; and the allowances, which are never pruned.
Shelf = Literal["records", "owed", "allowed"]


class Action(StrEnum):
    STOPPED = "stopped"
    TOLD = "told"  # let through with a remark
    PASSED = "passed"
    ALLOWED = "allowed"  # stopped, and then declared to be meant
    LOST = "lost"  # found after the files had changed
    UNCHECKED = "unchecked"  # let through before it could be judged


@dataclass
class GuardRecord:
    host: str
    outcome: str
    summary: str
    files: dict[str, list[str]]  # for each path, the digests of its earlier and its later version, or "" for none
    claims: list[str] = field(default_factory=list)  # digests of those that the change does not keep
    reason: str = ""
    id: str = field(default_factory=lambda: os.urandom(4).hex())
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class PassedWrite:
    """The last write to a file that the guard let through. The host may yet have refused it."""

    before: str
    after: str
    changed_at: int  # the file's stamp before the write. If it still has that, the write was not made.
    remark: str = ""  # for a host that takes one only after the write


class Journal:
    def __init__(self, home: Home) -> None:
        self.path = home.folder("guard")
        self.versions = Versions(self._folder("versions"), self._folder("differences"))

    def contents(self, digests: Mapping[str, str]) -> dict[str, bytes]:
        return {path: self.versions.read(digest) for path, digest in digests.items() if digest}

    def known(self, root: Path) -> dict[str, str] | None:
        """The digests of a guarded path's files when they were last compared. None if it has never been seen."""
        with suppress(FileNotFoundError):
            return dict(json.loads(self._named("known", root).read_bytes()))
        return None

    def set_known(self, root: Path, digests: Mapping[str, str]) -> None:
        write(self._named("known", root), json.dumps(digests).encode())

    def passed(self, path: Path) -> PassedWrite | None:
        with suppress(FileNotFoundError):
            return PassedWrite(**json.loads(self._named("passed", path).read_bytes()))
        return None

    def set_passed(self, path: Path, passed: PassedWrite | None) -> None:
        if passed:
            write(self._named("passed", path), json.dumps(asdict(passed)).encode())
        else:
            self._named("passed", path).unlink(missing_ok=True)

    def firing(self, host: str) -> Path:
        """A file that is touched whenever the host's hook fires."""
        return self._folder("fired") / host

    def add(self, record: GuardRecord, shelf: Shelf = "records") -> GuardRecord:
        write(self._folder(shelf) / record.id, json.dumps(asdict(record)).encode())
        return record

    def settle(self, change: GuardRecord) -> None:
        (self._folder("owed") / change.id).unlink(missing_ok=True)

    def records(self, shelf: Shelf = "records") -> list[GuardRecord]:
        """The earliest first."""
        found = (GuardRecord(**json.loads(path.read_bytes())) for path in self._files(shelf))
        return sorted(found, key=lambda record: record.at)

    def find(self, record_id: str) -> GuardRecord:
        for record in self.records():
            if record.id == record_id.lower():
                return record
        raise NotFound(f"The guard has no record {record_id[:40]!r}. `memconsole hook log` lists them.")

    def allow(self, stopped: GuardRecord, reason: str) -> GuardRecord:
        allowed = GuardRecord(stopped.host, Action.ALLOWED, stopped.summary, stopped.files, stopped.claims, reason)
        return self.add(self.add(allowed), "allowed")

    def allowances(self) -> dict[str, bool]:
        """The digests of the claims that were allowed to go, each with whether that was just now."""
        return {claim: one.at > time.time() - SILENT_SECONDS for one in self.records("allowed") for claim in one.claims}

    def spool(self, space: str, host: str, files: Mapping[str, str], *, was_stopped: bool) -> None:
        """Leaves a state of the files for the console, which records it in a mirror space."""
        item = {"space": space, "host": host, "files": files, "was_stopped": was_stopped}
        content, last = json.dumps(item).encode(), self._folder("mirrored") / hashlib.sha256(space.encode()).hexdigest()
        if not last.exists() or last.read_bytes() != content:  # most turns change nothing
            write(self._folder("spool") / f"{time.time_ns()}-{os.getpid()}", content)
            write(last, content)

    def spooled(self) -> list[Path]:
        return sorted(self._files("spool"))

    def prune(self) -> None:
        """Deletes old records and versions, at most once a day.

        A version is touched whenever something names it, so it outlives what does.
        """
        stamp, now = self.path / "pruned", time.time()
        if stamp.exists() and stamp.stat().st_mtime > now - DAY:
            return
        stamp.touch()
        for name in ("records", "known", "passed", "owed", "spool", "mirrored", "differences", "versions"):
            oldest = now - (KEPT_DAYS + (name in ("differences", "versions"))) * DAY
            for path in self._files(name):
                if path.stat().st_mtime < oldest:
                    path.unlink(missing_ok=True)

    def _folder(self, name: str) -> Path:
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def _files(self, name: str) -> Iterator[Path]:
        return (path for path in self._folder(name).iterdir() if not path.name.startswith("."))

    def _named(self, folder: str, path: Path) -> Path:
        return self._folder(folder) / hashlib.sha256(bytes(path)).hexdigest()
