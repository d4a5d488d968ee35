"""Models that say whether one sentence follows from another or contradicts it, in English and in other languages."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memconsole.core.thresholds import DENIES
from memconsole.ml.hub import Model, choose, load_as
from memconsole.ml.judge import LARGE_BASE, Pair
from memconsole.ml.serving import served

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
        return self.contradicted >= DENIES


class _Classifier:
    """Any model that classifies pairs. DeBERTa-v3 runs through the quicker code that the judge uses."""

    def __init__(self, path: str) -> None:
        from memconsole.ml import deberta

        config = json.loads(Path(path, "config.json").read_bytes())
        labels = {name.lower(): column for name, column in config["label2id"].items()}
        self._columns = [labels["entailment"], labels["contradiction"]]
        self._tokenizer = deberta.tokenizer(Path(path))
        if config["model_type"] == "deberta-v2" and config.get("share_att_key") and not config.get("conv_kernel_size"):
            network = deberta.shared(Path(path))
            self._logits = lambda pairs: network.classify([self._tokenizer.encode(*pair).ids for pair in pairs])
        else:
            encoder = load_as("CrossEncoder", path)
            self._logits = lambda pairs: encoder.predict(pairs, convert_to_tensor=True, show_progress_bar=False)

    def read(self, pairs: list[Pair]) -> list[list[float]]:
        readable = [pair for pair in pairs if len(self._tokenizer.encode(*pair)) <= LONGEST]
        rows = self._logits(readable).float().softmax(1)[:, self._columns].tolist() if readable else []
        found = dict(zip(readable, rows, strict=True))
        return [found.get(pair, [0.0, 0.0]) for pair in pairs]


ENGLISH = choose("judge", LARGE_BASE, _Classifier)
MULTILINGUAL = choose(
    "multilingual", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", _Classifier, is_optional=True
)


def model(foreign: bool) -> Model:
    return MULTILINGUAL if foreign else ENGLISH


def read(pairs: Sequence[Pair], foreign: bool = False) -> list[Reading]:
    """Returns a reading of each (premise, claim). A pair too long to read to its end gets two zeros."""
    return [Reading(*row) for row in _read(pairs, foreign)]


@served
def _read(pairs: Sequence[Pair], foreign: bool) -> list[list[float]]:
    lengths = [len(premise) + len(claim) for premise, claim in pairs]
    return model(foreign).in_batches(list(map(tuple, pairs)), lengths, BATCH_CHARS, _Classifier.read)
