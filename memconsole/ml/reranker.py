"""The model that reads a query and a text together, to order a recall's best results."""

from collections.abc import Sequence
from functools import partial

from memconsole.ml.hub import choose, load_as
from memconsole.ml.judge import Pair
from memconsole.ml.serving import served

RERANKER = choose("reranker", "cross-encoder/ms-marco-MiniLM-L6-v2", partial(load_as, "CrossEncoder"))


@served
def rerank(pairs: Sequence[Pair]) -> list[float]:
    """Returns the reranker's logit for each (query, text)."""
    with RERANKER.use() as model:
        import torch

        scores = model.predict(list(map(tuple, pairs)), activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return [float(score) for score in scores]
