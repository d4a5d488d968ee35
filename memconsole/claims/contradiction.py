"""Whether a newer claim conflicts with an older one, and how sure the wording alone can be of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from memconsole.claims import lexicon, relations
from memconsole.claims.guards import content
from memconsole.claims.keywords import keywords
from memconsole.claims.split import Claim, split
from memconsole.claims.statements import COPULAS, Statement, is_past, statement
from memconsole.claims.tokens import CONTENT, EXACT, Kind, Token

# A longer run of ordinary words is a new remark, and not another value.
VALUE_WORDS = 3
# Recall compares the claims of memories up to this long. Runs compare those of any.
RANKED_CLAIMS = 3
# Two sentences with different figures are about the same thing if they share this much of the shorter's words.
SAME_WORDING = 0.5

_NAMES = {Kind.NAME, Kind.IDENTIFIER}
_RESIDING = ("live", "base", "locat", "headquart")
_LEADS_IN = lexicon.PREPOSITIONS | {"every", "universal"}


class Grade(IntEnum):
    NONE = 0
    RIVAL = 1  # the same frame with another value: recall puts the newer first, and nobody is asked
    LIKELY = 2  # disputed
    CERTAIN = 3  # one subject, and an attribute that has one value


@dataclass(frozen=True)
class Conflict:
    grade: Grade
    how: str = ""
    is_announced: bool = False  # the newer says that it corrects this very thing
    places: tuple[str, ...] = ()  # it is certain only if these name places: one also moves to a firm, or to Linux


NO_CONFLICT = Conflict(Grade.NONE)
TURNING_POINT = Conflict(Grade.RIVAL, "the newer tells of a change that may have ended the older")


@lru_cache(maxsize=200_000)
def conflict(older: Claim, newer: Claim) -> Conflict:
    old, new = statement(older), statement(newer)
    if not old or not new or old.keys == new.keys or {t.text.lower() for t in new.tokens} & lexicon.ADDITIVE:
        return NO_CONFLICT
    if old.topic != new.topic and old.topic and new.topic:
        return NO_CONFLICT
    found = max((rule(old, new) for rule in _RULES), key=lambda found: found.grade)
    found = max(found, _replaces_by_name(old, new, newer.text), key=lambda found: found.grade)
    may_be_another = (old.topic, old.first_person) != (new.topic, new.first_person)
    return replace(found, grade=Grade.LIKELY) if may_be_another and found.grade == Grade.CERTAIN else found


def clashes(older: str, newer: str, unified: Callable[[str], str] = str) -> Iterator[tuple[Claim, Claim, Conflict]]:
    """The claims that may conflict. `unified` spells an entity's aliases alike. A judge should confirm each."""
    restated = set(split(older)) & set(split(newer))  # a note that holds both sides sees no conflict in them
    for old in (claim for claim in split(older) if claim not in restated):
        for new in (claim for claim in split(newer) if claim not in restated):
            found = conflict(replace(old, text=unified(old.text)), replace(new, text=unified(new.text)))
            if found.grade > Grade.RIVAL or found is TURNING_POINT:
                yield old, new, found


def contradiction(older: str, newer: str) -> str:
    """How two texts disagree, in words, or "" if by their wording both may hold."""
    return next((found.how for _, _, found in clashes(older, newer) if found.grade > Grade.RIVAL), "")


def outdates(older: str, newer: str, asked: frozenset[str]) -> bool:
    """Whether recall should put the newer memory first.

    Not if the query has a word of the older that the newer lacks, unless that is all they say and they do conflict:
    a look-alike may be about another thing, and a longer note may be wanted for another of its claims.
    """
    if max(len(split(older)), len(split(newer))) > RANKED_CLAIMS:
        return False
    grades = [conflict(old, new).grade for old in split(older) for new in split(newer)]
    if len(grades) == 1 and grades[0] > Grade.RIVAL:
        return True
    return any(grades) and not asked & keywords(older) - keywords(newer)


