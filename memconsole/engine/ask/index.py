"""A space's vectors and terms in arrays, which pick the shortlist for the ranking. It holds no text."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memconsole.core.notes import ScopeKey
from memconsole.core.vectors import Vector
from memconsole.engine.ask.ranking import Corpus, Document, Query, relevance, with_best_sentence

Mask = NDArray[np.bool_]
_ROW = np.dtype([("length", "f4"), ("said_at", "f8"), ("scope", "i4"), ("current", "?")], align=True)
_KEPT_MASKS = 64
_SHARED_OUT_FROM = 10_000  # rows. Fewer are read in about the time that it takes to start a thread.


class Index:
    """Rows are only appended. One whose memory leaves is marked, and stays."""

    def __init__(self) -> None:
        self.ids: list[UUID] = []
        self._row_of: dict[UUID, int] = {}
        self._vectors, self._rows = np.zeros((0, 0), np.float32), np.zeros(0, _ROW)
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._sentences: dict[int, Vector] = {}  # of the long memories, by row
        self._scopes: dict[ScopeKey, int] = {}
        self._admitted: dict[tuple[ScopeKey, bool, bool], Mask] = {}
        self._size, self._mean_length = 0, 0.0

    def __contains__(self, memory_id: UUID) -> bool:
        return memory_id in self._row_of

    @property
    def current(self) -> Mask:
        return self._rows["current"][: len(self.ids)]

    def update(self, documents: Sequence[Document], gone: Sequence[UUID] = ()) -> None:
        if documents and (needed := len(self.ids) + len(documents)) > len(self._rows):
            room = max(needed, len(self._rows) * 5 // 4)
            vectors, rows = np.zeros((room, len(documents[0].vector)), np.float32), np.zeros(room, _ROW)
            if self.ids:
                vectors[: len(self._rows)], rows[: len(self._rows)] = self._vectors, self._rows
            self._vectors, self._rows = vectors, rows
        for document in documents:
            if (row := self._row_of.setdefault(document.id, len(self.ids))) == len(self.ids):
                self.ids.append(document.id)
                self._vectors[row] = document.vector
                if document.sentences is not None:
                    self._sentences[row] = document.sentences
                for term in document.terms:
                    self._postings[term].append(row)
            scope = self._scopes.setdefault(document.scope, len(self._scopes))
            said_at, is_current = document.last_observed_at.timestamp(), document.valid_until is None
            self._rows[row] = (len(document.terms), said_at, scope, is_current)
        self._rows["current"][[self._row_of[memory_id] for memory_id in gone if memory_id in self]] = False
        self._size, self._admitted = int(self.current.sum()), {}
        self._mean_length = int(self._rows["length"][self._rows["current"]].sum(dtype=np.float64)) / max(self._size, 1)

    def similarities(self, vectors: Sequence[Vector]) -> NDArray[np.float32]:
        asked, held = np.array(vectors, dtype=np.float32), self._vectors[: len(self.ids)]
        # A matrix product wakes BLAS's threads, which then spin through the next embedding.
        found = _dot_each(held, asked[0])[np.newaxis] if len(asked) == 1 else asked @ held.T
        for row, sentences in self._sentences.items():
            found[:, row] = with_best_sentence(found[:, row], asked, sentences)
        return found

    def corpus(self, terms: frozenset[str]) -> Corpus:
        known = (term for term in terms if term in self._postings)
        counts = {term: int(np.count_nonzero(self.current[self._holding(term)])) for term in known}
        return Corpus.of(self._size, self._mean_length, counts)

    def best(self, query: Query, similarity: Vector, corpus: Corpus, visible: Mask, count: int) -> list[UUID]:
        """Best first, and of equals the newest."""
        rows, matched = self._rows[: len(self.ids)], np.zeros(len(self.ids), np.float32)
        for term, weight in corpus.weights(query.terms).items():
            if term in self._postings:
                matched[self._holding(term)] += weight
        start, end = (moment.timestamp() for moment in query.period.told) if query.period else (0, 0)
        is_then = (rows["said_at"] >= start) & (rows["said_at"] < end) if query.period else 0
        scores: Any = sum(relevance(query, similarity, matched, rows["length"], corpus.mean_length, is_then).values())
        found = np.flatnonzero(visible & self._in_scope(query))
        if len(found) > count:
            found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
        return [self.ids[row] for row in found[np.lexsort((-rows["said_at"][found], -scores[found]))[:count]]]

    def _holding(self, term: str) -> NDArray[np.intc]:
        return np.array(self._postings[term], dtype=np.intc)

    def _in_scope(self, query: Query) -> Mask:
        if (wanted := (query.scope, query.exact_scope, query.include_wider)) not in self._admitted:
            if len(self._admitted) > _KEPT_MASKS:
                self._admitted.clear()
            by_scope = np.array([query.admits(scope) for scope in self._scopes], dtype=bool)
            self._admitted[wanted] = by_scope[self._rows["scope"][: len(self.ids)]]
        return self._admitted[wanted]


def _dot_each(rows: Vector, vector: Vector) -> Vector:
    """Many rows are read in two halves at once, since one core cannot use all the memory's bandwidth."""
    if len(rows) < _SHARED_OUT_FROM:
        return np.asarray(np.vecdot(rows, vector))
    first, second = np.array_split(rows, 2)
    with ThreadPoolExecutor(1) as helper:
        of_second = helper.submit(np.vecdot, second, vector)
        return np.concatenate([np.vecdot(first, vector), of_second.result()])
