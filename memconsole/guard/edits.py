"""What a file will hold after a host's tool has edited it."""

from collections.abc import Iterable
from pathlib import Path

Replacement = tuple[str, str, bool]  # the old text, the new, and whether every occurrence is meant


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def replaced(path: Path, replacements: Iterable[Replacement]) -> bytes | None:
    """None if an old text is not in the file. If the host finds it all the same, the turn's end shows the result."""
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    for old, new, everywhere in replacements:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if old not in text or (text and not old):
            return None
        text = text.replace(old, new, -1 if everywhere else 1)
    return encoded(text)
