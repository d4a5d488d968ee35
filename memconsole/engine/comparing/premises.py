"""For a claim, the sentences of the other side, ranked by how like it they are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from memconsole.core.thresholds import HEADING_SHARE, TELLING
from memconsole.core.vectors import Vector
from memconsole.text.split import Claim
from memconsole.text.words import content, overlap, shared

RUNNERS_UP = 2
# Of many sentences, only this many with the most words in common are embedded and weighed.
CONSIDERED = 60


@dataclass(frozen=True)
class PlacedSentence:
    claim: Claim
    text_position: int
    position: int  # among the sentences of all the texts


@dataclass(frozen=True)
class Ranked:
    """A claim's candidate sentences, the closest first."""

    sentences: list[PlacedSentence]
    likeness: dict[PlacedSentence, float]  # the mean of the cosine and the share of the claim's words
    needed: list[PlacedSentence]  # the closest, and each that has a word of the claim that those before it lack
    telling: list[PlacedSentence]  # those of them that bring a good part of it

    @property
    def further(self) -> list[PlacedSentence]:
        """Those that may help to bear it out, the most useful first. The closest one's neighbours give it context."""
        closest = self.sentences[0]
        beside = [
            one
            for one in self.sentences
            if one.text_position == closest.text_position and abs(one.position - closest.position) == 1
        ]
        return list(dict.fromkeys([*self.needed[:2], *self.sentences[1 : 1 + RUNNERS_UP], *self.needed[2:], *beside]))


def rank(
    cases: Sequence[tuple[Claim, Sequence[Sequence[Claim]]]], embed: Callable[[Sequence[str]], list[Vector]]
) -> list[Ranked]:
    """Ranks, for each claim, the sentences of its texts by how like it they are."""
    pools = [_candidates(claim, texts) for claim, texts in cases]
    wanted = [claim.text for claim, _ in cases] + [sentence.claim.text for pool in pools for sentence in pool]
    wanted = list(dict.fromkeys(wanted))
    vectors = dict(zip(wanted, embed(wanted) if wanted else [], strict=True))
    return [_ranked(claim, pool, vectors) for (claim, _), pool in zip(cases, pools, strict=True)]


def _candidates(claim: Claim, texts: Sequence[Sequence[Claim]]) -> list[PlacedSentence]:
    owned = [(other, text_position) for text_position, claims in enumerate(texts) for other in claims]
    sentences = [
        PlacedSentence(other, text_position, position) for position, (other, text_position) in enumerate(owned)
    ]
    if len(sentences) <= CONSIDERED:
        return sentences
    return nlargest(CONSIDERED, sentences, key=lambda sentence: overlap(claim.text, sentence.claim.text))


def _ranked(claim: Claim, sentences: list[PlacedSentence], vectors: Mapping[str, Vector]) -> Ranked:
    likeness = {}
    for sentence in sentences:
        cosine = float(vectors[claim.text] @ vectors[sentence.claim.text])
        own, with_heading = (overlap(text, str(sentence.claim)) for text in (claim.text, claim.stated))
        likeness[sentence] = (cosine + (1 - HEADING_SHARE) * own + HEADING_SHARE * with_heading) / 2
    ordered = sorted(sentences, key=lambda sentence: -likeness[sentence])
    has = {sentence: shared(claim.text, str(sentence.claim)) for sentence in ordered}
    needed, telling, covered = ordered[:1], ordered[:1], set(has[ordered[0]])
    while True:
        best = max(ordered, key=lambda sentence: len(has[sentence] - covered))
        if has[best] <= covered:
            return Ranked(ordered, likeness, needed, telling)
        needed.append(best)
        if len(has[best] - covered) >= TELLING * len(content(claim.text)):
            telling.append(best)
        covered |= has[best]
