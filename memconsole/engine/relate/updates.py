"""Which claims of a memory a newer text updates: those to whose question it gives another answer."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile

from memconsole.engine.follow import languages
from memconsole.engine.follow.compare import MAY_BE_UNSAID, Judge, Support, Verdict, compare, compare_passage, question
from memconsole.engine.follow.languages import Language
from memconsole.text import exact, words
from memconsole.text.split import Claim, facts, leans_on_pronoun, split

# How surely the judge finds some of a claim's words changed, or others omitted. Between the first and the last, the
# entailment model gives a second reading, since it knows better that "moved to Ghent" ends "lives in Leeds".
PERHAPS, LIKELY, SURELY = 0.02, 0.3, 0.7
# It finds a contradiction between any two sentences with different subjects, so that alone proves nothing.
CONTRADICTS = 0.8
# In another language, this share of the claim must stand as it was, around one stretch that differs.
SAME_FRAME = 0.5

UPDATED = "updated"  # what a person is asked about an unsure update


class _Answer(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def sort_out(old: str, new: Sequence[str], judge: Judge) -> tuple[list[Claim], list[Support]]:
    """The old claims that the new texts update, and how well they keep each of the others."""
    fresh = [claim for text in new for claim in split(text) if claim not in split(old)]
    updated, others = [], []
    for support in compare_passage(facts(old), new, judge):
        answer = _Answer.NO if support.kept or not fresh else _answer(support, fresh)
        answer = _read_again(support, fresh, judge) if answer == _Answer.MAYBE else answer
        asked = question(support.claim, new, UPDATED)
        ruling = judge.ruling(asked)
        if ruling or (answer == _Answer.YES and ruling is None):
            updated.append(support.claim)
        elif answer == _Answer.MAYBE and ruling is None:
            where = tuple(range(len(new)))
            others.append(Support(support.claim, Verdict.CHANGED, tuple(fresh), where, unsure=True, question=asked))
        else:
            others.append(support)
    return updated, others


def remainder(old: str, new: str, judge: Judge) -> str:
    """The old text less what the new one updates, if the new one leaves some of it out."""
    updated, others = sort_out(old, [new], judge)
    updated += [support.claim for support in others if support.unsure]
    leaves_out = any(not support.kept and not support.unsure for support in others)
    return (without(old, updated) or "") if updated and leaves_out else ""


def may_update(new: list[Claim], old: Claim, judge: Judge) -> bool:
    """Whether one of the new claims gives another answer to the old one's question, or well may."""
    (support,) = compare([(old, [tuple(new)])], judge)
    is_code = old.is_code or _successor(support, new).is_code
    return not support.kept and (is_code or support.changed >= LIKELY or _answer(support, new) == _Answer.YES)


def denies(new: Sequence[Claim], old: Sequence[Claim], judge: Judge) -> bool:
    """Whether the new claims may say something else in the place of an old one."""
    return any(one.changed >= LIKELY for one in compare([(claim, [tuple(new)]) for claim in old], judge))


def without(text: str, claims: Sequence[Claim]) -> str | None:
    """The text less these claims, "" if nothing is left, or None if the rest would then read differently.

    A pronoun that leaned on a sentence that goes is replaced by what it stood for.
    """
    rest = [claim for claim in split(text) if claim not in claims]
    if all(claim.is_title for claim in rest):
        return ""
    wanted = []
    for before, claim in zip([None, *split(text)], split(text), strict=False):
        if claim in rest:
            wanted.append(_with_its_subject(claim, before) if before and before in claims else claim.text)
            text = text.replace(claim.text, wanted[-1], 1)
    for claim in claims:
        sentence = re.escape(claim.text)
        text = re.sub(rf"(?m)^[ \t]*(?:[-*+] )?{sentence}[ \t]*(?:\n|\Z)|{sentence} ?", "", text, count=1)
    left = split(text.strip())
    if [claim.text for claim in left] != wanted:
        return None
    reads_alike = all(old.text != new.text or old.is_repeated_by(new) for old, new in zip(rest, left, strict=True))
    return text.strip() if reads_alike else None


def _with_its_subject(claim: Claim, before: Claim) -> str:
    if not leans_on_pronoun(claim.text) or not claim.labels:
        return claim.text
    pronoun, _, rest = claim.text.partition(" ")
    subject = claim.labels[-1]
    opening, found, _ = before.text.partition(subject)
    subject = opening + subject if found and len(opening.split()) <= 1 else subject  # with its article
    possessive = "'s" if pronoun.lower() in ("his", "her", "its", "their") else ""
    return f"{subject[0].upper()}{subject[1:]}{possessive} {rest}" if pronoun.isalpha() else claim.text


def _answer(support: Support, fresh: list[Claim]) -> _Answer:
    """An update puts words in the place of others. One that also drops words is no update of that claim."""
    claim = support.claim
    if any(new.text == claim.text and set(new.labels) - set(claim.labels) for new in fresh):
        return _Answer.YES  # its heading, its lead-in or its pronoun's subject was corrected
    new = _successor(support, fresh)
    replaced = words.replacements(claim.text, new.text)
    is_edited = not words.absent(claim.text, " ".join([new.text, *(old for old, _ in replaced)]))
    if claim.is_code or new.is_code:
        return _Answer.YES if replaced and is_edited else _Answer.MAYBE
    language = languages.language_of(claim.text, new.text)
    if language == Language.ENGLISH and is_edited and len(replaced) == 1:
        return _Answer.YES
    if support.changed < PERHAPS or support.omitted >= SURELY:
        return _Answer.NO
    is_sure = support.changed >= SURELY and support.omitted < LIKELY
    return _Answer.YES if is_sure and (language == Language.ENGLISH or _has_its_frame(new, claim)) else _Answer.MAYBE


def _read_again(support: Support, fresh: list[Claim], judge: Judge) -> _Answer:
    claim, new = support.claim, _successor(support, fresh)
    if claim.is_code or new.is_code:
        return _Answer.MAYBE
    pairs = [exact.pair(new.stated, claim.stated), exact.pair(claim.stated, new.stated)]
    if min(reading.contradicted for reading in languages.read(pairs, judge)) < CONTRADICTS:
        return _Answer.MAYBE if support.changed >= LIKELY else _Answer.NO
    is_one_value = len(support.spans) == 1 and len(words.content(support.missing[-1])) <= words.VALUE_WORDS
    return _Answer.YES if is_one_value and support.omitted < MAY_BE_UNSAID else _Answer.MAYBE


def _successor(support: Support, fresh: list[Claim]) -> Claim:
    closest = max(fresh, key=lambda new: words.overlap(support.claim.text, new.text))
    return next((one for one in support.sentences if one in fresh), closest)


def _has_its_frame(new: Claim, old: Claim) -> bool:
    opening, ending = (
        sum(1 for _ in takewhile(bool, map(str.__eq__, old.text[::way], new.text[::way]))) for way in (1, -1)
    )
    return opening > 0 and opening + ending >= SAME_FRAME * len(old.text)
