"""What the judge reads for a claim: the related sentences of the other side, together and under their headings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from memconsole.claims.split import Claim
from memconsole.claims.words import overlap, shared
from memconsole.core.ranking import Vector

# The judge's time grows with the premise, so it first reads a short one. Most claims are settled there.
# With its claim, the long one stays within the 512 tokens that the judge can read.
SHORT_CHARS, LONG_CHARS = 450, 1_200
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

    def premise(self, chars: int) -> str:
        chosen: list[PlacedSentence] = []
        for sentence in dict.fromkeys([*self.needed, *self.sentences]):
            length = sum(len(one.claim.text) for one in (*chosen, sentence))
            if not chosen or length <= (LONG_CHARS if sentence in self.needed else chars):
                chosen.append(sentence)
        return _read_together(sorted(chosen, key=lambda sentence: sentence.position))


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
        likeness[sentence] = (cosine + overlap(claim.stated, str(sentence.claim))) / 2
    ordered = sorted(sentences, key=lambda sentence: -likeness[sentence])
    has = {sentence: shared(claim.stated, str(sentence.claim)) for sentence in ordered}
    needed, covered = ordered[:1], set(has[ordered[0]])
    while True:
        best = max(ordered, key=lambda sentence: len(has[sentence] - covered))
        if has[best] <= covered:
            return Ranked(ordered, likeness, needed)
        needed.append(best)
        covered |= has[best]


def _read_together(sentences: list[PlacedSentence]) -> str:
    """Joins the sentences as prose.

    A heading, a lead-in or a pronoun's subject is given unless the sentence before has just given it.
    """
    parts, previous = [], None
    for sentence in sentences:
        claim, given = sentence.claim, ""
        if previous and previous.text_position == sentence.text_position:
            given = str(previous.claim)
        labels = [label for label in claim.labels if label not in given]
        text = " ".join(claim.text.split())
        stop = "" if text[-1:] in ".!?:" else "."
        parts.append("".join(f"{label}: " for label in labels) + text + stop)
        previous = sentence
    return " ".join(parts)
