"""Which of many queries a change to a space can answer differently. The others need not be ranked again.

A query's results follow from its shortlist and the word statistics alone, unless it hops or follows a link.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

import numpy as np

from memconsole.engine.ask.ranking import (
    SHORTLIST_MARGIN,
    Corpus,
    Document,
    Query,
    asks_of_a_log,
    is_direct,
    relevance,
    with_best_sentence,
)
from memconsole.engine.ask.searcher import Searcher

# Shortlists are picked in float32, so a score this close to the last place may have made it.
ROUNDING = 1e-4


def cutoff(query: Query, shortlist: Sequence[Document], corpus: Corpus) -> float:
    """The relevance of the shortlist's last place. A shortlist that is not full has room for anything."""
    if len(shortlist) < query.k + SHORTLIST_MARGIN:
        return -math.inf
    last, weights = shortlist[-1], corpus.weights(query.terms)
    matched = sum(weights[term] for term in query.terms & last.terms)
    similarity, is_then = last.similarity(query.vector), query.is_then(last)
    return float(sum(relevance(query, similarity, matched, len(last.terms), corpus.mean_length, is_then).values()))


def leads_further(query: Query, shortlist: Sequence[Document]) -> bool:
    """Whether its results can hold a memory that is not on its shortlist."""
    leads_on = any(one.rivals or one.exceptions or asks_of_a_log(query, one) for one in shortlist)
    return query.is_a_hop or not query.is_one_search or leads_on


class Cutoffs:
    """Weighs one memory against many queries, which are named by their positions and must be of one space."""

    def __init__(self, queries: Sequence[Query], corpora: Sequence[Corpus], cutoffs: Sequence[float]) -> None:
        self._queries, self._cutoffs = queries, np.array(cutoffs)
        self._vectors = np.array([query.vector for query in queries])
        self._is_dated = np.array([bool(query.period) for query in queries], dtype=float)
        self.asking: dict[str, dict[int, float]] = defaultdict(dict)  # each term's weight in each query
        for n, (query, corpus) in enumerate(zip(queries, corpora, strict=True)):
            for term, weight in corpus.weights(query.terms).items():
                self.asking[term][n] = weight

    def admitting(self, document: Document, corpus: Corpus) -> list[int]:
        """The queries on whose shortlists it could be. Any date that a query names is taken to be the document's."""
        if not self._queries:
            return []
        matched = np.zeros(len(self._queries))
        for term in document.terms & self.asking.keys():
            matched[list(self.asking[term])] += list(self.asking[term].values())
        similarity = with_best_sentence(self._vectors @ document.vector, self._vectors, document.sentences)
        length = len(document.terms)
        parts = relevance(self._queries[0], similarity, matched, length, corpus.mean_length, self._is_dated)
        near = np.flatnonzero(sum(parts.values()) >= self._cutoffs - ROUNDING).tolist()
        return [n for n in near if self._queries[n].scope.admits(document.scope)]


class Reach:
    """For the gate, which has the space both before and after a change."""

    def __init__(self, searcher: Searcher, queries: Sequence[Query], *, hop: bool) -> None:
        self._searcher, self._queries = searcher, queries
        self._listing: dict[UUID, list[int]] = defaultdict(list)
        self._unbounded: set[int] = set()
        corpora, cutoffs = [], []
        for n, (query, (shortlist, corpus)) in enumerate(zip(queries, searcher.shortlists(queries), strict=True)):
            corpora.append(corpus)
            cutoffs.append(cutoff(query, shortlist, corpus))
            for document in shortlist:
                self._listing[document.id].append(n)
            if (hop and not is_direct(query, shortlist)) or leads_further(query, shortlist):
                self._unbounded.add(n)
        self._cutoffs = Cutoffs(queries, corpora, cutoffs)

    def returning(self, memory_id: UUID) -> set[int]:
        """The queries whose results may hold the memory now."""
        return self._unbounded.union(self._listing.get(memory_id, ()))

    def changed_in(self, after: Searcher) -> set[int]:
        before, asking = self._searcher.documents, self._cutoffs.asking
        old = [document for i, document in before.items() if after.documents.get(i) is not document]
        new = [document for i, document in after.documents.items() if before.get(i) is not document]
        terms = frozenset(term for document in (*old, *new) for term in document.terms if term in asking)
        was, now = self._searcher.corpus(terms), after.corpus(terms)
        if (was.size, was.mean_length) != (now.size, now.mean_length):
            return set(range(len(self._queries)))
        reweighed = (asking[term] for term in terms if was.frequency.get(term, 0) != now.frequency.get(term, 0))
        return self._unbounded.union(
            *reweighed,
            *(self._listing.get(document.id, ()) for document in old),
            *(self._cutoffs.admitting(document, now) for document in new),
        )
