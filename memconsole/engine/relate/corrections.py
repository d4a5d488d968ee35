"""A spoken correction names the value that was wrong: "Sorry, the fee is 40 euros, not 30."

The judge finds no contradiction in one, since both values are there and the apology distracts it.
"""

import re
from dataclasses import replace

from memconsole.text import words
from memconsole.text.split import Claim
from memconsole.text.tokens import EXACT, Kind, parts_of_speech

_CONTRAST = re.compile(
    r"(?:,| and| [—–-]) (?:not|rather than) (?P<wrong>[^,;:()—]+?)(?=[,;:(—]|[.!]?$)|\(not (?P<aside>[^()]+)\)"
)
_CLAUSE_START = re.compile(r".*(?:[:;—] ?| [–-] |, (?=(?:the|it|that|my|our|I|we)\b))")


def corrected(old: Claim, new: Claim) -> Claim | None:
    """What the newer says in place of a value of the older that it denies, as a plain sentence, or None."""
    for found in _CONTRAST.finditer(new.text):
        wrong = found["wrong"] or found["aside"]
        if not _values(wrong) or words.absent(wrong, old.text):
            continue
        clause = _CLAUSE_START.sub("", new.text[: found.start()].strip(), count=1)
        right = _values(clause)
        if right and _has_no_subject_of_its_own(clause) and (was := _values(wrong)) in old.text:
            return replace(new, text=old.text.replace(was, right, 1))
        return replace(new, text=f"{clause[:1].upper()}{clause[1:]}.") if right else None
    return None


def _values(text: str) -> str:
    """Returns the text from its first name or figure to its last."""
    exact = [token for token in words.content(text) if token.kind in EXACT]
    return text[exact[0].start : exact[-1].end] if exact else ""


def _has_no_subject_of_its_own(clause: str) -> bool:
    """Whether the clause is like "I meant Tuesday" or "it is room 9"."""
    opening = clause.partition(_values(clause))[0]
    nouns = [
        token
        for token in words.content(opening)
        if token.kind == Kind.WORD and "NOUN" in parts_of_speech(token.text.lower())
    ]
    return re.match(r"(?:I|it|that)\b", clause, re.I) is not None and len(nouns) <= 1
