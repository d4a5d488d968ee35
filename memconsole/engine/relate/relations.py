"""How a newer claim relates to an older one. Two models say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import fmean

from memconsole.core.thresholds import (
    ANNOUNCES,
    CONFLICTS,
    CONTRADICTS,
    CONTRADICTS_IN_ANOTHER_LANGUAGE,
    EXCEPTS,
    FLATLY_CONTRADICTS,
    MAY_DENY,
    MAY_REPEAT,
    NAMES_ITS_SUBJECT,
    ONLY_REFILED,
    OPENING_CHARS,
    SURELY_CONFLICTS,
)
from memconsole.engine import languages
from memconsole.engine.judge import Judge
from memconsole.engine.languages import Language
from memconsole.ml.classifier import Relating
from memconsole.text import exact, words
from memconsole.text.excerpts import excerpt
from memconsole.text.split import Claim
from memconsole.text.tokens import Kind, tokenize

ClaimPair = tuple[Claim, Claim]  # the older, and the newer


class Relation(Enum):
    NEITHER = auto()
    SAME = auto()
    MORE = auto()  # the newer says all that the older does, and more
    LESS = auto()
    UPDATE = auto()  # it gives another answer to the same question about the same thing
    EXCEPTION = auto()
    RULE = auto()  # the older is an exception to it


@dataclass(frozen=True)
class Related:
    relation: Relation
    is_sure: bool = False  # the models have no doubt that the two disagree
    is_certain: bool = False  # and the words show that the one takes the other's place
    is_announced: bool = False  # the newer tells of the change, so it is the newer whatever its date


def relate(pairs: Sequence[ClaimPair], judge: Judge) -> list[Related]:
    forward = dict(zip(pairs, odds(pairs, judge), strict=True))
    doubted = [pair for pair, found in forward.items() if found.conflict >= CONFLICTS / 2]
    back = dict(zip(doubted, odds([(new, old) for old, new in doubted], judge), strict=True))
    nominees = [pair for pair in doubted if max(forward[pair].conflict, back[pair].conflict) >= CONFLICTS]
    english = [(old, new) for old, new in nominees if languages.language_of(old.text, new.text) == Language.ENGLISH]
    plain = {pair: (pair[0], new) for pair in english if (new := _unannounced(*pair))}
    one_answer = dict(zip(plain, odds(list(plain.values()), judge), strict=True))
    # For another language, `_unread` has asked the one model that reads it.
    updates = dict.fromkeys(nominees, Related(Relation.UPDATE)) | {
        pair: _as_an_update(pair, forward[pair], back[pair], one_answer.get(pair), *contradictions)
        for pair, contradictions in zip(english, _contradictions(english, judge), strict=True)
    }
    return [updates.get(pair) or Related(_otherwise(forward[pair])) for pair in pairs]


def are_only_refiled(moves: Sequence[ClaimPair], judge: Judge) -> list[bool]:
    """Whether each sentence means in its new place what it did. The classifier tells a subject from mere filing.

    It compares two headings. Whether one can go altogether is for the judge.
    """
    moved = [
        (old, new) for old, new in moves if new.context and (old.is_parted_from(new) or not old.is_filed_like(new))
    ]
    same = {pair: one.same + one.more >= ONLY_REFILED for pair, one in zip(moved, odds(moved, judge), strict=True)}
    return [same.get((old, new), old.is_filed_like(new)) for old, new in moves]


def may_deny(pairs: Sequence[ClaimPair], judge: Judge) -> list[bool]:
    """Whether each newer claim well may say something else in the older's place, in all cases or in some."""
    return [found.conflict + found.excepts >= MAY_DENY for found in odds(pairs, judge)]


def odds(pairs: Sequence[ClaimPair], judge: Judge) -> list[Relating]:
    """The classifier's reading of each pair. Code is the same or not, and other languages only contradict or not."""
    found = {pair: _unread(*pair, judge) for pair in pairs}
    asked = [pair for pair, known in found.items() if not known]
    scores = judge.classify(_as_read(asked)) if asked else []
    read = {pair: Relating(*heads[0]) for pair, heads in zip(asked, scores, strict=True)}
    return [found[pair] or read[pair] for pair in pairs]


