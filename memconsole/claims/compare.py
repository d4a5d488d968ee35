"""The one comparator: does a claim follow from some texts?

Probe grading, coverage, grounding and duplicate detection all ask it. The same sentence needs no model. Any other
must pass the guards on wording, and then the judge.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from heapq import nlargest

from memconsole.claims.guards import Difference, content, difference, names_others, wording
from memconsole.claims.split import Claim, split
from memconsole.claims.tokens import Kind, is_english, tokenize

Judge = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
Text = str | tuple[Claim, ...]  # a memory, or those of its claims that may serve as support

ENTAILED = 0.8
# The judge is confidently wrong about unrelated sentences, so they must share this much of the claim's content.
MIN_OVERLAP = 0.3
# It is worst with long premises. A much longer sentence must share more, and several sentences together most.
LONGER = 1.5
MIN_OVERLAP_IF_LONGER = 0.6
MIN_OVERLAP_IF_JOINED = 0.75
# With less than this left, a claim is lost rather than weakened or changed.
RECOGNISABLE = 0.4
# The judge sees the closest few sentences, and then a few together, for a claim that was split among them.
SINGLE_PREMISES = 3
JOINED_PREMISES = 4
# Of many sentences, only this many with the most words in common are weighed.
CONSIDERED = 60
# The judge reads 512 tokens, and would not see the end of a longer pair.
JUDGED_CHARS = 1_500


class Verdict(StrEnum):
    KEPT = "kept"
    WEAKENED = "weakened"
    CHANGED = "changed"
    LOST = "lost"


@dataclass(frozen=True)
class Support:
    claim: Claim
    verdict: Verdict
    sentence: str = ""  # what supports the claim, or else comes closest
    where: tuple[int, ...] = ()  # the positions of the texts that the sentence is from
    missing: tuple[str, ...] = ()
    overlap: float = 0.0

    @property
    def kept(self) -> bool:
        return self.verdict == Verdict.KEPT


@dataclass(frozen=True)
class _Premise:
    claim: Claim
    where: tuple[int, ...]
    difference: Difference
    is_joined: bool


def compare(cases: Sequence[tuple[Claim, Sequence[Text]]], judge: Judge) -> list[Support]:
    """How well each claim is supported by its texts. The judge is called once, for all that need it."""
    verbatim = [_verbatim(claim, texts) for claim, texts in cases]
    premises = [[] if found else _premises(*case) for found, case in zip(verbatim, cases, strict=True)]
    pairs = list(
        dict.fromkeys(
            _pair(claim, premise.claim)
            for (claim, _), candidates in zip(cases, premises, strict=True)
            for premise in candidates
            if _worth_judging(claim, premise)
        )
    )
    entailed = {pair for pair, score in zip(pairs, judge(pairs) if pairs else [], strict=True) if score >= ENTAILED}
    return [
        found or _decide(claim, candidates, entailed)
        for found, (claim, _), candidates in zip(verbatim, cases, premises, strict=True)
    ]


def equivalent(pairs: Sequence[tuple[str, str]], judge: Judge) -> list[bool]:
    """Whether each text of a pair says all that the other does."""
    alive = list(range(len(pairs)))
    # A judge that agrees to everything leaves only the guards, which spares the real one most pairs.
    for asked, side in ((_credulous, 0), (_credulous, 1), (judge, 0), (judge, 1)):
        owners = [(index, claim) for index in alive for claim in split(pairs[index][side])]
        found = compare([(claim, [pairs[index][1 - side]]) for index, claim in owners], asked)
        failed = {index for (index, _), support in zip(owners, found, strict=True) if not support.kept}
        alive = [index for index in alive if index not in failed]
    same = set(alive)
    return [index in same for index in range(len(pairs))]


def _credulous(pairs: Sequence[tuple[str, str]]) -> list[float]:
    return [1.0] * len(pairs)


def _claims(text: Text) -> tuple[Claim, ...]:
    return split(text) if isinstance(text, str) else text


def _spelling(claim: Claim) -> str:
    if claim.is_code:
        return claim.text
    text = claim.text.replace("`", "").replace("’", "'").rstrip(".:。! ")
    return text[:1].lower() + text[1:]


@lru_cache(maxsize=20_000)
def _by_spelling(text: Text) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for claim in _claims(text):
        claims[_spelling(claim)].append(claim)
    return dict(claims)


def _verbatim(claim: Claim, texts: Sequence[Text]) -> Support | None:
    for position, text in enumerate(texts):
        for other in _by_spelling(text).get(_spelling(claim), []):
            if _within(claim, other):
                return Support(claim, Verdict.KEPT, other.text, (position,), overlap=1.0)
    return None


def _within(claim: Claim, other: Claim) -> bool:
    return claim.context == other.context or all(map(wording(str(other)).has, content(claim.context)))


def _premises(claim: Claim, texts: Sequence[Text]) -> list[_Premise]:
    wanted = content(claim.text)
    sentences = [(other, position) for position, text in enumerate(texts) for other in _claims(text)]
    keys = wording(claim.text).keys
    if len(sentences) > CONSIDERED:
        sentences = nlargest(CONSIDERED, sentences, key=lambda pair: len(keys & wording(pair[0].text).keys))
    covers = [wording(other.text).shared(wanted) for other, _ in sentences]
    closest = sorted(
        (index for index, covered in enumerate(covers) if covered),
        key=lambda index: (not _within(claim, sentences[index][0]), -len(covers[index])),
    )
    chosen = [(sentences[index][0], (sentences[index][1],)) for index in closest[:SINGLE_PREMISES]]

    # Sentences of different texts are read together only if none is about something else. The judge would take
    # "Ana is the contact at Birch" and "Bo signs at Cedar" to say that Ana signs at Birch.
    one_text = [index for index in closest if sentences[index][1] == sentences[closest[0]][1]]
    on_topic = [index for index in closest if not names_others(sentences[index][0], claim)]
    groups = dict.fromkeys(_covering(pool, covers) for pool in (one_text, on_topic))
    joined = [_join([sentences[index] for index in group]) for group in groups if len(group) > 1]
    return [
        _Premise(other, where, difference(claim, other), is_joined)
        for group, is_joined in ((chosen, False), (joined, True))
        for other, where in group
    ]


def _covering(pool: list[int], covers: list[set[str]]) -> tuple[int, ...]:
    """The few sentences of the pool that together have most of the claim's words."""
    together, covered = pool[:1], set(covers[pool[0]] if pool else ())
    while together and len(together) < JOINED_PREMISES:
        best = max(pool, key=lambda index: len(covers[index] - covered))
        if covers[best] <= covered:
            break
        together.append(best)
        covered |= covers[best]
    return tuple(sorted(together))


