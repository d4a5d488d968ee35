"""What became of a claim that was not kept: which sentence is its heir, and whether that says less or something else.

In a whole file some sentence always has a few of the claim's words, so words count by how rare they are.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from memconsole.checking import edits
from memconsole.checking.nearby import SAME_PLACE_BONUS, record_id, same_place
from memconsole.checking.statements import Statement
from memconsole.claims import lexicon
from memconsole.claims.compare import Verdict
from memconsole.claims.guards import difference
from memconsole.claims.keywords import keywords
from memconsole.claims.split import Claim
from memconsole.claims.tokens import stem

# An heir has so many of the claim's words, which make up such a share of it. The more words, the less it is chance.
LIKENESS = ((3, 0.55), (5, 0.4), (8, 0.3))
# In the claim's own place, less will do.
LIKENESS_IN_PLACE = ((2, 0.45),)
# A sentence that has this share of one of the claim's clauses, or little but the claim's words, is a part of it.
PART_WORDS, PART_SHARE = 3, 0.8
# With a phrase in common, such as "run `make site`", this share will do.
PHRASE_SHARE = 0.25
# A claim may have been split. A neighbour of its heir counts if it has this many more of the claim's words.
NEIGHBOUR_WORDS = 2
NEIGHBOURS = 2
# A claim whose words are in this many new sentences together has likely been restated, and matters less.
RESTATING = 3
BACK_WEIGHT = 0.5

SAME_WORDS = "No word was dropped, but it may say something else."

# "Need" and "require" say nothing of what a sentence is about.
_QUALIFYING = frozenset(stem(word) for words in lexicon.QUALIFIERS.values() for word in words)
_WORD = re.compile(r"`[^`]+`|[^\s`]+")
_CLAUSE_END = re.compile(r"[;:,] | [—–-] | ?[()] ?")

Rarity = Callable[[str], float]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    heirs: tuple[Statement, ...] = ()  # what supports the claim, or is left of it
    dropped: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()
    why: str = ""
    left: float = 0.0  # the share of the claim that the closest sentences have
    near: tuple[Statement, ...] = ()  # the closest new sentences


@lru_cache(maxsize=50_000)
def _words(text: str) -> tuple[frozenset[str], ...]:
    """Each word as its search terms. A name such as orders-api-v2 is one word, however many terms it has."""
    return tuple(terms for word in _WORD.findall(text) if (terms := keywords(word) - _QUALIFYING))


def likeness(text: str, other: str, rarity: Rarity) -> tuple[int, float]:
    """How many of the text's words the other has, and their share by rarity. Code counts by its parts."""
    theirs, count, shared, total = frozenset[str]().union(*_words(other)), 0, 0.0, 0.0
    for terms in dict.fromkeys(_words(text)):
        weights = {term: rarity(term) for term in terms}
        part = math.fsum(weights[term] for term in terms & theirs) / math.fsum(weights.values())
        count, shared, total = (
            count + (part > 0.5),
            shared + part * max(weights.values()),
            total + max(weights.values()),
        )
    return count, shared / total if total else 0.0


def damage(old: Statement, fresh: Sequence[Statement], standing: Sequence[Statement], rarity: Rarity) -> Outcome:
    """`fresh` are the nearest sentences that are new, and `standing` the nearest that were there all along."""
    left = likeness(old.said, " ".join(one.said for one in fresh[:RESTATING]), rarity)[1]
    if likely := [one for one in fresh if _is_heir(one, old, rarity)]:
        heir = max(likely, key=lambda one: _fit(one, old, rarity))
        return replace(_inherited(old, heir, _with_neighbours(heir, fresh, old, rarity)), left=left, near=tuple(fresh))
    for one in fresh:  # a record that says one thing, and no longer this
        if record_id(old) and same_place(old, one) and one.note.text == one.claim.text and not one.bound:
            return Outcome(Verdict.CHANGED, (one,), why="The record with this id now says something else.")
    for one in standing:
        if remnant := _remnant(old, one, rarity):
            return remnant
    return Outcome(Verdict.LOST, left=left, near=tuple(fresh))


def settle(outcomes: dict[Statement, Outcome]) -> dict[Statement, Outcome]:
    """A sentence is the edit of one claim. Another that it merely resembles, as a list's items do, was lost."""

    def share(old: Statement, heir: Statement) -> frozenset[str]:
        return keywords(old.said) & keywords(heir.said)

    best: dict[Statement, frozenset[str]] = {}
    for old, outcome in outcomes.items():
        for heir in outcome.heirs:
            best[heir] = max(best.get(heir, frozenset()), share(old, heir), key=len)
    return {
        old: Outcome(Verdict.LOST) if found.replaced and share(old, found.heirs[0]) < best[found.heirs[0]] else found
        for old, found in outcomes.items()
    }


