"""What a file will hold after a host's tool has edited it."""

from collections.abc import Iterable
from pathlib import Path

Replacement = tuple[str, str, bool]  # the old text, the new, and whether every occurrence is meant


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def replaced(path: Path, replacements: Iterable[Replacement]) -> dict[Path, bytes | None]:
    """The file as the edits leave it, or nothing if an old text is not in it. The turn's end then judges it."""
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    for old, new, everywhere in replacements:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if old not in text or (text and not old):
            return {}
        text = text.replace(old, new, -1 if everywhere else 1)
    return {path: encoded(text)}
