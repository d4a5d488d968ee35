"""Which pairs of claims are worth the judge's time. Similarity only nominates; it never decides."""

from collections.abc import Iterator, Sequence

from memconsole.engine.follow.compare import Judge
from memconsole.engine.relate.contradiction import Grade, conflict
from memconsole.text.split import Claim
from memconsole.text.tokens import Kind, tokenize

NOMINEES = 12  # for each claim

# Of those, the judge reads each claim beside this many of the closest sentences, if their cosine reaches the floor.
# That found 23 of the 24 updates in the tuning stories. Its twins do not count, or they would crowd out the rest.
CLOSEST, FLOOR, TWIN = 2, 0.27, 0.85
FLOOR_WITHOUT_NAMES = 0.14  # the least alike of the repeats and updates that were tried had 0.15
# Two long notes on one theme have dozens of sentences over the usual floor: 1,551 pairs in 70 of an agent's lessons,
# which is an hour of the judge's time. Between such notes, only sentences that are nearly the same are read.
LONG_NOTE_CLAIMS, FLOOR_BETWEEN_LONG_NOTES = 6, 0.7

ClaimPair = tuple[Claim, Claim]  # the older, and the newer


def closest(pairs: Sequence[ClaimPair], cosines: Sequence[float]) -> Iterator[int]:
    """The positions of those to read, among the pairs of one claim with its neighbours."""
    places = CLOSEST
    for position in sorted(range(len(pairs)), key=lambda position: -cosines[position])[:NOMINEES]:
        if cosines[position] >= FLOOR and (places > 0 or conflict(*pairs[position]) > Grade.NONE):
            yield position
        places -= cosines[position] < TWIN


def is_worth_reading(cosine: float, claims_in_each_note: tuple[int, int]) -> bool:
    return cosine >= FLOOR_BETWEEN_LONG_NOTES or min(claims_in_each_note) < LONG_NOTE_CLAIMS


def on_one_point(pairs: Sequence[ClaimPair], judge: Judge) -> list[bool]:
    """Two sentences that name the same things are alike for that alone. What they say of them must be alike too."""
    rests = [_without_shared_names(old, new) for old, new in pairs]
    texts = list(dict.fromkeys(text for rest in rests for text in rest))
    vectors = dict(zip(texts, judge.embed(texts), strict=True))
    return [not rest or float(vectors[rest[0]] @ vectors[rest[1]]) >= FLOOR_WITHOUT_NAMES for rest in rests]


def _without_shared_names(old: Claim, new: Claim) -> tuple[str, ...]:
    """Empty if they share none, or grammar sees another value in them."""
    tokens = [tokenize(claim.text) for claim in (old, new)]
    names = {token.key for side in tokens for token in side if token.kind == Kind.NAME and token.text[0].isupper()}
    shared = names.intersection(*({token.key for token in side} for side in tokens))
    rests = tuple(" ".join(token.text for token in side if token.key not in shared) for side in tokens)
    return rests if shared and all(rests) and conflict(old, new) == Grade.NONE else ()
