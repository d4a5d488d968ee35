"""Finding the instruction files that a host loads: those above the project, and what they import."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from memconsole.files.formats import folders

IMPORT_DEPTH = 5  # as far as Claude Code and Gemini CLI follow imports
_CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.M | re.S)
_IMPORT = re.compile(r"@(?<!\S@)((?:\\ |[^\s#])+)")  # with the sign first, it is found at once in a long file


def repository_of(folder: Path) -> Path:
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)


def main_worktree(repository: Path) -> Path:
    """A linked worktree's .git is a file, which leads to the repository that it belongs to."""
    with suppress(OSError):
        own = repository / (repository / ".git").read_text().removeprefix("gitdir:").strip()
        common = (own / (own / "commondir").read_text().strip()).resolve()
        return common.parent if common.name == ".git" else common
    return repository


def above(project: Path, names: Iterable[str]) -> Iterator[Path]:
    """These names in the project and each folder above it. Past the repository's top, only those that exist."""
    top = repository_of(project)
    for folder in (project, *project.parents):
        yield from (folder / name for name in names if folder.is_relative_to(top) or os.access(folder / name, os.R_OK))


def with_imports(paths: Iterable[Path], written: Mapping[Path, bytes | None]) -> list[Path]:
    """The paths and what they import with @, as they are and as they are about to be."""
    found = dict.fromkeys(paths)
    frontier = list(found)
    for _ in range(IMPORT_DEPTH):
        frontier = [one for path in frontier for one in _imports(path, written) if one not in found]
        found |= dict.fromkeys(frontier)
    return list(found)


def _imports(path: Path, written: Mapping[Path, bytes | None]) -> Iterator[Path]:
    contents = [written.get(path.resolve()) or b""]
    with suppress(OSError):
        contents += [path.read_bytes()] if path.suffix in folders.MARKDOWN else []
    for text in (content.decode(errors="replace") for content in contents if b"@" in content):
        for name in _named_in(text) and _named_in(_CODE.sub("", text)):
            yield Path(name).expanduser() if name.startswith("~/") else path.parent / name


def _named_in(text: str) -> list[str]:
    names = (name.replace("\\ ", " ").rstrip(".,;:)") for name in _IMPORT.findall(text))
    return [name for name in names if name.endswith((*folders.MARKDOWN, folders.TEXT)) and "\0" not in name]
