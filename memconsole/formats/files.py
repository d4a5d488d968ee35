"""From files and folders to rows."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.formats import jsonl, markdown
from memconsole.formats.rows import Row

MARKDOWN = (".md", ".markdown")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = MARKDOWN + JSON_LINES


@dataclass(frozen=True)
class File:
    name: str  # relative to the imported folder; it becomes the source's ref
    content: bytes


def is_readable(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SUFFIXES


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in PurePosixPath(name).parts)


def collect(path: Path) -> list[File]:
    """The file, or a folder's files. Those of other formats are listed but left unread."""
    try:
        if path.is_dir():
            found = {inner.relative_to(path).as_posix(): inner for inner in sorted(path.rglob("*"))}
            found = {name: inner for name, inner in found.items() if inner.is_file() and not is_hidden(name)}
        else:
            path.stat()
            found = {path.name: path}
        sizes = [inner.stat().st_size for name, inner in found.items() if is_readable(name)]
        if len(sizes) > limits.IMPORT_FILES or sum(sizes) > limits.IMPORT_BYTES:
            raise InvalidInput(
                f"{path} has {len(sizes):,} files and {sum(sizes) / 2**20:,.0f} MB. "
                f"One import takes {limits.IMPORT_FILES:,} files and {limits.IMPORT_BYTES // 2**20} MB at most."
            )
        return [File(name, inner.read_bytes() if is_readable(name) else b"") for name, inner in found.items()]
    except OSError as error:
        raise InvalidInput(f"Cannot read {error.filename}: {error.strerror}.") from error


def read(file: File, text_field: str | None = None) -> Iterator[Row]:
    try:
        content = io.TextIOWrapper(io.BytesIO(file.content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = file.content.count(b"\n", 0, error.start) + 1
        yield Row(file.name, line, refusal="The file is not UTF-8, so none of it was read. Save it as UTF-8.")
        return
    if "\x00" in content:
        yield Row(file.name, 1, refusal="The file has NUL bytes, so none of it was read. Save it as UTF-8 text.")
    elif PurePosixPath(file.name).suffix.lower() in MARKDOWN:
        yield from markdown.read(file.name, content)
    else:
        yield from jsonl.read(file.name, content, text_field)
