"""The classifier: how two sentences relate, and what kind of sentence one is. docs/classifier.md is its model card.

It is the judge's network, with an adapter for pairs and one for a text beside "". A head is read at the first token.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from memconsole.ml import judge
from memconsole.ml.hub import Model
from memconsole.ml.judge import JUDGE, Pair
from memconsole.ml.serving import served

PAIRS, SENTENCES = (Path(__file__).with_name(f"{name}.safetensors") for name in ("pairs", "sentences"))
READ_CHARS = 600  # of each text. It was trained on sentences of up to half as many.


class Relating(NamedTuple):
    """How likely it is that the newer of two sentences…"""

    neither: float = 1.0
    same: float = 0.0
    more: float = 0.0  # says all that the older does, and more
    less: float = 0.0
    replaces: float = 0.0  # gives an answer that cannot hold beside the older's
    announces: float = 0.0  # tells of a change that ends the older
    beside: float = 0.0  # gives a further answer, where several can hold
    excepts: float = 0.0  # is an exception to the older
    rules: float = 0.0  # is the rule to which the older is an exception

    @property
    def conflict(self) -> float:
        return self.replaces + self.announces


class Act(StrEnum):
    """What a sentence does in a conversation."""

    STATEMENT = "statement"
    FILLER = "filler"
    FORGET = "forget"
    SECRET = "secret"  # it tells a password or a code
    PLAY = "play"
    PLAY_OVER = "play over"
    HANDOVER = "handover"  # it introduces somebody else's text
    OVERVIEW = "overview"  # it asks for all that is known of the speaker


PROTECTIONS = ("none", "project", "preference", "identity", "boundary", "safety", "remember")
KINDS = ("rule", "exception", "decision", "fact", "transient")
HEADS = {PAIRS: (Relating._fields,), SENTENCES: (PROTECTIONS, KINDS, tuple(Act))}
MODELS = {one: Model(JUDGE.name, partial(judge.load, adapter=one, merged=one == PAIRS)) for one in HEADS}


def version(pair: Pair) -> str:
    return judge.version(adapter=adapter_for(pair))


def adapter_for(pair: Pair) -> Path:
    return PAIRS if pair[1] else SENTENCES


def encoded(marker: Any, pair: Pair) -> Any:
    found = marker.encode(*(text[:READ_CHARS] for text in pair))
    return replace(found, firsts=[0] if pair[1] else [0, *found.firsts])


def parted(logits: Any, adapter: Path) -> tuple[Sequence[Any], Any]:
    """The logits of each head, and from a further column for each word that it is a secret."""
    sizes = list(map(len, HEADS[adapter]))
    return logits[0, : sum(sizes)].split(sizes), logits[1:, -1]


@served
def score(pairs: Sequence[Pair]) -> list[list[list[float]]]:
    """For each pair, the probabilities of each of its heads, and then those of the words."""
    scores = {}
    for adapter in dict.fromkeys(map(adapter_for, pairs)):
        with MODELS[adapter].use() as model:
            inputs = {at: encoded(model, pair) for at, pair in enumerate(pairs) if adapter_for(pair) == adapter}
        for position, logits in zip(inputs, judge.logits(MODELS[adapter], list(inputs.values())), strict=True):
            heads, words = parted(logits, adapter)
            rows = [*(head.softmax(0) for head in heads), words.sigmoid()]
            scores[position] = [row.double().round(decimals=4).tolist() for row in rows]
    return [scores[position] for position in range(len(pairs))]
