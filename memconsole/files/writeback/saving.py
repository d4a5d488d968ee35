"""Writing edited files: all of them or none, and never over a change that came meanwhile."""

import difflib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memconsole.core.errors import Conflict, naming_file
from memconsole.files.checking.versions import Side
from memconsole.launcher.home import Home


@dataclass(frozen=True)
class Edit:
    path: Path
    name: str  # of its copy in a backup
    old: bytes | None  # None if there is no such file
    new: bytes

    def diff(self) -> Iterator[str]:
        old, new = ((content or b"").decode(errors="replace").splitlines() for content in (self.old, self.new))
        was = "/dev/null" if self.old is None else str(self.path)
        return difflib.unified_diff(old, new, was, str(self.path), lineterm="")


def edits(path: Path, source: Side, contents: Mapping[str, bytes]) -> list[Edit]:
    """`source` is what was read at the path, and `contents` what some of its files are to hold."""
    was = {file.name: file for file in source.files}
    found = []
    for name, content in contents.items():
        file = was.get(name)
        if not file or file.content != content:
            place = path if file and file.alone else path / name
            found.append(Edit(place, name, file.content if file and place.exists() else None, content))
    return found


def apply(changes: Sequence[Edit]) -> Path:
    """Returns the folder that holds the files as they were."""
    with ExitStack() as stack:
        drafts = [_draft(edit, stack) for edit in changes]
        for edit in changes:
            with naming_file("read", edit.path):
                if (edit.path.read_bytes() if edit.path.exists() else None) != edit.old:
                    raise Conflict(f"{edit.path} changed meanwhile, so nothing was written. Run the command again.")
        backup = _back_up(changes)
        for done, (edit, draft) in enumerate(zip(changes, drafts, strict=True)):
            with naming_file("write", edit.path):
                try:
                    draft.replace(edit.path.resolve())
                except BaseException:
                    _take_back(changes[:done])
                    raise
    return backup


def _draft(edit: Edit, stack: ExitStack) -> Path:
    """Beside the file, so that it takes its place in one step, and hidden, so that no agent reads it."""
    target = edit.path.resolve()
    with naming_file("write", edit.path):
        target.parent.mkdir(parents=True, exist_ok=True)
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=".memconsole-", dir=target.parent))
        draft = Path(folder) / target.name
        draft.write_bytes(edit.new)
        if target.exists():
            shutil.copymode(target, draft)
    return draft


def _back_up(changes: Sequence[Edit]) -> Path:
    backups = Home.find().folder("backups")
    with naming_file("write", backups):
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S}-", dir=backups))
        for edit in changes:
            if edit.old is not None:
                (folder / edit.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / edit.name).write_bytes(edit.old)
    return folder


def _take_back(changes: Sequence[Edit]) -> None:
    for edit in changes:
        if edit.old is None:
            edit.path.unlink()
        else:
            edit.path.write_bytes(edit.old)