def _denies(old: Statement, new: Statement) -> Conflict:
    """The same words, and a negation in one."""
    ours, theirs = ([t.key for t in s.tokens if t.kind != Kind.FUNCTION and t.key != "negation"] for s in (old, new))
    if old.is_negative == new.is_negative or ours != theirs or not ours:
        return NO_CONFLICT
    links = [{key for key in s.keys if key in lexicon.PREPOSITIONS} for s in (old, new)]
    is_plain = old.is_about_the_present and new.is_about_the_present and links[0] == links[1]
    if "part" in old.keys:  # "some do" and "some do not"
        return NO_CONFLICT
    return Conflict(Grade.CERTAIN if is_plain else Grade.LIKELY, "one denies what the other says")


def _ends(old: Statement, new: Statement) -> Conflict:
    """ "Takes pottery classes", and then "quit the pottery classes"."""
    if not (old.verb and new.verb and old.is_about_the_present) or old.is_negative or new.is_negative:
        return NO_CONFLICT
    if new.verb.key not in relations.ENDINGS or not is_past(new.verb) or not _same_subject(old, new):
        return NO_CONFLICT
    what, ended = (s.content(s.tokens.index(verb) + 1) for s, verb in ((old, old.verb), (new, new.verb)))
    ended -= {old.verb.key, *lexicon.RELATIVE_TIMES}
    if not what or not what <= ended:
        return NO_CONFLICT
    is_plain = old.verb.key in relations.ONGOING and what == ended and new.verb.key not in ("leav", "drop", "close")
    return Conflict(Grade.CERTAIN if is_plain else Grade.LIKELY, "the newer says that it has ended")


def _replaces_by_name(old: Statement, new: Statement, as_written: str) -> Conflict:
    """ "Uses npm", and then "switched from npm to pnpm"."""
    found = relations.FORMER_VALUE.search(as_written)
    if not found or not old.verb or not old.is_about_the_present or old.is_negative or new.is_negative:
        return NO_CONFLICT
    former = {token.key for token in content(next(filter(None, found.groups())))}
    value = old.content(old.tokens.index(old.verb) + 1)
    if not former or not former <= value or not _same_subject(old, new) or {"hedge", "intention"} & set(new.keys):
        return NO_CONFLICT
    is_plain = value == former and new.content() - old.content() and len(new.content() - old.content()) <= VALUE_WORDS
    is_plain = is_plain and (old.verb.key in relations.ONGOING or old.verb.key not in relations.MANY_VALUES)
    return Conflict(Grade.CERTAIN if is_plain else Grade.LIKELY, "the newer names the value that it replaces")


def _moved(old: Statement, new: Statement) -> Conflict:
    """ "Lives in Leeds" or "is on Tuesday", and then "has moved to" something of the kind."""
    old_move, new_move = (" moves to " in said.text and said.announces for said in (old, new))
    if not (old_move or new_move) or not (old.verb and new.verb) or not _same_subject(old, new):
        return NO_CONFLICT
    was, now = _after(old, old.verb), _after(new, new.verb)
    is_place = (old_move or old.verb.key in (*_RESIDING, *COPULAS, "run", "host")) and (
        new_move or new.verb.key in _RESIDING
    )
    is_place = is_place and new.is_about_the_present
    if not (is_place and old.is_about_the_present and was and now) or old.is_negative or new.is_negative:
        return NO_CONFLICT
    if _sort(was) != _sort(now) or not _sort(was) or {t.key for t in now} <= {t.key for t in was}:
        return NO_CONFLICT
    is_bare = all(token.kind in EXACT | {Kind.FUNCTION} for token in (*was, *now))
    is_plain = is_bare and old.verb.key not in ("run", "host")
    is_of_home = _sort(now) == "name" and (old_move or old.verb.key in _RESIDING)
    moves = [value for value, is_move in ((was, old_move), (now, new_move)) if is_move and is_of_home]
    places = tuple(" ".join(token.text for token in value if token.kind in _NAMES) for value in moves)
    return Conflict(Grade.CERTAIN if is_plain else Grade.LIKELY, "the newer says that it has moved", places=places)


