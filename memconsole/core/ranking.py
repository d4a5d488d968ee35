"""The one ranking: agents' recall and the gate's previews both end here."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memconsole.core.decay import Fading, Life
from memconsole.core.notes import ScopeKey
from memconsole.core.text import tokens_in

Vector = NDArray[np.float32]

VECTOR_WEIGHT = 0.5
KEYWORD_WEIGHT = 0.5
# BM25's length discount for a term that occurs once, as nearly all do in a note: k1 * b / (1 + k1).
LENGTH_DISCOUNT = 0.2
# Below this, a memory shares no telling word with the query and is only vaguely on its topic.
RELEVANCE_FLOOR = 0.15
# The share of its score that a memory loses as it fades. It is light, because age says little about relevance.
STRENGTH_WEIGHT = 0.1
# Rough float32 scores pick a shortlist this much longer than k; the exact scores then order it.
SHORTLIST_MARGIN = 20
# A newer fact is looked for this far below the results asked for.
RIVAL_MARGIN = 5
SCORE_DIGITS = 6


@dataclass(frozen=True, eq=False)
class Document:
    """A memory as the ranking sees it."""

    id: UUID
    text: str
    scope: ScopeKey
    terms: frozenset[str]
    vector: Vector
    observed_at: datetime
    last_observed_at: datetime
    valid_until: datetime | None = None
    life: Life | None = None  # without one it never fades

    def true_at(self, moment: datetime | None) -> bool:
        if moment is None:
            return self.valid_until is None
        return self.observed_at <= moment and (self.valid_until is None or moment < self.valid_until)


@dataclass(frozen=True, eq=False)
class Query:
    terms: frozenset[str]
    vector: Vector
    k: int
    budget: int | None = None
    scope: ScopeKey = field(default_factory=ScopeKey)
    as_of: datetime | None = None
    fading: Fading | None = None  # None reads with decay off
    include_faded: bool = False
    exact_scope: bool = False  # a blank part of the scope matches only a blank
    # Whether the second text, being newer, should come before the first for a query with these terms.
    outdates: Callable[[str, str, frozenset[str]], bool] | None = None


@dataclass(frozen=True)
class Corpus:
    """Word statistics of a space's current memories."""

    size: int
    mean_length: float
    frequency: Mapping[str, int]

    def weights(self, terms: Iterable[str]) -> dict[str, float]:
        """Each term's share of the query, by BM25's inverse document frequency."""
        rarity = {term: math.log((self.size + 1) / (self.frequency.get(term, 0) + 0.5)) for term in sorted(terms)}
        total = math.fsum(rarity.values())
        return {term: value / total for term, value in rarity.items()}


@dataclass(frozen=True)
class Hit:
    document: Document
    score: float
    disputed_with: tuple[UUID, ...] = ()
    strength: float = 1.0
    outdates: tuple[Document, ...] = ()
    exceptions: tuple[Document, ...] = ()


def fuse(similarity: Any, matched: Any, length: Any, mean_length: float) -> Any:
    """Takes numbers, arrays or query expressions, so that every caller shares this formula."""
    damping = (1 - LENGTH_DISCOUNT) + length * (LENGTH_DISCOUNT / max(mean_length, 1.0))
    return VECTOR_WEIGHT * similarity + KEYWORD_WEIGHT * matched / damping


def rank(query: Query, shortlist: Iterable[Document], corpus: Corpus) -> list[Hit]:
    weights, vector = corpus.weights(query.terms), query.vector.astype(np.float64)
    hits = []
    for document in shortlist:
        matched = math.fsum(weights[term] for term in query.terms & document.terms)
        score = fuse(float(vector @ document.vector), matched, len(document.terms), corpus.mean_length)
        if score >= RELEVANCE_FLOOR:
            strength = query.fading.strength(document.life) if query.fading and document.life else 1.0
            score *= 1 - STRENGTH_WEIGHT * (1 - strength)
            hits.append(Hit(document, round(score, SCORE_DIGITS), strength=strength))
    hits.sort(key=lambda hit: (hit.score, hit.document.last_observed_at, hit.document.id), reverse=True)
    return within_budget(newer_first(hits, query)[: query.k], query.budget)