def _fit(one: Statement, old: Statement, rarity: Rarity) -> float:
    """A long sentence has many words of any claim, so it also counts how much of it is the claim."""
    there, back = likeness(old.said, one.said, rarity)[1], likeness(one.said, old.said, rarity)[1]
    return there + BACK_WEIGHT * back + SAME_PLACE_BONUS * same_place(old, one)


def _is_heir(one: Statement, old: Statement, rarity: Rarity) -> bool:
    count, share = likeness(old.said, one.said, rarity)
    is_near = same_place(old, one) or old.place == one.place
    if one.claim.is_code != old.claim.is_code:
        return count >= PART_WORDS and share >= PART_SHARE
    if any(count >= words and share >= least for words, least in LIKENESS + LIKENESS_IN_PLACE * is_near):
        return True
    if is_near and (edits.replaces(one.said, old.said) or edits.is_reversed(old.said, one.said)):
        return True
    if count > PART_WORDS and share >= PHRASE_SHARE and _phrases(old.said) & _phrases(one.said):
        return True
    parts = [likeness(one.said, old.said, rarity)]
    parts += (
        [likeness(clause, one.said, rarity) for clause in _CLAUSE_END.split(old.said)] if count > PART_WORDS else []
    )
    return any(words >= PART_WORDS - is_near and part >= PART_SHARE for words, part in parts)


def _phrases(text: str) -> set[tuple[frozenset[str], ...]]:
    """Each piece of code or compound name, with the word before it: what the sentence says to do with it."""
    return {pair for pair in pairwise(_words(text)) if len(pair[1]) > 1}


def _with_neighbours(heir: Statement, fresh: Sequence[Statement], old: Statement, rarity: Rarity) -> list[Statement]:
    heirs = [heir]
    for one in fresh:
        is_beside = one.passage is heir.passage or (one.heading == heir.heading and _is_heir(one, old, rarity))
        if is_beside and len(heirs) <= NEIGHBOURS:
            counts = [likeness(old.said, _together(group).text, rarity)[0] for group in (heirs, [*heirs, one])]
            heirs += [one] * (counts[1] - counts[0] >= NEIGHBOUR_WORDS)
    return sorted(heirs, key=lambda one: one.position)


def _together(heirs: Sequence[Statement]) -> Claim:
    return Claim(" ".join(one.claim.text for one in heirs), heirs[0].claim.context)


def _inherited(old: Statement, heir: Statement, heirs: list[Statement]) -> Outcome:
    dropped = edits.spelled(edits.absent(old.said, _together(heirs)))
    replaced = edits.replacements(old.said, heir.said)
    # A word that a neighbour has was not replaced. It went there.
    if replaced := [pair for pair in replaced if len(heirs) == 1 or set(pair[0].split()) & set(dropped)]:
        return Outcome(Verdict.CHANGED, (heir,), dropped, tuple(replaced))
    if old.claim.is_code:
        is_shorter = set(heir.spelling.split("\n")) < set(old.spelling.split("\n"))
        return Outcome(Verdict.WEAKENED if is_shorter and dropped else Verdict.CHANGED, (heir,), dropped)
    if edits.is_reversed(old.said, heir.said):
        return Outcome(Verdict.CHANGED, (heir,), dropped, why="One denies what the other says.")
    if not dropped:
        return Outcome(Verdict.CHANGED, tuple(heirs), why=SAME_WORDS)
    return Outcome(Verdict.WEAKENED, tuple(heirs), dropped)


def _remnant(old: Statement, one: Statement, rarity: Rarity) -> Outcome | None:
    """A sentence that was there all along is no heir, but it may still say most of the claim."""
    if old.subject and not same_place(old, one):
        where = f"under “{one.labels[-1]}”" if one.labels else "with no heading"
        return (
            Outcome(Verdict.LOST, why=f"The same words remain only {where}.") if one.spelling == old.spelling else None
        )
    count, share = likeness(old.said, one.said, rarity)
    dropped = edits.spelled(edits.absent(old.said, one.claim))
    if count < PART_WORDS or max(share, likeness(one.said, old.said, rarity)[1]) < PART_SHARE:
        return None
    is_other_fact = difference(Claim(old.said), one.claim).altered or edits.replacements(old.said, one.said)
    if is_other_fact or (not dropped and edits.absent(one.said, old.claim)):
        return None
    return Outcome(
        Verdict.WEAKENED if dropped else Verdict.CHANGED, (one,), dropped, why="" if dropped else SAME_WORDS, left=share
    )
