"""A file or folder as a git revision has it, and the commits that changed it."""

import io
import os
import subprocess
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memconsole.core.errors import InvalidInput
from memconsole.files.formats import folders
from memconsole.files.formats.folders import File

_REGULAR_FILES = (b"100644", b"100755")


class Commit(NamedTuple):
    id: str
    at: datetime  # the author's date, which a rebase leaves alone
    path: Path  # what the file or folder was called then


def history(path: Path) -> list[Commit]:
    """Oldest first, and across renames. A merged branch counts as its merge, so each state follows from the last."""
    top, inside = _locate(path.resolve())
    if not _git(top, "ls-tree", "HEAD", "--", inside):
        raise InvalidInput(f"git's HEAD has no {path}, so there is no history to replay.")
    commits, tip, name = list[Commit](), "HEAD", inside
    while name:
        words = _git(top, "rev-list", "--first-parent", "--format=%at", tip, "--", name).decode().split()
        now, name = name, ""
        for commit, at in zip(words[1::3], words[2::3], strict=True):
            commits.append(Commit(commit, datetime.fromtimestamp(int(at), UTC), top / now))
            if name := _former_name(top, commit, now):
                tip = f"{commit}^"
                break
    return commits[::-1]


def _former_name(top: Path, commit: str, name: str) -> str:
    """Empty unless the commit gave the file or folder this name, and nothing is left under the former one."""
    parent = head(top, f"{commit}^")
    if not parent or _git(top, "ls-tree", parent, "--", name):
        return ""
    renames = _git(top, "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", parent, commit)
    fields, formers = os.fsdecode(renames).split("\0"), Counter[str]()
    for old, new in zip(fields[1::3], fields[2::3], strict=True):
        below = new.removeprefix(name)
        if f"{new}/".startswith(f"{name}/") and old.endswith(below):
            formers[old.removesuffix(below)] += 1
    return next((former for former, _ in formers.most_common(1) if not _git(top, "ls-tree", commit, "--", former)), "")


def top_of(folder: Path) -> Path:
    return Path(_said(folder, "rev-parse", "--show-toplevel")).resolve()


def hooks_folder(folder: Path) -> Path:
    return (folder / _said(folder, "rev-parse", "--git-path", "hooks")).resolve()


def head(top: Path, revision: str = "HEAD") -> str | None:
    """None if there is no such commit, as before the first."""
    with suppress(InvalidInput):
        return _resolved(top, revision)
    return None


def staged_tree(top: Path) -> str:
    return _said(top, "write-tree")


def has_staged(top: Path) -> bool:
    return bool(_git(top, "diff", "--cached", "--name-only"))


def staged_deletions(top: Path) -> list[str]:
    return _git(top, "diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D").decode().splitlines()


def author_of(commit: Commit, path: Path) -> str:
    return _git(_locate(path)[0], "log", "-1", "--format=%an", commit.id).decode(errors="replace").strip()


def ever_had(top: Path, names: Sequence[str]) -> set[str]:
    """Those of the paths that some commit has touched."""
    return set(_git(top, "log", "--format=", "--name-only", "--no-renames", "--", *names).decode().split("\n"))


def working_tree(top: Path) -> str:
    """The tracked files as they are, staged or not, or "" if they are as in HEAD. It changes nothing."""
    return _said(top, "stash", "create")


def fork_point(top: Path, revision: str) -> str | None:
    """Where the revision left the default branch, if it has."""
    for name in ("origin/HEAD", "origin/main", "origin/master", "main", "master"):
        with suppress(InvalidInput):
            if (base := merge_base(top, name, revision)) != head(top, revision):
                return base
    return None


def merge_base(top: Path, one: str, other: str) -> str:
    return _said(top, "merge-base", "--end-of-options", _resolved(top, one), other)


def _resolved(top: Path, revision: str, kind: str = "commit") -> str:
    try:
        return _said(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{{kind}}}")
    except InvalidInput:
        lacking = f"The repository at {top} has no revision {revision!r}. A shallow clone may lack it."
        raise InvalidInput(lacking) from None


def _locate(path: Path) -> tuple[Path, str]:
    """The top of its repository, and its place in there."""
    top = top_of(next(parent for parent in (path, *path.parents) if parent.is_dir()))
    return top, path.relative_to(top).as_posix()


def collect(
    path: Path, revision: str, most_bytes: int, exclude: Sequence[str] = (), *, may_be_absent: bool = False
) -> list[File]:
    """Returns the files that `folders.collect` would have found at the revision.

    A path that has since been added to git had no files.
    """
    path = path.resolve()
    top, inside = _locate(path)
    tree = _resolved(top, revision, "tree")
    found: dict[File, tuple[bytes, int]] = {}
    for entry in filter(None, _git(top, "ls-tree", "-r", "-l", "-z", tree, "--", inside).split(b"\0")):
        about, _, raw_name = entry.partition(b"\t")
        (mode, _, blob, size), name = about.split(), os.fsdecode(raw_name)
        file = File(path.name, b"", alone=True) if name == inside else File(name.removeprefix(f"{inside}/"), b"")
        is_left_out = not file.alone and (folders.is_hidden(file.name) or folders.is_excluded(file.name, exclude))
        if mode in _REGULAR_FILES and not is_left_out:
            found[file] = blob, int(size)
    # An ignored file is in no revision, and would pass every check.
    if not found and not may_be_absent and not _git(top, "ls-files", "--", inside):
        raise InvalidInput(f"git does not track {path}, and has no such path at {revision}.")
    readable = {file: blob for file, (blob, _) in found.items() if not file.why_skipped}
    folders.check_size(f"{path} at {revision}", [found[file][1] for file in readable], most_bytes)
    stream = io.BytesIO(_git(top, "cat-file", "--batch", given=b"".join(blob + b"\n" for blob in readable.values())))
    contents = {file: stream.read(int(stream.readline().split()[-1]) + 1)[:-1] for file in readable}
    return [File(file.name, contents.get(file, b""), file.alone) for file in sorted(found, key=lambda f: Path(f.name))]


def _said(folder: Path, *arguments: str) -> str:
    return os.fsdecode(_git(folder, *arguments)).rstrip("\n")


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
