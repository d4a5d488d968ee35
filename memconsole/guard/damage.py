"""What is wrong with a write whatever it says: garbled text, and secrets. Neither needs a model."""

import re
from contextlib import suppress

# The encodings as which UTF-8 is most often misread.
_MISREADINGS = ("cp1252", "latin-1", "mac_roman", "cp437")
_FOREIGN_WORD = re.compile(r"\w*[^\x00-\x7f]+\w*")
# The screen for secrets takes longer to load than the rest of a hook to run, so only such lines are put to it.
_MAY_HOLD_A_SECRET = re.compile(
    r"(?=[\w+/=-]{16})[\w+/=-]*?(?:\d[a-z]|[a-z]\d)|\d[\d -]{8,}\d\d\d|\w[!$%^&]\w|://\S+@|PRIVATE KEY"
    r"|(?:pass|pwd|secret|token|key|cred|log[ -]?in|sign[ -]?in|account|cv[cv]).{0,120}?(?:\d[a-z]|[a-z]\d|\d{3})",
    re.I,
)
WORDS_TRIED = 200


def garbling(old: bytes, new: bytes) -> str:
    """A word of the old text that the new one has in the wrong encoding, or "" if there is none."""
    try:
        before = old.decode()
    except UnicodeDecodeError:
        return ""
    after = new.decode(errors="replace")
    if "\0" in after and "\0" not in before:
        return next(iter(before.split()), "")
    if before.isascii():
        return ""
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


def new_secrets(old: bytes, new: bytes) -> list[tuple[int, str]]:
    """The line and the kind of each secret that the new text brings."""
    known, found = set(old.splitlines()), []
    for number, line in enumerate(new.splitlines(), start=1):
        if line not in known and _MAY_HOLD_A_SECRET.search(text := line.decode(errors="replace")):
            from memconsole.text.screening import secrets

            kinds = (one.kind for one in secrets.find(text) if text[one.start : one.end].encode() not in old)
            found += [(number, kind) for kind in kinds if kind != secrets.INSTRUCTION]
    return found