def _other_value(old: Statement, new: Statement) -> Conflict:
    """The same opening up to a verb, and after it only the value differs."""
    if old.is_negative or new.is_negative or old.keys[:1] != new.keys[:1]:
        return NO_CONFLICT
    shared = next((i for i, (a, b) in enumerate(zip(old.keys, new.keys, strict=False)) if a != b), 0)
    while shared > 1 and _is_part_of_a_value(old.tokens, shared - 1):
        shared -= 1
    verbs = [position for position in old.verbs if position < shared]
    if not verbs:
        return NO_CONFLICT
    (was, when), (now, then) = _value(old.tokens[shared:]), _value(new.tokens[shared:])
    ours, theirs = {token.key for token in was}, {token.key for token in now}
    if ours <= theirs or theirs <= ours or max(sum(t.kind == Kind.WORD for t in v) for v in (was, now)) > VALUE_WORDS:
        return NO_CONFLICT
    if when != then and not (new.announces and not when):
        return NO_CONFLICT  # each holds in its own case
    grade = (
        _attribute(old, new, shared, was, now) if _is_copular(old, verbs, shared) else _action(old, new, shared, was)
    )
    is_same_sort = _sort(was) and _sort(was) == _sort(now) and _units(was) == _units(now)
    if not is_same_sort and not _names_a_state(old):
        grade = min(grade, Grade.LIKELY if new.announces else Grade.RIVAL)
    if when != then or "advice" in old.keys or "permission" in old.keys:
        grade = min(grade, Grade.LIKELY)
    return Conflict(grade, "they give different values for the same thing", new.announces and grade > Grade.RIVAL)


def _other_figure(old: Statement, new: Statement) -> Conflict:
    """Loosely the same words about the same names, with another figure."""

    def keys(*kinds: Kind) -> list[set[str]]:
        return [{token.key for token in said.tokens if token.kind in kinds} for said in (old, new)]

    def differ(ours: set[str], theirs: set[str]) -> bool:
        return bool(ours - theirs and theirs - ours)

    if not differ(*keys(Kind.NUMBER)) or differ(*keys(*_NAMES)):
        return NO_CONFLICT
    words = keys(Kind.WORD, Kind.UNIT, *_NAMES)
    shared = len(words[0] & words[1])
    is_alike = shared > 2 and shared >= SAME_WORDING * min(map(len, words))
    return Conflict(Grade.RIVAL, "they give different figures") if is_alike else NO_CONFLICT


def _turning_point(old: Statement, new: Statement) -> Conflict:
    """A state, and then an event that befell the same named thing. Only a judge can tell if it ends the state."""
    turns = any(is_past(token) and token.key in relations.TURNING_POINTS for token in new.tokens)
    if not (turns or new.announces or "took over" in new.text) or not old.is_about_the_present:
        return NO_CONFLICT
    named = {token.key for token in old.subject if token.kind in _NAMES}
    shared = old.content() & new.content()
    names = any(token.kind in _NAMES and token.key in shared for token in old.tokens)
    is_a_stage = len(named) > 1 and old.verb is not None and old.verb.key in COPULAS  # "The Birch Dental deal is open"
    is_close = is_a_stage or len(shared) >= SAME_WORDING * len(old.content())
    is_about_it = names and named <= shared and len(shared) > 1 and is_close
    return TURNING_POINT if is_about_it else NO_CONFLICT


_RULES = (_denies, _ends, _moved, _turning_point, _other_value, _other_figure)


def _is_copular(old: Statement, verbs: list[int], shared: int) -> bool:
    rest = old.tokens[verbs[-1] + 1 : shared]
    return old.keys[verbs[-1]] in COPULAS and all(token.key in _LEADS_IN for token in rest)


