"""A space's access to the models, with results kept by content and model version."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from django.db import connection

from memconsole.core.text import digest
from memconsole.core.vectors import Embedding, Vector
from memconsole.engine.ask.embeddings import embeddings
from memconsole.ml import classifier, embedder, entailment, judge, reranker
from memconsole.ml.entailment import Reading
from memconsole.ml.judge import Pair
from memconsole.ml.words import Mark
from memconsole.store import embedding
from memconsole.store.models import CachedJudgement, CachedReply, CachedVector, Ruling, Space

# Results are saved this many at a time, so that an interrupted run keeps most of its work.
BATCH = 64

Item = TypeVar("Item")


def drop(space: Space, *, keeping: Iterable[str]) -> None:
    """Forgets every result but the vectors of these texts. A key is a hash, so nobody can tell what the rest are of."""
    CachedJudgement.objects.filter(space=space).delete()
    CachedReply.objects.filter(space=space).delete()
    kept = _vector_keys(keeping) if embedder.EMBEDDER.is_fetched() else []
    CachedVector.objects.filter(space=space).exclude(key__in=kept).delete()


def _vector_keys(texts: Iterable[str]) -> list[str]:
    return [digest(embedder.EMBEDDER.version, text) for text in texts]


class Models:
    def __init__(self, space: Space, after_a_batch: Callable[[], None] = lambda: None) -> None:
        self.space, self._after_a_batch = space, after_a_batch
        self.calls = 0  # texts embedded and pairs judged
        self._known: dict[str, Any] = {}

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        embedding.require_current(self.space)
        keys = _vector_keys(texts)
        found = self._cached(["vector"], keys, texts, lambda new: [(v.tobytes(),) for v in embedder.embed(new)])
        return [np.frombuffer(value, dtype=np.float32) for (value,) in found]

    def embeddings(self, texts: Sequence[str]) -> dict[str, Embedding]:
        return embeddings(texts, self.embed)

    def forget_vectors(self, texts: Iterable[str]) -> None:
        CachedVector.objects.filter(space=self.space, key__in=_vector_keys(texts)).delete()

    def mark(self, pairs: Sequence[Pair], *, large: bool = False) -> list[tuple[list[Mark], list[Mark]]]:
        ordered = list(map(judge.ordered, pairs))
        keys = [digest(judge.version(large), *pair) for pair in ordered]
        found = self._cached(["words"], keys, ordered, lambda new: zip(judge.score(new, large)))
        return [judge.marks(pair, scores) for pair, (scores,) in zip(pairs, found, strict=True)]

    def classify(self, pairs: Sequence[Pair]) -> list[list[list[float]]]:
        keys = [digest(classifier.version(pair), *pair) for pair in pairs]
        return [heads for (heads,) in self._cached(["words"], keys, pairs, lambda new: zip(classifier.score(new)))]

    def read(self, pairs: Sequence[Pair], *, foreign: bool = False) -> list[Reading]:
        keys = [digest(entailment.model(foreign).version, "reading", *pair) for pair in pairs]
        found = self._cached(["score", "contradiction"], keys, pairs, lambda new: entailment.read(new, foreign))
        return [Reading(*row) for row in found]

    def ruling(self, question: tuple[str, ...]) -> bool | None:
        """A person's latest answer about the claim and some of these texts, where the judge was unsure."""
        key, *texts = question
        return next((ruling.holds for ruling in self._rulings.get(key, []) if set(ruling.texts) <= set(texts)), None)

    @cached_property
    def _rulings(self) -> dict[str, list[Ruling]]:
        found = defaultdict(list)
        for ruling in self.space.rulings.order_by("-pk"):
            found[ruling.key].append(ruling)
        return found

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        keys = [digest(reranker.RERANKER.version, *pair) for pair in pairs]
        return [logit for (logit,) in self._cached(["score"], keys, pairs, lambda new: zip(reranker.rerank(new)))]

    def _cached(
        self, columns: list[str], keys: list[str], items: Sequence[Item], compute: Callable[[list[Item]], Any]
    ) -> list[Any]:
        """A row of the columns' values for each item. `compute` gives the rows that are not stored yet."""
        table: Any = CachedVector if columns == ["vector"] else CachedJudgement
        unseen = {key: item for key, item in zip(keys, items, strict=True) if key not in self._known}
        if unseen:
            stored = table.objects.filter(space=self.space, key__in=unseen).values_list("key", *columns)
            self._known.update({key: values for key, *values in stored})
        missing = [key for key in unseen if key not in self._known]
        for start in range(0, len(missing), BATCH):
            if connection.in_atomic_block:
                raise RuntimeError("A model was called inside a transaction, which would hold its locks for seconds.")
            batch = missing[start : start + BATCH]
            computed = dict(zip(batch, compute([unseen[key] for key in batch]), strict=True))
            # In key order, or two writers of the same rows could deadlock.
            rows = [
                table(space=self.space, key=key, **dict(zip(columns, computed[key], strict=True)))
                for key in sorted(computed)
            ]
            table.objects.bulk_create(rows, ignore_conflicts=True)
            self._known.update(computed)
            self.calls += len(batch)
            self._after_a_batch()
        return [self._known[key] for key in keys]
