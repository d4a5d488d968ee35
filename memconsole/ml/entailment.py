"""Models that say whether one sentence follows from another or contradicts it, in English and in other languages."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memconsole.ml.hub import Model, choose, load_as
from memconsole.ml.judge import LARGE_BASE, Pair
from memconsole.ml.serving import served
from memconsole.ml.turns import batches_by_length

# A model is given up after each batch, so a person waits for this many characters at most. Larger ones were no quicker.
BATCH_CHARS = 1_400
LONGEST = 512  # tokens
# Those that the multilingual model was tuned on, by its model card.
LANGUAGES = frozenset("ar bn de es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta tr uk ur vi zh".split())


class Reading(NamedTuple):
    """Probabilities for a premise and a claim. What they leave of 1 is "the premise does not say"."""

    follows: float
    contradicted: float

    @property
    def denies(self) -> bool:
        return self.contradicted >= 0.5


class _Classifier:
    """Any model that classifies pairs. DeBERTa-v3 runs through the quicker code that the judge uses."""

    def __init__(self, path: str) -> None:
        from tokenizers import Tokenizer

        config = json.loads(Path(path, "config.json").read_bytes())
        labels = {name.lower(): column for name, column in config["label2id"].items()}
        self._columns = [labels["entailment"], labels["contradiction"]]
        self._tokenizer = Tokenizer.from_file(str(Path(path, "tokenizer.json")))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        is_deberta_v3 = config["model_type"] == "deberta-v2" and config.get("share_att_key")
        self._logits = (self._deberta if is_deberta_v3 and not config.get("conv_kernel_size") else _any_other)(path)

    def __call__(self, pairs: list[Pair]) -> list[list[float]]:
        readable = [pair for pair in pairs if len(self._tokenizer.encode(*pair)) <= LONGEST]
        rows = self._logits(readable).float().softmax(1)[:, self._columns].tolist() if readable else []
        found = dict(zip(readable, rows, strict=True))
        return [found.get(pair, [0.0, 0.0]) for pair in pairs]

    def _deberta(self, path: str) -> Callable[[list[Pair]], Any]:
        from memconsole.ml.deberta import shared

        network = shared(Path(path))
        return lambda pairs: network.classify([self._tokenizer.encode(*pair).ids for pair in pairs])


def _any_other(path: str) -> Callable[[list[Pair]], Any]:
    encoder = load_as("CrossEncoder", path)
    return lambda pairs: encoder.predict(pairs, convert_to_tensor=True, show_progress_bar=False)


ENGLISH = choose("judge", LARGE_BASE, _Classifier)
MULTILINGUAL = choose("multilingual", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", _Classifier)


def model(foreign: bool) -> Model:
    return MULTILINGUAL if foreign else ENGLISH


def read(pairs: Sequence[Pair], foreign: bool = False) -> list[Reading]:
    """Returns a reading of each (premise, claim). A pair too long to read to its end gets two zeros."""
    return [Reading(*row) for row in _read(list(pairs), foreign)] if pairs else []


@served
def _read(pairs: list[Pair], foreign: bool) -> list[list[float]]:
    rows: dict[int, list[float]] = {}
    for batch in batches_by_length([len(premise) + len(claim) for premise, claim in pairs], BATCH_CHARS):
        with model(foreign).use() as classifier:
            rows.update(zip(batch, classifier([tuple(pairs[position]) for position in batch]), strict=True))
    return [rows[position] for position in range(len(pairs))]
