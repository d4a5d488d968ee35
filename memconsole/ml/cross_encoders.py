"""Models that read two texts together: the judge of entailment, and the reranker."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from memconsole.ml import kernels
from memconsole.ml.hub import choose, device
from memconsole.ml.serving import served
from memconsole.ml.turns import batches_by_length

Pair = tuple[str, str]

# The judge is given up for each batch, so a person waits for this many tokens at most: about two seconds on two
# cores. Larger batches were no quicker.
BATCH_TOKENS = 320


class Reading(NamedTuple):
    """The judge's probabilities for a premise and a claim. What they leave of 1 is "the premise does not say"."""

    follows: float
    contradicted: float


def _load_judge(path: str) -> Any:
    from sentence_transformers import CrossEncoder

    # It warns that float16 is slow on a CPU, which `kernels` sees to.
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    model = CrossEncoder(path, device=device(), model_kwargs={"dtype": "auto"})
    return kernels.with_near_positions(kernels.with_onednn(model))


def _load_reranker(path: str) -> Any:
    from sentence_transformers import CrossEncoder

    return kernels.with_onednn(CrossEncoder(path, device=device()))


JUDGE = choose("judge", "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", _load_judge)
RERANKER = choose("reranker", "cross-encoder/ms-marco-MiniLM-L6-v2", _load_reranker)


def read(pairs: Sequence[Pair]) -> list[Reading]:
    """Returns the judge's reading of each (premise, claim).

    A pair too long for the judge to read to its end gets two zeros.
    """
    return [Reading(*row) for row in _read(list(pairs))] if pairs else []


@served
def _read(pairs: list[Pair]) -> list[list[float]]:
    with JUDGE.use() as model:
        labels = {name.lower(): column for name, column in model.config.label2id.items()}
        columns = [labels["entailment"], labels["contradiction"]]
        lengths = [len(model.tokenizer(*pair)["input_ids"]) for pair in pairs]
        longest = model.max_seq_length
    scores = np.zeros((len(pairs), 2))
    readable = [position for position, length in enumerate(lengths) if length <= longest]
    for places in batches_by_length([lengths[position] for position in readable], BATCH_TOKENS):
        batch = [readable[place] for place in places]
        with JUDGE.use() as model:
            asked = [tuple(pairs[position]) for position in batch]
            scores[batch] = model.predict(asked, apply_softmax=True, show_progress_bar=False)[:, columns]
    return list(scores.tolist())


def rerank(pairs: Sequence[Pair]) -> list[float]:
    """Returns the reranker's logit for each (query, text)."""
    return _rerank(list(pairs)) if pairs else []


@served
def _rerank(pairs: list[Pair]) -> list[float]:
    with RERANKER.use() as model:
        import torch

        scores = model.predict(list(map(tuple, pairs)), activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return [float(score) for score in scores]
