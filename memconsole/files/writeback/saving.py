"""The one writer of files: all of them or none, and never over a change that came meanwhile."""

import difflib
import fcntl
import hashlib
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memconsole.core.errors import Conflict, naming_file
from memconsole.files.checking.versions import Side
from memconsole.launcher.home import Home

# Beside its file, so that it takes that one's place in one step, and hidden, so that no agent reads it.
DRAFT = ".memconsole-draft"


@dataclass(frozen=True)
class Edit:
    path: Path
    name: str  # of its copy in a backup
    old: bytes | None  # None if there is no such file
    new: bytes
    mode: int | None = None  # for a file that is made

    def diff(self) -> Iterator[str]:
        old, new = ((content or b"").decode(errors="replace").splitlines() for content in (self.old, self.new))
        was = "/dev/null" if self.old is None else str(self.path)
        return difflib.unified_diff(old, new, was, str(self.path), lineterm="")


def edits(path: Path, source: Side, contents: Mapping[str, bytes], earlier: Side | None = None) -> list[Edit]:
    """`source` is what was read at the path, and `contents` what some of its files are to hold.

    A file that comes back gets the mode that it has in `earlier`, and a new one the strictest of the others'.
    """
    modes = {file.name: file.mode for file in (earlier.files if earlier else ())}
    was = {file.name: file for file in source.files}
    found, strictest = [], min((file.mode for file in source.files if file.mode), key=lambda m: m & 0o77, default=None)
    for name, content in contents.items():
        file = was.get(name)
        if not file or file.content != content:
            is_alone = any(one.alone for one in source.files)
            place = path / name if not is_alone else path if file else path.with_name(name)
            old = file.content if file and place.exists() else None
            found.append(Edit(place, name, old, content, modes.get(name, strictest)))
    return found


def apply(changes: Sequence[Edit]) -> Path:
    """Returns the folder that holds the files as they were."""
    with _alone() as pending:
        _undo(pending)
        for edit in changes:
            _check(edit)
        backup = _back_up(changes, pending.parent)
        copies = {one: str(backup / one.name) for one in changes if one.old is not None}
        planned = [[str(one.path.resolve()), copies.get(one), _digest(one.new)] for one in changes]
        _put(pending, json.dumps(planned).encode(), 0o600)
        try:
            for edit in changes:
                with naming_file("write", edit.path):
                    _put(edit.path.resolve(), edit.new, edit.mode)
        except BaseException:
            _undo(pending)
            raise
        pending.unlink()
    return backup


def undo_interrupted() -> int:
    """Takes back what a writer that was killed had written, and returns how many files that was."""
    with _alone() as pending:
        return _undo(pending)


@contextmanager
def _alone() -> Iterator[Path]:
    """Yields where a writer lists its files until it has written them all."""
    backups = Home.find().folder("backups")
    with (backups / ".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield backups / ".pending"


def _check(edit: Edit) -> None:
    with naming_file("read", edit.path):
        if (edit.path.read_bytes() if edit.path.exists() else None) != edit.old:
            raise Conflict(f"{edit.path} changed meanwhile, so nothing was written. Try again.")
        if edit.old is not None and not edit.path.stat().st_mode & stat.S_IWUSR:  # root could write it all the same
            raise Conflict(f"{edit.path} is read-only, so nothing was written.")


def _back_up(changes: Sequence[Edit], backups: Path) -> Path:
    with naming_file("write", backups):
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S}-", dir=backups))
        for edit in changes:
            if edit.old is not None:
                (folder / edit.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / edit.name).write_bytes(edit.old)
    return folder


def _undo(pending: Path) -> int:
    """A file that somebody has changed since is left alone."""
    undone = 0
    for name, copy, written in json.loads(pending.read_bytes()) if pending.exists() else ():
        path = Path(name)
        with naming_file("write", path):
            if os.path.lexists(path.with_name(DRAFT)):
                path.with_name(DRAFT).unlink()
            if path.is_file() and _digest(path.read_bytes()) == written:
                _put(path, Path(copy).read_bytes()) if copy else path.unlink()
                undone += 1
    pending.unlink(missing_ok=True)
    return undone


def _put(path: Path, content: bytes, mode: int | None = None) -> None:
    """In one step, unless that would part the file from its other names or from its owner."""
    _make_folder(path.parent)
    is_there, draft = path.exists(), path.with_name(DRAFT)
    like = (path if is_there else path.parent).stat()
    if is_there and (like.st_nlink > 1 or os.geteuid() not in (0, like.st_uid)):
        with path.open("r+b") as stream:
            stream.write(content)
            stream.truncate()
        return
    draft.unlink(missing_ok=True)
    draft.touch(stat.S_IMODE(like.st_mode) if is_there else mode or 0o666, exist_ok=False)
    draft.write_bytes(content)
    _own(draft, like)
    if is_there:
        shutil.copymode(path, draft)
    draft.replace(path)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        _own(folder, folder.parent.stat())


def _own(path: Path, like: os.stat_result) -> None:
    with suppress(PermissionError):
        os.chown(path, like.st_uid, like.st_gid)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
