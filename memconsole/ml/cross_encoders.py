"""Models that read two texts together: the judge of entailment, and the reranker."""

import os
from collections.abc import Sequence
from typing import Any

from memconsole.ml import kernels
from memconsole.ml.hub import Model


def _load(path: str) -> Any:
    from sentence_transformers import CrossEncoder

    return kernels.with_onednn(CrossEncoder(path))


JUDGE = Model(os.environ.get("MEMCONSOLE_JUDGE") or "cross-encoder/nli-deberta-v3-base", _load)
RERANKER = Model(os.environ.get("MEMCONSOLE_RERANKER") or "cross-encoder/ms-marco-MiniLM-L6-v2", _load)


def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each (premise, claim), the probability that the claim follows."""
    return _probability("entailment", pairs)


def contradiction(pairs: Sequence[tuple[str, str]]) -> list[float]:
    return _probability("contradiction", pairs)


def _probability(label: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    if not pairs:
        return []
    with JUDGE.use() as model:
        scores = model.predict(list(pairs), batch_size=16, apply_softmax=True, show_progress_bar=False)
        return [
            float(score) for score in scores[:, {name.lower(): n for name, n in model.config.label2id.items()}[label]]
        ]


def rerank(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each (query, text), a logit."""
    if not pairs:
        return []
    with RERANKER.use() as model:
        import torch

        scores = model.predict(list(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return [float(score) for score in scores]
