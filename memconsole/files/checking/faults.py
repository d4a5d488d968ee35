"""The faults of a memory on disk: those that its host would meet, and the paths that its repository no longer has."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memconsole.core.errors import InvalidInput
from memconsole.core.text import plural
from memconsole.files import hosts
from memconsole.files.checking import git
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import MARKDOWN
from memconsole.files.hosts import Fault, Files
from memconsole.text.logs import is_dated

REMARKED = 10
PATHS_LOOKED_UP = 500
_PATH = re.compile(r"`(?:\w+ )?(?:\./)?(\w[\w.-]*(?:/\w[\w.-]*)+\.\w+)(?: [^`\n]*)?`")


def placed(path: Path, side: Side) -> dict[Path, bytes]:
    """The files of a side that was read at this path."""
    top = Path(os.path.abspath(path))  # noqa: PTH100 (a host goes by a link's name, and not its target's)
    return {top if file.alone else top / file.name: file.content for file in side.files if not file.why_skipped}


def find(after: Files, before: Files | None = None) -> list[Fault]:
    """All that it has now. With `before`, also what has gone from a file."""
    whole = (fault for path, new in after.items() for fault in hosts.brought(path, b"", new))
    gone = (fault for path, old in (before or {}).items() for fault in hosts.brought(path, old, after.get(path, b"")))
    return list(dict.fromkeys([*whole, *hosts.of_links(after), *gone, *stale_paths(after)]))


def remarks(found: list[Fault], top: Path | None = None) -> list[str]:
    more = [f"And {plural(len(found[REMARKED:]), 'more fault')}."] if found[REMARKED:] else []
    return [*(fault.at(top or Path.cwd()) for fault in found[:REMARKED]), *more]


def stale_paths(files: Files) -> Iterator[Fault]:
    """Only a path that was once committed counts, since memory also names examples and other projects' files.

    A dated note tells of the past.
    """
    named = [
        (path, number, name)
        for path, content in files.items()
        if path.suffix in MARKDOWN and not is_dated(path.name)
        for number, line in enumerate(content.decode(errors="replace").splitlines(), start=1)
        for name in _PATH.findall(line)
        if not is_dated(line) and not os.path.lexists(path.parent / name)
    ]
    with suppress(InvalidInput):  # it is in no repository
        top = git.top_of(named[0][0].parent) if named else Path()
        absent = list(dict.fromkeys(name for _, _, name in named if not os.path.lexists(top / name)))
        gone = git.ever_had(top, absent[:PATHS_LOOKED_UP]) if absent else set()
        for path, number, name in (one for one in named if one[2] in gone):
            yield Fault(path, f"names {name}, which the repository no longer has.", number)
