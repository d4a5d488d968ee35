"""A space held in memory, for asking thousands of questions of a state that may not exist yet."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memconsole.core.decay import Fading
from memconsole.engine.ask.index import Index, Mask
from memconsole.engine.ask.ranking import SHORTLIST_MARGIN, Corpus, Document, Hit, Query, rank


class Searcher:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = {document.id: document for document in documents}
        self.observer: Callable[[Query, list[Document], Corpus], None] = lambda *searched: None
        self._index = Index()
        self._index.update(list(self.documents.values()))
        self._unfaded: dict[Fading, Mask] = {}
        self._aged: dict[Fading, bool] = {}

    def has_aged(self, fading: Fading) -> bool:
        """Whether decay makes any difference."""
        if fading not in self._aged:
            self._aged[fading] = any(row.life and fading.strength(row.life) < 1 for row in self.documents.values())
        return self._aged[fading]

    def corpus(self, terms: frozenset[str]) -> Corpus:
        return self._index.corpus(terms)

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        results = []
        for query, (shortlist, corpus) in zip(queries, self.shortlists(queries), strict=True):
            self.observer(query, shortlist, corpus)
            results.append(rank(query, shortlist, corpus))
        return results

    def current(self, ids: Iterable[UUID]) -> list[Document]:
        return [document for i in ids if (document := self.documents.get(i)) and document.valid_until is None]

    def named(self, query: Query) -> list[Document]:
        return [document for document in self.current(sorted(query.ids)) if query.admits(document.scope)]

    def foremost(self, query: Query, count: int) -> list[Document]:
        def standing(one: Document) -> tuple[object, ...]:
            traits = (bool(one.life.protection), one.life.priority, one.life.tier) if one.life else ()
            return traits, one.last_observed_at, one.id

        return nlargest(count, (one for one in self.current(self.documents) if query.admits(one.scope)), key=standing)

    def link(self, disputes: Iterable[tuple[UUID, UUID]], exceptions: Iterable[tuple[UUID, UUID]]) -> None:
        """Adds disputes between two memories, and exceptions to their rules."""
        found = self.documents
        for ours, theirs in (one for pair in disputes for one in (pair, pair[::-1]) if one[0] in found):
            found[ours] = replace(found[ours], rivals=(*found[ours].rivals, theirs))
        for rule, exception in (pair for pair in exceptions if pair[0] in found):
            if exception not in found[rule].exceptions:
                found[rule] = replace(found[rule], exceptions=(*found[rule].exceptions, exception))

    def shortlists(self, queries: Sequence[Query]) -> Iterator[tuple[list[Document], Corpus]]:
        if not self.documents:
            yield from (([], self.corpus(query.terms)) for query in queries)
            return
        step = max(1, 2**22 // len(self.documents))  # 16 MB of similarities at a time
        for start in range(0, len(queries), step):
            batch = queries[start : start + step]
            for query, similarity in zip(batch, self._index.similarities([q.vector for q in batch]), strict=True):
                corpus = self.corpus(query.terms)
                best = self._index.best(query, similarity, corpus, self._visible(query), query.k + SHORTLIST_MARGIN)
                yield [self.documents[memory_id] for memory_id in best], corpus

    def _visible(self, query: Query) -> Mask:
        visible = self._index.current
        if query.as_of:
            moment = query.as_of.timestamp()
            visible = (self._windows[:, 0] <= moment) & (moment < self._windows[:, 1])
        if not query.fading or query.include_faded:
            return visible
        if query.fading not in self._unfaded:
            self._unfaded[query.fading] = np.array([not query.hides(row) for row in self.documents.values()])
        return visible & self._unfaded[query.fading]

    @cached_property
    def _windows(self) -> NDArray[np.float64]:
        """When each was true: from, and until."""
        return np.array(
            [
                (row.observed_at.timestamp(), row.valid_until.timestamp() if row.valid_until else math.inf)
                for row in self.documents.values()
            ]
        )
