"""Which files the guard watches, and what they hold."""

import errno
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.files.formats import folders


@dataclass(frozen=True)
class Guarded:
    roots: tuple[Path, ...]  # files and folders, which need not exist yet

    @classmethod
    def at(cls, paths: Iterable[Path | str], top: Path = Path()) -> "Guarded":
        return cls(tuple(dict.fromkeys((top / Path(path).expanduser()).resolve() for path in paths)))

    def covers(self, path: Path) -> bool:
        """`path` is resolved. In a folder, only the files that a check would read are memory."""
        inside = [path.relative_to(root).as_posix() for root in self.roots if root in path.parents]
        is_memory = any(folders.is_readable(name) and not folders.is_hidden(name) for name in inside)
        return is_memory or path in self.roots or any(path == link.resolve() for link in self._links())

    def paths(self) -> list[Path]:
        return sorted({path for root in self.roots for path in files_at(root) or ()})

    def _links(self) -> Iterable[Path]:
        """A memory folder may link to a file that is kept elsewhere."""
        inner = (path for root in self.roots if root.is_dir() for path in root.iterdir())
        return (path for path in inner if path.is_symlink() and folders.is_readable(path.name))


def files_at(root: Path) -> list[Path] | None:
    """None for a folder that cannot be listed."""
    try:
        found = folders.fingerprint(root) if root.exists() else {}
    except InvalidInput:
        return None
    return [one.resolve() for one in found if one != root or not folders.File(one.name, b"", alone=True).why_skipped]


def read(path: Path) -> bytes | None:
    """None if there is no such file. Raises OSError if it cannot be read, or is past the limit."""
    if not path.is_file():
        return None
    if path.stat().st_size > limits.CHECK_BYTES:
        raise OSError(errno.EFBIG, f"It is larger than {limits.CHECK_BYTES // 2**20} MB, which is the limit", str(path))
    return path.read_bytes()


def content(path: Path | str) -> bytes:
    """Empty for a file that is gone or cannot be read."""
    with suppress(OSError):
        return read(Path(path)) or b""
    return b""
