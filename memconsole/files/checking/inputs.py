"""From the paths that a user names to the two versions, and to the files that are kept beside a memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.files.checking import accepted, git
from memconsole.files.checking.run import Suite
from memconsole.files.checking.versions import Side
from memconsole.files.formats import folders, handwritten, probes
from memconsole.files.formats.folders import File


def sources(
    paths: list[Path], revisions: str | None, exclude: Sequence[str] = (), *, may_be_gone: bool = False
) -> tuple[Side, Side]:
    """Two paths; or one path at a revision and as it is now; or one path at two revisions, OLD..NEW."""
    if len(paths) != (2 if revisions is None else 1):
        raise InvalidInput("Name two files or folders, BEFORE and AFTER; or name one, and a revision with --git.")
    old, is_range, new = (revisions or "").partition("..")
    if revisions is not None and (not old or (is_range and (not new or new.startswith(".")))):
        raise InvalidInput(f"--git takes one revision, or two as OLD..NEW; not {revisions!r}.")
    before = source(paths[0], old, exclude)
    if may_be_gone and before.files and not new and not paths[-1].exists():
        emptied = [File(paths[-1].name, b"", alone=True)] if before.files[0].alone else []
        return before, Side(str(paths[-1]), emptied)
    after = source(paths[-1], new, exclude)
    if is_range and not after.files:
        raise InvalidInput(f"There is no {after.label}.")
    return before, after


def source(path: Path, revision: str = "", exclude: Sequence[str] = ()) -> Side:
    if revision:
        return Side(f"{path} at {revision}", git.collect(path, revision, limits.CHECK_BYTES, exclude))
    return Side(str(path), folders.collect(path, limits.CHECK_BYTES, exclude))


def beside(paths: list[Path], role: str) -> Path:
    """Where the probes or the accepted losses are, or else would be put: beside AFTER, or failing that BEFORE."""
    names = []
    for path in reversed(paths):
        folder, stems = (path, [role]) if path.is_dir() else (path.parent, [f"{path.stem}.{role}", role])
        names += [folder / f"{stem}.{suffix}" for stem in stems for suffix in ("yaml", "yml")]
    return next((name for name in names if name.is_file()), names[0])


def known_losses(roots: Iterable[Path]) -> list[accepted.Accepted]:
    """Returns the known losses that are kept beside any of several memories."""
    paths = dict.fromkeys(beside([root], "accepted") for root in roots)
    return [accepted.read(path) for path in paths if path.is_file()]


def suite(paths: list[Path], named: Path | None) -> Suite | None:
    path = named or beside(paths, "probes")
    if not named and not path.is_file():
        return None
    found = probes.read(str(path), handwritten.read_bytes(path))
    if not found.probes:
        raise InvalidInput(f"{path} has no probe.")
    return Suite(str(path), found, always=bool(named))


def check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """A slip such as `--html MEMORY.md` must not cost the memory, and a report must not be read as part of it."""
    given = [path.resolve() for path in inputs if path]
    for output in filter(None, outputs):
        place = output.resolve()
        if place in given or (folders.is_readable(place.name) and any(parent in given for parent in place.parents)):
            raise InvalidInput(f"{output} is among the files to check, and those are never written to.")
