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

from memconsole.core.errors import NotFound
from memconsole.guard.guarded import Contents
from memconsole.launcher.home import Home

DAY = 24 * 3600
KEPT_DAYS = 90
# Time enough to repeat the write. A removal that was allowed once must not excuse the same one next month.
ALLOWED_SECONDS = DAY


class Action(StrEnum):
    STOPPED = "stopped"
    PASSED = "passed"
    ALLOWED = "allowed"  # stopped, and then declared to be meant
    LOST = "lost"  # found after the files had changed
    UNCHECKED = "unchecked"  # let through because the guard failed, or changed between two turns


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


class Journal:
    def __init__(self, home: Home) -> None:
        self.path = home.folder("guard")

    def save(self, content: bytes | None) -> str:
        """Returns the digest under which the version is kept."""
        if content is None:
            return ""
        path = self._folder("versions") / hashlib.sha256(content).hexdigest()
        if path.exists():
            path.touch()
        else:
            _write(path, content)
        return path.name

    def version(self, digest: str) -> bytes:
        return (self.path / "versions" / digest).read_bytes()

    def versions(self, digests: Mapping[str, str]) -> Contents:
        return {path: self.version(digest) for path, digest in digests.items() if digest}

    def known(self, root: Path) -> dict[str, str] | None:
        """The digests of a guarded path's files when they were last found in order. None if it has never been seen."""
        with suppress(FileNotFoundError):
            return dict(json.loads(self._known_path(root).read_bytes()))
        return None

    def set_known(self, root: Path, contents: Contents) -> None:
        digests = {path: self.save(content) for path, content in contents.items()}
        _write(self._known_path(root), json.dumps(digests).encode())

    def add(self, record: GuardRecord) -> GuardRecord:
        _write(self._folder("records") / record.id, json.dumps(asdict(record)).encode())
        return record

    def records(self) -> list[GuardRecord]:
        """The latest first."""
        return sorted(self._read("records"), key=lambda record: -record.at)

    def find(self, record_id: str) -> GuardRecord:
        found = next((record for record in self._read("records") if record.id == record_id.lower()), None)
        if not found:
            raise NotFound(f"The guard has no record {record_id[:40]!r}. `memconsole hook log` lists them.")
        return found

    def allow(self, stopped: GuardRecord, reason: str) -> GuardRecord:
        allowed = self.add(
            GuardRecord(stopped.host, Action.ALLOWED, stopped.summary, stopped.files, stopped.claims, reason)
        )
        _write(self._folder("allowed") / allowed.id, json.dumps(asdict(allowed)).encode())
        return allowed

    def allowances(self) -> list[GuardRecord]:
        return [record for record in self._read("allowed") if record.at > time.time() - ALLOWED_SECONDS]

    def spool(self, space: str, host: str, contents: Contents, *, was_stopped: bool) -> None:
        """Leaves a state of the files for the console, which records it in a mirror space."""
        files = {path: self.save(content) for path, content in contents.items()}
        item = {"space": space, "host": host, "files": files, "was_stopped": was_stopped}
        content, last = json.dumps(item).encode(), self._folder("mirrored") / hashlib.sha256(space.encode()).hexdigest()
        if not last.exists() or last.read_bytes() != content:  # most turns change nothing
            _write(self._folder("spool") / f"{time.time_ns()}-{os.getpid()}", content)
            _write(last, content)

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
        for name in ("records", "allowed", "known", "spool", "mirrored", "versions"):
            oldest = now - (KEPT_DAYS + (name == "versions")) * DAY
            for path in self._files(name):
                if path.stat().st_mtime < oldest:
                    path.unlink(missing_ok=True)

    def _folder(self, name: str) -> Path:
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def _files(self, name: str) -> Iterator[Path]:
        return (path for path in self._folder(name).iterdir() if not path.name.startswith("."))

    def _read(self, name: str) -> Iterator[GuardRecord]:
        return (GuardRecord(**json.loads(path.read_bytes())) for path in self._files(name))

    def _known_path(self, root: Path) -> Path:
        return self._folder("known") / hashlib.sha256(bytes(root)).hexdigest()


def _write(path: Path, content: bytes) -> None:
    """Several agents may share the journal, so no file is ever seen half written."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)
