"""A space's access to the models, with results kept by content and model version."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from django.db import connection

from memconsole.core.ranking import Vector
from memconsole.core.text import digest
from memconsole.ml import cross_encoders, embedder
from memconsole.store import embedding
from memconsole.store.models import CachedJudgement, CachedReply, CachedVector, Space

# Results are saved this many at a time, so that an interrupted run keeps most of its work.
BATCH = 256

Item = TypeVar("Item")


def drop(space: Space, *, keeping: Iterable[str]) -> None:
    """Forgets every result but the vectors of these texts. A key is a hash, so nobody can tell what the rest are of."""
    CachedJudgement.objects.filter(space=space).delete()
    CachedReply.objects.filter(space=space).delete()
    version = embedder.EMBEDDER.version if embedder.EMBEDDER.is_fetched() else ""
    CachedVector.objects.filter(space=space).exclude(key__in=[digest(version, text) for text in keeping]).delete()


class Models:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.calls = 0  # texts embedded and pairs judged
        self._known: dict[str, Any] = {}

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        embedding.require_current(self.space)
        keys = [digest(embedder.EMBEDDER.version, text) for text in texts]
        found = self._cached(
            CachedVector, "vector", keys, texts, lambda new: [v.tobytes() for v in embedder.embed(new)]
        )
        return [np.frombuffer(value, dtype=np.float32) for value in found]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        keys = [digest(cross_encoders.JUDGE.version, *pair) for pair in pairs]
        return self._cached(CachedJudgement, "score", keys, pairs, cross_encoders.entailment)

    def contradiction(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        keys = [digest(cross_encoders.JUDGE.version, "contradiction", *pair) for pair in pairs]
        return self._cached(CachedJudgement, "score", keys, pairs, cross_encoders.contradiction)

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        keys = [digest(cross_encoders.RERANKER.version, *pair) for pair in pairs]
        return self._cached(CachedJudgement, "score", keys, pairs, cross_encoders.rerank)

    def _cached(
        self,
        table: Any,
        column: str,
        keys: list[str],
        items: Sequence[Item],
        compute: Callable[[list[Item]], list[Any]],
    ) -> list[Any]:
        unseen = {key: item for key, item in zip(keys, items, strict=True) if key not in self._known}
        if unseen:
            self._known.update(table.objects.filter(space=self.space, key__in=unseen).values_list("key", column))
        missing = [key for key in unseen if key not in self._known]
        for start in range(0, len(missing), BATCH):
            if connection.in_atomic_block:
                raise RuntimeError("A model was called inside a transaction, which would hold its locks for seconds.")
            batch = missing[start : start + BATCH]
            computed = dict(zip(batch, compute([unseen[key] for key in batch]), strict=True))
            # In key order, or two writers of the same rows could deadlock.
            rows = [table(space=self.space, key=key, **{column: computed[key]}) for key in sorted(computed)]
            table.objects.bulk_create(rows, ignore_conflicts=True)
            self._known.update(computed)
            self.calls += len(batch)
        return [self._known[key] for key in keys]
