"""Models that read two texts together: the judge of entailment, and the reranker."""

from collections.abc import Sequence
from typing import Any

from memconsole.ml.hub import Model


def _load(path: str) -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(path)


JUDGE = Model("cross-encoder/nli-deberta-v3-base", _load)
RERANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2", _load)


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
        return [float(score) for score in scores[:, model.config.label2id[label]]]


def relevance(query: str, texts: Sequence[str]) -> list[float]:
    if not texts:
        return []
    with RERANKER.use() as model:
        return [float(score) for score in model.predict([(query, text) for text in texts], show_progress_bar=False)]