def _unannounced(old: Claim, new: Claim) -> Claim | None:
    """The older with the newer's value. "Now uses Figma" ends "uses Jira" only if "uses Figma" would."""
    edits = words.replacements(old.text, new.text)
    return replace(new, text=old.text.replace(*edits[0])) if len(edits) == 1 else None


def _contradictions(pairs: Sequence[ClaimPair], judge: Judge) -> list[tuple[float, float]]:
    """How surely the newer contradicts the older, and the older the newer."""
    asked = [way for was, now in _as_read(pairs) for way in ((now, was), (was, now))]
    found = [one.contradicted for one in judge.read(asked)] if asked else []
    return list(zip(found[::2], found[1::2], strict=True))


def _as_an_update(
    pair: ClaimPair, there: Relating, back: Relating, plain: Relating | None, ends: float, back_ends: float
) -> Related | None:
    agreed, is_announced = min(there.conflict, back.conflict), there.announces >= ANNOUNCES
    least, mean = min(ends, back_ends), (ends + back_ends) / 2
    if not (mean >= CONTRADICTS if agreed >= CONFLICTS else least >= FLATLY_CONTRADICTS):
        return None
    # Read backwards, the end of something no longer says what ended.
    is_sure = min(agreed, ends if is_announced else least, plain.replaces if plain else 1) >= SURELY_CONFLICTS
    is_of_the_speaker = all(one.is_first_person for one in pair) and least >= SURELY_CONFLICTS
    is_sure &= is_of_the_speaker or words.overlap(pair[0].text, pair[1].text) >= NAMES_ITS_SUBJECT
    return Related(Relation.UPDATE, is_sure, is_sure and (is_announced or _sets_one_value(*pair)), is_announced)


def _otherwise(there: Relating) -> Relation:
    if there.same + max(there.more, there.less) >= MAY_REPEAT:
        likeliest = {Relation.SAME: there.same, Relation.MORE: there.more, Relation.LESS: there.less}
        return max(likeliest, key=likeliest.__getitem__)
    if max(there.excepts, there.rules) >= EXCEPTS:
        return Relation.EXCEPTION if there.excepts > there.rules else Relation.RULE
    return Relation.NEITHER


def _sets_one_value(old: Claim, new: Claim) -> bool:
    """Whether all that differs is a figure, or what something "is". Somebody can work at two firms.

    Under two dates, as under any two headings, they may be about two occasions.
    """
    edits = words.replacements(old.text, new.text)
    if old.context != new.context or len(edits) != 1 or old.text.replace(*edits[0]) != new.text:
        return False
    kinds, before = {one.kind for one in tokenize(edits[0][0])}, old.text.partition(edits[0][0])[0]
    return Kind.IDENTIFIER not in kinds and (Kind.NUMBER in kinds or before.endswith((" is ", ": ")))


def _as_read(pairs: Sequence[ClaimPair]) -> list[tuple[str, str]]:
    """Each under its nearest heading, or its nearest two where they stand under different ones."""
    found = []
    for old, new in pairs:
        was, now = (excerpt([one], labels=1 + (old.context != new.context)).text.strip() for one in (old, new))
        found.append((exact.respelled(was, now), now))
    return found


def _unread(old: Claim, new: Claim, judge: Judge) -> Relating | None:
    if old.is_repeated_by(new) and new.is_repeated_by(old) and not old.is_parted_from(new):
        return Relating(neither=0, same=1)
    if old.is_code or new.is_code:
        return Relating()
    if languages.language_of(old.text, new.text) == Language.ENGLISH:
        return None
    is_alike = old.context == new.context and old.text[:OPENING_CHARS] == new.text[:OPENING_CHARS]
    readings = languages.read([(new.text, old.text), (old.text, new.text)], judge) if is_alike else []
    if readings and fmean(reading.contradicted for reading in readings) >= CONTRADICTS_IN_ANOTHER_LANGUAGE:
        return Relating(neither=1 - CONFLICTS, replaces=CONFLICTS)  # a person is always asked
    return Relating()
