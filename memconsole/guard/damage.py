"""Text that a write has garbled, by reading or saving it in the wrong encoding."""

import re
from contextlib import suppress

from memconsole.files.hunks import hunks

# The encodings as which UTF-8 is most often misread.
_MISREADINGS = ("cp1252", "latin-1", "mac_roman", "cp437")
_FOREIGN_WORD = re.compile(r"\w*[^\x00-\x7f]+\w*")
WORDS_TRIED = 200


def garbling(old: bytes, new: bytes) -> str:
    """A word of the old text that the new one has in the wrong encoding, or "" if there is none."""
    try:
        text = old.decode()
    except UnicodeDecodeError:
        return ""
    if b"\0" in new and b"\0" not in old:
        return next(iter(text.split(maxsplit=1)), "")
    changed = [] if old.isascii() else list(hunks(old, new))
    before = "".join(old[ours].decode() for ours, _ in changed)
    after = "".join(new[theirs].decode(errors="replace") for _, theirs in changed)
    gone = set(_FOREIGN_WORD.findall(before)) - set(_FOREIGN_WORD.findall(after))
    for word in sorted(gone)[:WORDS_TRIED]:
        if any(form in after and form not in before for form in _misspellings(word)):
            return word
    return ""


def _misspellings(word: str) -> set[str]:
    forms = {word.encode().decode(encoding, errors="replace") for encoding in _MISREADINGS}
    with suppress(UnicodeEncodeError):
        forms.add(word.encode("cp1252").decode(errors="replace"))
    lost = {re.sub(r"[^\x00-\x7f]", mark, word) for mark in "?\ufffd"}
    return forms | {form for form in lost if len(form) > 2}
