"""The classifier: how two sentences relate, and what kind of note one is. docs/classifier.md is its model card.

It is the judge's network with another adapter, read at its first token.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from memconsole.ml import judge
from memconsole.ml.hub import Model
from memconsole.ml.judge import BATCH_TOKENS, JUDGE, Pair
from memconsole.ml.serving import served
from memconsole.ml.turns import batches_by_length

ADAPTER = Path(__file__).with_name("classifier.safetensors")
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


PROTECTIONS = ("none", "project", "preference", "identity", "boundary", "safety", "remember")
KINDS = ("rule", "exception", "decision", "fact", "transient")
HEADS = (Relating._fields, PROTECTIONS, KINDS)  # the first is for a pair, and the others for a text beside ""

CLASSIFIER = Model(JUDGE.name, partial(judge.load, adapter=ADAPTER))


def version() -> str:
    return judge.version(ADAPTER)


def encoded(marker: Any, pair: Pair) -> Any:
    return replace(marker.encode(*(text[:READ_CHARS] for text in pair)), firsts=[0])


def score(pairs: Sequence[Pair]) -> list[list[list[float]]]:
    """For each pair, the probabilities of each head."""
    return _classify(list(pairs)) if pairs else []


@served
def _classify(pairs: list[Pair]) -> list[list[list[float]]]:
    with CLASSIFIER.use() as model:
        inputs = [encoded(model, pair) for pair in pairs]
    scores = {}
    for batch in batches_by_length([len(one.ids) for one in inputs], BATCH_TOKENS):
        with CLASSIFIER.use() as model:
            for position, (logits,) in zip(batch, model.logits([inputs[one] for one in batch]), strict=True):
                heads = logits.split(list(map(len, HEADS)))
                scores[position] = [head.softmax(0).double().round(decimals=4).tolist() for head in heads]
    return [scores[position] for position in range(len(pairs))]
