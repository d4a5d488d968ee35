"""The judge: which words of two texts the other does not say. docs/judge.md is its model card."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from memconsole.ml.hub import Model, choose
from memconsole.ml.serving import served
from memconsole.ml.words import WORD, Mark

Pair = tuple[str, str]
Scores = list[list[float]]  # for each word of a pair, that it is omitted and that it is changed

ADAPTER, LARGE_ADAPTER = (Path(__file__).with_name(f"{name}.safetensors") for name in ("judge", "judge_large"))
# The model is given up after each batch, so a person waits for this many tokens at most. Larger ones are no quicker.
BATCH_TOKENS = 768
LARGE_BASE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
LONGEST = 1_024  # tokens. Callers stay well below it, but for a sentence that goes on for a page.


def load(path: str, adapter: Path = ADAPTER, *, merged: bool = True) -> Any:
    from safetensors.torch import load_file

    from memconsole.ml.deberta import shared
    from memconsole.ml.marker import Marker

    base = shared(Path(path))
    tensors = load_file(adapter, str(base.device))
    if merged:
        return Marker(base, tensors).merged()
    return Marker(base, {key: one.to(base.precision) if key[0].isdigit() else one for key, one in tensors.items()})


JUDGE = choose("judge_base", "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", load)
# It reads again what the first is in doubt about. Its weights are the entailment model's, unless another is chosen.
LARGE = choose("judge_large", LARGE_BASE, partial(load, adapter=LARGE_ADAPTER, merged=False), is_optional=True)


def model(large: bool) -> Model:
    return LARGE if large else JUDGE


@cache
def version(large: bool = False, adapter: Path | None = None) -> str:
    """Names the base model and the adapter, for caching their results."""
    adapter = adapter or (LARGE_ADAPTER if large else ADAPTER)
    return f"{model(large).version}+{hashlib.sha256(adapter.read_bytes()).hexdigest()[:16]}"


def ordered(pair: Pair) -> Pair:
    """The order in which a pair is read, so that one reading serves both directions."""
    first, second = sorted(pair, key=lambda text: (-len(text), text))
    return first, second


def marks(pair: Pair, scores: Scores) -> tuple[list[Mark], list[Mark]]:
    """The words of each text of the pair, from the scores of its ordered form."""
    rows = iter(scores)
    first, second = ([Mark(*word.span(), *next(rows)) for word in WORD.finditer(text)] for text in ordered(pair))
    return (first, second) if pair == ordered(pair) else (second, first)


@served
def score(pairs: Sequence[Pair], large: bool = False) -> list[Scores]:
    """Reads ordered pairs. In one that is too long to read, each word is as likely omitted as said."""
    with model(large).use() as marker:
        encoded = [marker.encode(*pair) for pair in pairs]
    read = logits(model(large), [one for one in encoded if len(one.ids) <= LONGEST])
    scores = (rows.softmax(1)[:, 1:].double().round(decimals=3).tolist() for rows in read)
    return [next(scores) if len(one.ids) <= LONGEST else [[0.5, 0.0]] * len(one.firsts) for one in encoded]


def logits(network: Model, encoded: Sequence[Any]) -> list[Any]:
    lengths = [len(one.ids) for one in encoded]
    return network.in_batches(encoded, lengths, BATCH_TOKENS, lambda marker, batch: marker.logits(batch))
