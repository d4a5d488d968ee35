"""Whether a newer claim looks like another value for an older one, by its grammar alone.

Recall has no time for the judge, so it orders its results by this until a run has looked. See
`cleaning.relations`.
"""

from enum import IntEnum
from functools import lru_cache

from memconsole.text import lexicon
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, split
from memconsole.text.statements import Statement, are_of_two_people, statement, without_speaker
from memconsole.text.tokens import CONTENT, EXACT, Kind, Token
from memconsole.text.verbs import COPULAS
from memconsole.text.words import VALUE_WORDS

# Recall compares the claims of memories up to this long. Runs compare those of any.
RANKED_CLAIMS = 3
# Two sentences with different figures are about the same thing if they share this much of the shorter's words.
SAME_WORDING = 0.5

_NAMES = {Kind.NAME, Kind.IDENTIFIER}
_LEADS_IN = lexicon.PREPOSITIONS | {"every", "universal"}


class Grade(IntEnum):
    NONE = 0
    RIVAL = 1  # the same frame with another value: recall puts the newer first
    SUSPECT = 2  # another figure, or another value for an attribute: a recall that meets it also starts a run
    OPEN = 3  # the newer denies the older, or says that it corrects it


@lru_cache(maxsize=200_000)
def conflict(older: Claim, newer: Claim) -> Grade:
    if are_of_two_people(older, newer):
        return Grade.NONE
    old, new = statement(without_speaker(older)), statement(without_speaker(newer))
    if not old or not new or old.keys == new.keys or new.words & lexicon.ADDITIVE:
        return Grade.NONE
    if old.topic != new.topic and old.topic and new.topic:
        return Grade.NONE
    return max(_denies(old, new), _other_value(old, new), _other_figure(old, new))


def is_suspect(older: str, newer: str) -> bool:
    restated = set(split(older)) & set(split(newer))  # a note that holds both sides sees no conflict in them
    olds, news = (set(split(text)) - restated for text in (older, newer))
    return any(conflict(old, new) >= Grade.SUSPECT for old in olds for new in news)


def outdates(older: str, newer: str, asked: frozenset[str]) -> bool:
    """Whether recall should put the newer memory first.

    Not if the query has a word of the older that the newer lacks, unless that is all they say and the conflict is open:
    a look-alike may be about another thing, and a longer note may be wanted for another of its claims.
    """
    if max(len(split(older)), len(split(newer))) > RANKED_CLAIMS:
        return False
    grades = [conflict(old, new) for old in split(older) for new in split(newer)]
    return grades == [Grade.OPEN] or (any(grades) and not asked & keywords(older) - keywords(newer))


def _denies(old: Statement, new: Statement) -> Grade:
    """The same words, and a negation in one. "Some do" and "some do not" can both hold."""
    if old.is_negative == new.is_negative or "part" in old.keys:
        return Grade.NONE
    ours, theirs = ([t.key for t in s.tokens if t.kind != Kind.FUNCTION and t.key != "negation"] for s in (old, new))
    return Grade.OPEN if ours and ours == theirs else Grade.NONE


def _other_value(old: Statement, new: Statement) -> Grade:
    """The same opening up to a verb, and after it only the value differs."""
    if old.is_negative or new.is_negative or old.keys[:1] != new.keys[:1]:
        return Grade.NONE
    shared = next((i for i, (a, b) in enumerate(zip(old.keys, new.keys, strict=False)) if a != b), 0)
    while shared > 1 and _is_part_of_a_value(old.tokens, shared - 1):
        shared -= 1
    if not old.verb or old.tokens.index(old.verb) >= shared:
        return Grade.NONE
    (was, when), (now, then) = _value(old.tokens[shared:]), _value(new.tokens[shared:])
    ours, theirs = {token.key for token in was}, {token.key for token in now}
    if ours <= theirs or theirs <= ours or max(sum(t.kind == Kind.WORD for t in v) for v in (was, now)) > VALUE_WORDS:
        return Grade.NONE
    if when != then and not (new.announces and not when):
        return Grade.NONE  # each holds in its own case
    sort = _sort(was) if (_sort(was), _units(was)) == (_sort(now), _units(now)) else ""
    return _grade(old, new, shared, sort)


def _grade(old: Statement, new: Statement, shared: int, sort: str) -> Grade:
    """`sort` is the kind of value that both give, if they give the same kind."""
    assert old.verb
    between = old.tokens[old.tokens.index(old.verb) + 1 : shared]
    is_copular = old.verb.key in COPULAS and all(token.key in _LEADS_IN for token in between)
    # "The rate limit is", "Ana's manager is" and "plays the position of", but not "Ana is Dutch".
    is_attribute = is_copular and (old.text.startswith("The ") or any(token.possessive for token in old.subject))
    is_definite = old.keys[shared - 1] == "of" and " the " in old.text[old.verb.end : old.tokens[shared].start]
    if not old.is_about_the_present:
        is_passive = old.keys[old.verbs[0]] in COPULAS and not is_copular
        return Grade.RIVAL if is_definite or is_passive else Grade.NONE
    if sort and new.announces:
        return Grade.OPEN
    if sort and (is_attribute or sort != "name"):
        return Grade.SUSPECT
    return Grade.RIVAL if is_attribute or is_definite or new.announces or (sort and not is_copular) else Grade.NONE


def _other_figure(old: Statement, new: Statement) -> Grade:
    """Loosely the same words about the same names, with another figure."""

    def keys(*kinds: Kind) -> list[set[str]]:
        return [{token.key for token in said.tokens if token.kind in kinds} for said in (old, new)]

    def differ(ours: set[str], theirs: set[str]) -> bool:
        return bool(ours - theirs and theirs - ours)

    if not differ(old.figures, new.figures) or differ(*keys(*_NAMES)):
        return Grade.NONE
    words = keys(Kind.WORD, Kind.UNIT, *_NAMES)
    shared = len(words[0] & words[1])
    return Grade.RIVAL if shared > 2 and shared >= SAME_WORDING * min(map(len, words)) else Grade.NONE


def _is_part_of_a_value(tokens: tuple[Token, ...], position: int) -> bool:
    """ "University of" in "University of Pisa", "Python" in "Python 3.11"."""
    return tokens[position].kind in EXACT or (tokens[position].key == "of" and tokens[position - 1].kind in _NAMES)


def _value(tokens: tuple[Token, ...]) -> tuple[list[Token], list[str]]:
    """The value, and the keys of the case in which it holds. A day and its hour are one value."""
    start = int(len(tokens) > 1 and tokens[0].key in _LEADS_IN)
    for position in range(start + 1, len(tokens)):
        token, rest = tokens[position], tokens[position + 1 :]
        if token.kind not in CONTENT and token.key not in ("of", "and", "a", "per"):
            if token.key == "at" and rest and ":" in rest[0].key and _sort(list(tokens[start:position])) == "day":
                continue
            return list(tokens[start:position]), [token.key for token in tokens[position:]]
    return list(tokens[start:]), []


def _sort(value: list[Token]) -> str:
    """What kind of value it is, or "" for ordinary words."""
    if any(token.kind == Kind.UNIT and token.key in lexicon.CALENDAR for token in value):
        return "day"
    if any(token.kind == Kind.NUMBER and ":" in token.key for token in value):
        return "hour"
    if value and value[0].kind in EXACT:
        return "name" if any(token.kind in _NAMES for token in value) else "figure"
    return ""


def _units(value: list[Token]) -> set[str]:
    """600 a minute and 9,000 a day can both hold."""
    return {t.key for t in value if t.kind in (Kind.UNIT, Kind.WORD)} if _sort(value) == "figure" else set()