def _attribute(old: Statement, new: Statement, shared: int, was: list[Token], now: list[Token]) -> Grade:
    """ "The rate limit of the API is 600"."""
    phrase = _noun_phrase(old)
    is_office = old.text.startswith("The ") and "of" in old.keys[: len(old.subject)]  # "The Mayor of Cork"
    head = phrase[-1] if phrase and (phrase[-1].text.islower() or is_office) else None
    if not head or _word(head) in ("user", "custom", "agent"):  # "Ana is Dutch" and "Ana is Catholic" name no attribute
        return Grade.LIKELY if _sort(was) == _sort(now) == "figure" else Grade.NONE
    keys = set(map(_word, phrase))
    if not old.is_about_the_present:
        return Grade.NONE
    if _word(head) in relations.ONE_OF_MANY and not keys & relations.UNIQUE:
        return Grade.LIKELY if new.announces else Grade.RIVAL
    is_single = keys & relations.UNIQUE or (_word(head) in relations.ONE_ATTRIBUTE)
    is_single = is_single and not keys & relations.SEVERAL_ADDRESSES and old.keys[old.verbs[0]] == "is"
    # "The deadline" alone may be another deadline, and "the dog's name" another dog's.
    is_specific = len(old.subject) > 1 and not {t.key for t in old.subject[1:]} & relations.ONE_OF_MANY
    return Grade.CERTAIN if new.announces or (is_single and is_specific) else Grade.LIKELY


def _action(old: Statement, new: Statement, shared: int, was: list[Token]) -> Grade:
    """ "The account is owned by Ana", "Ana lives in Oslo"."""
    verb = old.verb
    assert verb
    between = old.tokens[old.tokens.index(verb) + 1 : shared]
    if not between and old.tokens.index(verb) >= shared:
        return Grade.NONE  # the verbs differ
    is_definite = " the " in old.text[verb.end : was[0].start] and old.keys[shared - 1] == "of"  # "the position of"
    if not old.is_about_the_present:
        is_passive = old.keys[old.verbs[0]] in COPULAS
        return Grade.RIVAL if is_definite or is_passive else Grade.NONE
    is_count = _sort(was) == "figure" and all(token.kind != Kind.WORD for token in between[-1:])
    after = next((token.key for token in between), "-")
    is_single = (_word(verb), after) in relations.ONE_VALUE or (
        verb.key in ("has", "have") and is_count and not between
    )
    if verb.key in relations.MANY_VALUES and not (is_single or is_definite or is_count):
        return Grade.NONE
    if is_single or (new.announces and (is_count or verb.key in relations.OFTEN_ONE_VALUE)):
        return Grade.CERTAIN
    is_ongoing = verb.text.endswith("ing")
    is_often_single = verb.key in relations.OFTEN_ONE_VALUE and _sort(was) in ("name", "figure") and not is_ongoing
    is_likely = is_count or is_definite or new.announces or is_often_single
    return Grade.LIKELY if is_likely else Grade.RIVAL


def _word(token: Token) -> str:
    return next(iter(keywords(token.text)), token.key)


def _noun_phrase(old: Statement) -> list[Token]:
    """The subject up to its first preposition or clause."""
    ends = (i for i, token in enumerate(old.subject) if i and token.key in lexicon.PREPOSITIONS | lexicon.CONNECTIVES)
    return list(old.subject[: next(ends, None)])


def _names_a_state(old: Statement) -> bool:
    return any(_word(token) in relations.STATES for token in _noun_phrase(old)[-1:])


def _same_subject(old: Statement, new: Statement) -> bool:
    return bool(old.subject) and [t.key for t in old.subject] == [t.key for t in new.subject]


def _after(said: Statement, verb: Token | None) -> list[Token]:
    rest = list(said.tokens[said.tokens.index(verb) + 1 :]) if verb else []
    return rest[1:] if rest and rest[0].key in _LEADS_IN else rest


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