def _join(sentences: list[tuple[Claim, int]]) -> tuple[Claim, tuple[int, ...]]:
    text = " ".join(claim.text if claim.text[-1] in ".!?:" else f"{claim.text}." for claim, _ in sentences)
    context = "; ".join(dict.fromkeys(claim.context for claim, _ in sentences if claim.context))
    is_code = any(claim.is_code for claim, _ in sentences)
    return Claim(text, context, is_code), tuple(dict.fromkeys(position for _, position in sentences))


def _pair(claim: Claim, premise: Claim) -> tuple[str, str]:
    """The guards have matched the claim's context, so the judge needs the premise's only if it supplies words."""
    needs_context = any(not wording(premise.text).has(token) for token in content(claim.text))
    text = str(premise) if needs_context and premise.context != claim.context else premise.text
    return _with_numbers_of(claim.text, text), claim.text


def _with_numbers_of(model: str, text: str) -> str:
    """Spells the text's numbers as the other does, since the judge cannot tell that 17:20 is 5:20 pm."""
    spellings = {token.key: token.text for token in tokenize(model) if token.kind == Kind.NUMBER}
    for token in reversed(tokenize(text)):
        if token.kind == Kind.NUMBER and token.key in spellings:
            text = text[: token.start] + spellings[token.key] + text[token.end :]
    return text


def _worth_judging(claim: Claim, premise: _Premise) -> bool:
    is_longer = len(content(premise.claim.text)) > LONGER * len(content(claim.text)) + 1
    needed = MIN_OVERLAP_IF_JOINED if premise.is_joined else MIN_OVERLAP_IF_LONGER if is_longer else MIN_OVERLAP
    return (
        not premise.difference.blocks
        and premise.difference.overlap >= needed
        and not (claim.is_code or premise.claim.is_code)
        and len(claim.text) + len(str(premise.claim)) <= JUDGED_CHARS
        and is_english(claim.text)
        and is_english(premise.claim.text)
    )


def _decide(claim: Claim, premises: list[_Premise], entailed: set[tuple[str, str]]) -> Support:
    for premise in premises:
        if _worth_judging(claim, premise) and _pair(claim, premise.claim) in entailed:
            return Support(claim, Verdict.KEPT, premise.claim.text, premise.where, overlap=premise.difference.overlap)
    if not premises or premises[0].difference.overlap < RECOGNISABLE:
        return Support(claim, Verdict.LOST, overlap=premises[0].difference.overlap if premises else 0.0)
    closest, found = premises[0], premises[0].difference
    verdict = Verdict.CHANGED if found.altered or not found.blocks else Verdict.WEAKENED
    return Support(claim, verdict, closest.claim.text, closest.where, found.missing, found.overlap)
