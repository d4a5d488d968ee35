"""Earlier versions of the guarded files, each under its digest. Most are kept as their difference from another."""

import hashlib
import json
import zlib
from pathlib import Path

from memconsole.files.hunks import hunks
from memconsole.guard.private import write

# A version is kept whole if its difference from the last whole one is more than this share of it.
LARGEST_DIFFERENCE = 0.1


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class Versions:
    def __init__(self, whole: Path, differences: Path) -> None:
        self._whole, self._differences = whole, differences

    def save(self, content: bytes | None, like: str = "") -> str:
        """Returns its digest, or "" for none. `like` is that of a version that it may well resemble."""
        name = digest(content)
        if content is None or self.keep(name):
            return name
        base = self._base_of(like) if like and self.keep(like) else ""
        steps = zlib.compress(json.dumps(_steps(self.read(base), content)).encode()) if base else b""
        if base and len(steps) <= LARGEST_DIFFERENCE * len(content):
            write(self._differences / name, base.encode() + steps)
        else:
            write(self._whole / name, content)
        return name

    def keep(self, name: str) -> bool:
        """Whether the version is there. If so it counts as used now, and so does the one that it rests on."""
        found = [folder / name for folder in (self._whole, self._differences) if (folder / name).exists()]
        for path in (*found, self._whole / self._base_of(name)) if found else ():
            path.touch()
        return bool(found)

    def read(self, name: str) -> bytes:
        base = self._base_of(name)
        content = (self._whole / base).read_bytes()
        if base == name:
            return content
        steps = json.loads(zlib.decompress((self._differences / name).read_bytes()[len(base) :]))
        lines = content.splitlines(keepends=True)
        return b"".join(
            one.encode("latin-1") if isinstance(one, str) else b"".join(lines[slice(*one)]) for one in steps
        )

    def _base_of(self, name: str) -> str:
        return name if (self._whole / name).exists() else (self._differences / name).read_bytes()[: len(name)].decode()


def _steps(base: bytes, content: bytes) -> list[str | list[int]]:
    """Runs of the base's lines, and new lines between them."""
    steps, line, end = list[str | list[int]](), 0, 0
    for ours, theirs in [*hunks(base, content), (slice(len(base), len(base)), slice(0))]:
        kept, gone = (len(part.splitlines()) for part in (base[end : ours.start], base[ours]))
        steps += [[line, line + kept], content[theirs].decode("latin-1")]
        line, end = line + kept + gone, ours.stop
    return steps
