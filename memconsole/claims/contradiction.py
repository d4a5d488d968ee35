"""Whether two statements about one subject cannot both be true. It goes by wording, and says no when unsure."""

from memconsole.claims import lexicon
from memconsole.claims.split import split
from memconsole.claims.tokens import CONTENT, EXACT, Kind, Token, is_english, stem, tokenize

_ONE_VALUE = frozenset(map(stem, lexicon.SINGLE_VALUED))
_NOT_A_SUBJECT_ALONE = frozenset(map(stem, ("user", "customer", "agent")))


def contradiction(first: str, second: str) -> str:
    """How they disagree, in words, or "" if they may both hold."""
    if len(split(first)) != 1 or len(split(second)) != 1 or not (is_english(first) and is_english(second)):
        return ""
    (ours,), (theirs,) = split(first), split(second)
    a, b = _telling(ours.text), _telling(theirs.text)
    words = {token.text.lower() for token in (*a, *b)}
    if ours.context != theirs.context or words & (lexicon.ADDITIVE | lexicon.RELATIVE_TIMES):
        return ""
    if _keys(a) == _keys(b):
        negated = [any(token.key == "negation" for token in tokens) for tokens in (a, b)]
        return "one denies what the other says" if negated[0] != negated[1] and _keys(a) else ""
    return "they give different values for the same thing" if _same_slot(a, b) else ""


def _telling(text: str) -> list[Token]:
    return [t for t in tokenize(text) if t.kind != Kind.STOP and t.text.lower() not in lexicon.CHANGE_WORDS]


def _keys(tokens: list[Token]) -> list[str]:
    return [t.key for t in tokens if t.kind in CONTENT or (t.kind == Kind.QUALIFIER and t.key != "negation")]


def _same_slot(a: list[Token], b: list[Token]) -> bool:
    """The same opening up to a verb that takes one value, and after it only the value differs."""
    shared = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x.key != y.key), None)
    if not shared or any(token.key == "negation" for token in (*a, *b)):
        return False
    ours, theirs = ([t for t in rest if t.kind in CONTENT and t.key not in _keys(other)] for rest, other in
                    ((a[shared:], b[shared:]), (b[shared:], a[shared:])))  # fmt: skip
    if not ours or not theirs or any(token.kind not in EXACT for token in (*ours, *theirs)):
        return False
    opening = a[:shared]
    if shared > 2 and ours[0].kind == Kind.NUMBER and opening[-2].key in lexicon.PREPOSITIONS:
        opening = opening[:-1]  # the number's label, as in "on port 80"
    while opening and (opening[-1].kind in EXACT or opening[-1].key in lexicon.PREPOSITIONS | lexicon.DETERMINERS):
        opening = opening[:-1]  # the part of the value that they share, and the preposition before it
    subject = set(_keys(opening[:-1]))
    if not subject:
        return False
    if opening[-1].key in ("is", "are"):  # "Ana is Dutch" and "Ana is Catholic" name no attribute
        return any(token.kind == Kind.WORD and token.key not in _NOT_A_SUBJECT_ALONE for token in opening)
    counts = opening[-1].key in ("has", "have") and {token.kind for token in (*ours, *theirs)} == {Kind.NUMBER}
    return counts or (opening[-1].key in _ONE_VALUE and not _is_past(opening))


def _is_past(opening: list[Token]) -> bool:
    """ "Lived in Leeds" and "lived in Ghent" can both be true; "is owned by" is no past tense."""
    return opening[-1].text.endswith("ed") and not any(token.key in ("is", "are") for token in opening)
