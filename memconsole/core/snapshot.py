"""A space held in memory, for asking thousands of questions of a state that may not exist yet."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np

from memconsole.core.decay import Fading
from memconsole.core.index import Index, Mask
from memconsole.core.ranking import SHORTLIST_MARGIN, Document, Hit, Query, rank


class Snapshot:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = {document.id: document for document in documents}
        self._index = Index()
        self._index.update(list(self.documents.values()))
        self._masks: dict[tuple[datetime | None, Fading | None], Mask] = {}

    def has_aged(self, fading: Fading) -> bool:
        """Whether decay makes any difference."""
        return any(row.life and fading.strength(row.life) < 1 for row in self.documents.values())

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if not self.documents:
            return [[] for _ in queries]
        results = []
        step = max(1, 2**22 // len(self.documents))  # 16 MB of similarities at a time
        for start in range(0, len(queries), step):
            batch = queries[start : start + step]
            for query, similarity in zip(batch, self._index.similarities([q.vector for q in batch]), strict=True):
                corpus = self._index.corpus(query.terms)
                best = self._index.best(query, similarity, corpus, self._visible(query), query.k + SHORTLIST_MARGIN)
                results.append(rank(query, map(self.documents.__getitem__, best), corpus))
        return results

    def _visible(self, query: Query) -> Mask:
        if (key := (query.as_of, None if query.include_faded else query.fading)) not in self._masks:
            rows = self.documents.values()
            self._masks[key] = np.array([row.true_at(query.as_of) and not query.hides(row) for row in rows])
        return self._masks[key]
