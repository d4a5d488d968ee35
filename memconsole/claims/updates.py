"""Which claims of a memory a newer text updates: those to whose question it gives another answer."""

import re
from collections.abc import Sequence
from enum import IntEnum

from memconsole.claims import exact, premises, words
from memconsole.claims.compare import RECOGNISABLE, Judge, Support, Verdict, compare, pair, question
from memconsole.claims.split import Claim, facts, leans_on_pronoun, split
from memconsole.claims.tokens import EXACT, Token

# The judge finds a contradiction between any two sentences with different subjects, so that alone proves nothing.
CONTRADICTS = 0.8
# The claim's question is the claim with its value blanked: "We host on something". The judge is hesitant about such
# sentences. Real answers scored from 0.37, and sentences about something else 0.05 at most.
ANSWERS, SURELY_ANSWERS = 0.3, 0.7
BLANK = "something"
# Longer stretches of a claim are no single value, and only this many are tried.
VALUE_WORDS, VALUES_TRIED = 4, 4

UPDATED = "updated"  # what a person is asked about an unsure update


class _Answer(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def sort_out(old: str, new: Sequence[str], judge: Judge) -> tuple[list[Claim], list[Support]]:
    """The old claims that the new texts update, and how well they keep each of the others."""
    fresh = [claim for text in new for claim in split(text) if claim not in split(old)]
    updated, others = [], []
    for support in compare([(claim, new) for claim in facts(old)], judge):
        answer = _Answer.NO if support.kept or not fresh else _answer(support.claim, fresh, judge)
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
    return _answer(old, new, judge) != _Answer.NO


def denies(new: Sequence[Claim], old: Sequence[Claim], judge: Judge) -> bool:
    """Whether a new claim contradicts an old one with which it has a word in common."""
    pairs = [pair(one.stated, other.stated) for one in new for other in old if words.shared(other.text, one.text)]
    return any(reading.contradicted >= CONTRADICTS for reading in judge.read(pairs))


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


def _answer(claim: Claim, fresh: list[Claim], judge: Judge) -> _Answer:
    if any(new.text == claim.text and set(new.labels) - set(claim.labels) for new in fresh):
        return _Answer.YES  # its heading, its lead-in or its pronoun's subject was corrected
    (ranked,) = premises.rank([(claim, [fresh])], judge.embed)
    new = ranked.sentences[0].claim
    replaced = words.replacements(claim.text, new.text)
    is_edited = not words.absent(claim.text, " ".join([new.text, *(old for old, _ in replaced)]))
    if claim.is_code or new.is_code:
        return _Answer.YES if replaced and is_edited else _Answer.MAYBE
    if is_edited and len(replaced) == 1:
        return _Answer.YES

    there, back = judge.read([pair(new.stated, claim.stated), pair(claim.stated, new.stated)])
    has_other_figure = any(gap.instead for gap in exact.gaps(claim.text, new.text, new.text))
    differs = has_other_figure or min(there.contradicted, back.contradicted) >= CONTRADICTS
    only_says_less = back.follows >= SURELY_ANSWERS
    if not differs and (only_says_less or ranked.likeness[ranked.sentences[0]] < RECOGNISABLE):
        return _Answer.NO
    absent = words.absent(claim.text, " ".join(map(str, fresh)))
    stretches = _stretches(claim.text, absent)
    is_turned_round = len(stretches) <= 1 and len(absent) <= words.VALUE_WORDS and words.shared(claim.text, new.text)
    if differs and not has_other_figure and (is_edited or is_turned_round):
        return _Answer.YES

    values = [*_stretches(claim.text, [token for token in absent if token.kind in EXACT]), *stretches]
    frames = [f"{claim.text[:start]}{BLANK}{claim.text[end:]}" for start, end in values]
    frames = [frame for frame in dict.fromkeys(frames) if len(words.content(frame)) > 1][:VALUES_TRIED]
    readings = judge.read([pair(ranked.premise(premises.SHORT_CHARS), frame) for frame in frames])
    answers = max((reading.follows for reading in readings), default=0.0)
    if differs and answers >= ANSWERS:
        return _Answer.YES
    is_one_fact = len(stretches) <= 2 and "," not in claim.text
    return _Answer.MAYBE if answers >= SURELY_ANSWERS or (differs and is_one_fact) else _Answer.NO


def _stretches(text: str, tokens: list[Token]) -> list[tuple[int, int]]:
    """Where the tokens stand in runs that may be one value, such as "Mondays at nine"."""
    runs: list[list[Token]] = []
    for token in tokens:
        between = text[runs[-1][-1].end : token.start] if runs else ","
        if re.search(r"[,;:(—]|\band\b", between) or words.content(between) or len(runs[-1]) == VALUE_WORDS:
            runs.append([])
        runs[-1].append(token)
    return [(run[0].start, run[-1].end) for run in runs]