def newer_first(hits: list[Hit], query: Query) -> list[Hit]:
    """Of two values for one thing, the newer takes the better place, even before any run has looked at them."""

    def said_at(hit: Hit) -> datetime:
        is_later = query.as_of and hit.document.last_observed_at > query.as_of
        return hit.document.observed_at if is_later else hit.document.last_observed_at

    def outdates(newer: Hit, older: Hit) -> bool:
        is_newer = said_at(newer) > said_at(older) and newer.document.scope == older.document.scope
        return is_newer and bool(
            query.outdates and query.outdates(older.document.text, newer.document.text, query.terms)
        )

    pool, rest = hits[: query.k + RIVAL_MARGIN], hits[query.k + RIVAL_MARGIN :]
    if not query.outdates:
        return hits
    for place in range(min(query.k, len(pool))):
        for other in range(place + 1, len(pool)):
            if outdates(pool[other], pool[place]):
                newer, older = pool[other], pool[place]
                pool[place], pool[other] = replace(newer, score=older.score), replace(older, score=newer.score)
        older_ones = tuple(hit.document for hit in pool[place + 1 :] if outdates(pool[place], hit))
        pool[place] = replace(pool[place], outdates=older_ones) if older_ones else pool[place]
    return pool + rest


def within_budget(hits: list[Hit], budget: int | None) -> list[Hit]:
    """The best hits that fit. The very best is always returned, or a long memory could never be recalled."""
    spent = 0
    for position, hit in enumerate(hits):
        spent += sum(tokens_in(document.text) for document in (hit.document, *hit.exceptions))
        if position and budget is not None and spent > budget:
            return hits[:position]
    return hits


class Snapshot:
    """A space held in arrays, for asking thousands of questions of a state that may not exist yet."""

    def __init__(self, documents: Iterable[Document]) -> None:
        # Newest first, so that a stable sort breaks ties as `rank` does.
        self._rows = sorted(documents, key=lambda row: (row.last_observed_at, row.id), reverse=True)
        self.documents = {document.id: document for document in self._rows}
        self._vectors = np.array([document.vector for document in self._rows], dtype=np.float32)
        self._lengths = np.array([len(document.terms) for document in self._rows], dtype=np.float32)
        postings = defaultdict(list)
        for row, document in enumerate(self._rows):
            for term in document.terms:
                postings[term].append(row)
        self._postings = {term: np.array(rows) for term, rows in postings.items()}
        self._current = np.array([document.valid_until is None for document in self._rows], dtype=bool)
        self._in_scope: dict[tuple[ScopeKey, bool], NDArray[np.bool_]] = {}
        self._scopes = {row.scope for row in self._rows}
        self._strong: dict[Fading, NDArray[np.bool_]] = {}
        size = int(self._current.sum())
        self.corpus = Corpus(
            size=size,
            mean_length=int(self._lengths[self._current].sum(dtype=np.float64)) / max(size, 1),
            frequency={term: int(self._current[rows].sum()) for term, rows in self._postings.items()},
        )

    def has_aged(self, fading: Fading) -> bool:
        """Whether decay makes any difference."""
        return any(row.life and fading.strength(row.life) < 1 for row in self._rows)

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if not self._rows:
            return [[] for _ in queries]
        results = []
        step = max(1, 2**22 // len(self._rows))  # 16 MB of similarities at a time
        for start in range(0, len(queries), step):
            batch = queries[start : start + step]
            similarities = np.array([query.vector for query in batch], dtype=np.float32) @ self._vectors.T
            for query, similarity in zip(batch, similarities, strict=True):
                results.append(rank(query, self._shortlist(query, similarity), self.corpus))
        return results

    def _shortlist(self, query: Query, similarity: Vector) -> list[Document]:
        matched = np.zeros(len(self._rows), dtype=np.float32)
        for term, weight in self.corpus.weights(query.terms).items():
            if term in self._postings:
                matched[self._postings[term]] += weight
        visible = np.flatnonzero(self._visible(query))
        scores = fuse(similarity, matched, self._lengths, self.corpus.mean_length)[visible]
        wanted = query.k + SHORTLIST_MARGIN
        if len(visible) > wanted:
            best = np.flatnonzero(scores >= np.partition(scores, -wanted)[-wanted])
            visible = visible[best[np.argsort(-scores[best], kind="stable")[:wanted]]]
        return [self._rows[row] for row in visible]

    def _visible(self, query: Query) -> NDArray[np.bool_]:
        if (wanted := (query.scope, query.exact_scope)) not in self._in_scope:
            admitted = {query.scope} if query.exact_scope else set(filter(query.scope.admits, self._scopes))
            self._in_scope[wanted] = np.array([row.scope in admitted for row in self._rows])
        true = np.array([row.true_at(query.as_of) for row in self._rows]) if query.as_of else self._current
        if (fading := query.fading) and not query.include_faded:
            if fading not in self._strong:
                self._strong[fading] = np.array([not (row.life and fading.has_faded(row.life)) for row in self._rows])
            true = true & self._strong[fading]
        return self._in_scope[wanted] & true
