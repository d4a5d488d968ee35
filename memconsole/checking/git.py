"""A file or folder as a git revision has it, and the commits that changed it."""

import io
import os
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memconsole.core.errors import InvalidInput
from memconsole.formats import files
from memconsole.formats.files import File

_REGULAR_FILES = (b"100644", b"100755")


class Commit(NamedTuple):
    id: str
    at: datetime  # the author's date, which a rebase leaves alone


def history(path: Path) -> list[Commit]:
    """Oldest first. A merged branch counts as its merge, so that each state follows from the one before."""
    top, inside = _locate(path.resolve())
    if not _git(top, "ls-tree", "HEAD", "--", inside):
        raise InvalidInput(f"git's HEAD has no {path}, so there is no history to replay.")
    words = _git(top, "rev-list", "--first-parent", "--reverse", "--format=%at", "HEAD", "--", inside).decode().split()
    return [
        Commit(name, datetime.fromtimestamp(int(at), UTC)) for name, at in zip(words[1::3], words[2::3], strict=True)
    ]


def _locate(path: Path) -> tuple[Path, str]:
    """The top of its repository, and its place in there."""
    folder = next(parent for parent in (path, *path.parents) if parent.is_dir())
    top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()
    return top, path.relative_to(top).as_posix()


def collect(path: Path, revision: str, most_bytes: int, exclude: Sequence[str] = ()) -> list[File]:
    """As `files.collect` would have then. A path that has since been added to git had no files."""
    path = path.resolve()
    top, inside = _locate(path)
    try:
        tree = _git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").decode().strip()
    except InvalidInput:
        raise InvalidInput(
            f"The repository at {top} has no revision {revision!r}. A shallow clone may lack it."
        ) from None

    found: dict[File, tuple[bytes, int]] = {}
    for entry in filter(None, _git(top, "ls-tree", "-r", "-l", "-z", tree, "--", inside).split(b"\0")):
        about, _, raw_name = entry.partition(b"\t")
        (mode, _, blob, size), name = about.split(), os.fsdecode(raw_name)
        file = File(path.name, b"", alone=True) if name == inside else File(name.removeprefix(f"{inside}/"), b"")
        is_left_out = not file.alone and (files.is_hidden(file.name) or files.is_excluded(file.name, exclude))
        if mode in _REGULAR_FILES and not is_left_out:
            found[file] = blob, int(size)
    # An ignored file is in no revision, and would pass every check.
    if not found and not _git(top, "ls-files", "--", inside):
        raise InvalidInput(f"git does not track {path}, and has no such path at {revision}.")
    readable = {file: blob for file, (blob, _) in found.items() if not file.why_skipped}
    files.check_size(f"{path} at {revision}", [found[file][1] for file in readable], most_bytes)
    stream = io.BytesIO(_git(top, "cat-file", "--batch", given=b"".join(blob + b"\n" for blob in readable.values())))
    contents = {file: stream.read(int(stream.readline().split()[-1]) + 1)[:-1] for file in readable}
    return [File(file.name, contents.get(file, b""), file.alone) for file in sorted(found, key=lambda f: Path(f.name))]


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    environment = dict(os.environ)
    if "GIT_WORK_TREE" not in environment:  # a hook gets GIT_DIR, with which any folder would pass for the top one
        environment.pop("GIT_DIR", None)
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True, check=False)
    except OSError as error:
        raise InvalidInput(f"This needs git, which cannot be run: {error.strerror}.") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise InvalidInput(f"git failed in {folder}: {reason}")
    return done.stdout
