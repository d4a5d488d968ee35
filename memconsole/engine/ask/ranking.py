"""Scoring a shortlist of memories for a query."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memconsole.core import speakers
from memconsole.core.decay import Fading, Life
from memconsole.core.notes import ScopeKey
from memconsole.core.text import tokens_in
from memconsole.core.thresholds import (
    BORROWED_VOICE,
    DATE_WEIGHT,
    ENTITY_WEIGHT,
    LENGTH_DISCOUNT,
    RELEVANCE_FLOOR,
    RESTATED_COSINE,
    RESTATED_SHARE,
    SENTENCE_WEIGHT,
    STRANGER_FLOOR,
)
from memconsole.core.vectors import Vector
from memconsole.core.vocabulary import MemoryType
from memconsole.text import logs
from memconsole.text.keywords import keywords
from memconsole.text.periods import Period

# Rough float32 scores pick a shortlist this much longer than k; the exact scores then order it.
SHORTLIST_MARGIN = 20
SCORE_DIGITS = 6
# From this size on, word statistics keep two digits, so that one change reweighs few queries. See `reach`.
LARGE = 1_000
CONVERSATION = timedelta(hours=1)  # what is said within this time adds to the rest, and does not replace it
# Undated notes that arrive together are in the order of their file, which says nothing about which is newer.
TOGETHER = timedelta(seconds=1)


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
    sentences: Vector | None = None
    # As runs have found or a writer has said. Some of these may no longer be current.
    rivals: tuple[UUID, ...] = ()
    exceptions: tuple[UUID, ...] = ()

    @property
    def is_episode(self) -> bool:
        return bool(self.life and self.life.type == MemoryType.EPISODE)

    def similarity(self, vector: NDArray[Any]) -> float:
        return float(with_best_sentence(vector @ self.vector, vector, self.sentences))


@dataclass(frozen=True)
class Weights:
    """A space's own. Recency and importance are light by default, because neither says much about relevance."""

    keywords: float = 0.5  # and meaning has the rest
    recency: float = 0.1  # the share of its score that a memory loses as it fades
    importance: float = 0.05  # the share that one of high priority gains, and one of low priority loses


@dataclass(frozen=True, eq=False)
class Name:
    """An entity in a query."""

    is_in: Callable[[str], bool]  # whether a text has it, in any of its spellings
    terms: frozenset[str]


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
    include_wider: bool = False  # a blank part of a memory's scope matches anything
    text: str = ""
    names: tuple[Name, ...] = ()
    period: Period | None = None
    weights: Weights = Weights()
    is_first_person: bool = False
    is_filtered: bool = False  # by its source, so that nothing may be added to what that finds
    is_a_hop: bool = False  # the second step of a question
    parts: tuple[tuple[str, Vector, float], ...] = ()  # in which a long text is asked, each with its weight
    ids: tuple[UUID, ...] = ()  # of memories, that the text has
    overview: float = 0.0  # how surely it asks for all that is known, if it does
    # Whether a text is about another ticket, order or the like than the one that the query names.
    is_about_another: Callable[[str], bool] | None = None

    @property
    def is_one_search(self) -> bool:
        return not (self.parts or self.ids or self.overview)

    def admits(self, scope: ScopeKey) -> bool:
        return scope == self.scope if self.exact_scope else self.scope.admits(scope, wider=self.include_wider)

    def is_then(self, document: Document) -> bool:
        return bool(self.period and self.period.told[0] <= document.last_observed_at < self.period.told[1])

    def hides(self, document: Document) -> bool:
        return bool(self.fading and not self.include_faded and document.life and self.fading.has_faded(document.life))


@dataclass(frozen=True)
class Corpus:
    """Word statistics of a space's current memories."""

    size: int
    mean_length: float
    frequency: Mapping[str, int]

    @classmethod
    def of(cls, size: int, mean_length: float, frequency: Mapping[str, int]) -> "Corpus":
        if size < LARGE:
            return cls(size, mean_length, frequency)
        rounded = {term: int(_two_digits(count)) for term, count in frequency.items()}
        return cls(int(_two_digits(size)), _two_digits(mean_length), rounded)

    def weights(self, terms: Iterable[str]) -> dict[str, float]:
        """Each term's share of the query, by BM25's inverse document frequency."""
        rarity = {term: math.log((self.size + 1) / (self.frequency.get(term, 0) + 0.5)) for term in sorted(terms)}
        total = math.fsum(rarity.values())
        return {term: value / total for term, value in rarity.items()}


def _two_digits(number: float) -> float:
    return float(f"{number:.2g}")


@dataclass(frozen=True)
class Hit:
    document: Document
    score: float
    disputed_with: tuple[UUID, ...] = ()
    strength: float = 1.0
    exceptions: tuple[Document, ...] = ()
    parts: Mapping[str, float] = field(default_factory=dict)  # they add up to the score
    is_direct: bool = False  # true of all the results of a query, or of none

    def scored(self, score: float, part: str) -> "Hit":
        """Returns a copy with another score, and the difference added to the named part."""
        parts = {**self.parts, part: self.parts.get(part, 0) + score - self.score}
        return replace(self, score=round(score, SCORE_DIGITS), parts=parts)


def relevance(
    query: Query, similarity: Any, matched: Any, length: Any, mean_length: float, is_then: Any
) -> dict[str, Any]:
    """Takes numbers, arrays or query expressions, so that every caller shares this formula."""
    damping = (1 - LENGTH_DISCOUNT) + length * (LENGTH_DISCOUNT / max(mean_length, 1.0))
    share = query.weights.keywords
    return {"meaning": (1 - share) * similarity, "keywords": share * matched / damping, "date": DATE_WEIGHT * is_then}


def with_best_sentence(whole: Any, asked: NDArray[Any], sentences: Vector | None) -> Any:
    """A memory's similarity to one query or to each of many, given that of its whole text."""
    return whole if sentences is None else np.maximum(whole, SENTENCE_WEIGHT * (asked @ sentences.T).max(axis=-1))


def is_direct(query: Query, shortlist: Iterable[Document]) -> bool:
    """Whether one memory has every word of the query, which is then no question of two steps."""
    return any(query.terms <= document.terms for document in shortlist)


def rank(query: Query, shortlist: Iterable[Document], corpus: Corpus) -> list[Hit]:
    shortlist = list(shortlist)
    weights, vector, direct = corpus.weights(query.terms), query.vector.astype(np.float64), is_direct(query, shortlist)
    strangers = [name for name in query.names if not any(corpus.frequency.get(term) for term in name.terms)]
    floor = STRANGER_FLOOR if strangers and len(strangers) == len(query.names) and not query.as_of else RELEVANCE_FLOOR
    hits = []
    for document in shortlist:
        if query.is_about_another and query.is_about_another(document.text):
            continue
        named = [name for name in query.names if name.is_in(document.text)]
        terms = document.terms.union(*(name.terms for name in named))  # one spelling stands for all
        matched = math.fsum(weights[term] for term in query.terms & terms)
        similarity = document.similarity(vector)
        parts = relevance(query, similarity, matched, len(document.terms), corpus.mean_length, query.is_then(document))
        parts["entities"] = ENTITY_WEIGHT * len(named) / max(len(query.names), 1)
        if parts["meaning"] + parts["keywords"] + parts["date"] / 2 >= floor:  # the date alone makes nothing relevant
            hits.append(_hit(query, document, parts, direct))
    hits.sort(key=lambda hit: (hit.score, hit.document.last_observed_at, hit.document.id), reverse=True)
    return hits[: query.k]


def _hit(query: Query, document: Document, parts: dict[str, float], direct: bool) -> Hit:
    relevant, life = sum(parts.values()), document.life
    strength = query.fading.strength(life) if query.fading and life else 1.0
    parts["recency"] = relevant * query.weights.recency * (strength - 1)
    parts["importance"] = relevant * query.weights.importance * (life.importance if life else 0)
    if query.is_first_person and speakers.is_borrowed(speakers.of_memory(document.text)):
        parts["speaker"] = -relevant * BORROWED_VOICE
    return Hit(document, round(sum(parts.values()), SCORE_DIGITS), strength=strength, parts=parts, is_direct=direct)


def latest_word_first(hits: list[Hit], query: Query) -> list[Hit]:
    """People come back to a subject in other words, and what they said of it last is what holds."""
    if not hits or query.period or query.as_of:
        return hits
    best, first = hits[0], hits[0].document
    close = [hit for hit in hits[1:] if hit.score >= RESTATED_SHARE * best.score and hit.document.scope == first.scope]
    if asks_of_a_log(query, first):
        if (latest := _latest_entry(hits, query)) is best:
            return hits
    elif answers := [hit for hit in close if _answers_again(first, hit.document, query)]:
        latest = max(answers, key=lambda hit: hit.document.last_observed_at)
    elif again := [hit for hit in close if _comes_back_to(first, hit.document)]:
        latest = max(again, key=lambda hit: hit.document.last_observed_at.date())
    else:
        return hits
    return [latest.scored(best.score, "newer"), *(hit for hit in hits if hit is not latest)]


def asks_of_a_log(query: Query, best: Document) -> bool:
    """Whether the answer is an entry of a log, and the query names no time, so that it is about the present."""
    is_timeless = not query.period and not query.as_of
    return is_timeless and logs.is_logged(best.text) and logs.without_times(query.text) == query.text


def _latest_entry(hits: list[Hit], query: Query) -> Hit:
    """Of the entries that have all the words by which the best was found.

    "Is the sync job fine?" ends with the state that it asks about, which a later entry may deny in other words.
    """
    first, asked = hits[0].document, query.text.casefold().split()
    subject = first.terms & (keywords(" ".join(asked[:-1])) if asked[:1] in (["is"], ["are"]) else query.terms)
    same = [hit for hit in hits if hit.document.scope == first.scope and subject and subject <= hit.document.terms]
    entries = [hit for hit in same if logs.is_logged(hit.document.text)] or hits[:1]
    return max(entries, key=lambda hit: logs.read(hit.document.text, hit.document.last_observed_at).at)


def _comes_back_to(earlier: Document, later: Document) -> bool:
    is_later = later.last_observed_at - earlier.last_observed_at > CONVERSATION
    is_same_speaker = speakers.of_memory(later.text) == speakers.of_memory(earlier.text)
    is_alike = float(later.vector @ earlier.vector) >= RESTATED_COSINE
    return earlier.is_episode and later.is_episode and is_later and is_same_speaker and is_alike


def _answers_again(earlier: Document, later: Document, query: Query) -> bool:
    """Whether they open alike, with all that the query matches. Only their age can then tell which is wanted.

    That is an order among equals, and no conflict: both may hold, as two languages that somebody speaks do.
    """
    ours, theirs = earlier.text.split(), later.text.split()
    opening = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))]
    if 2 * len(opening) < min(len(ours), len(theirs)) or later.last_observed_at - earlier.last_observed_at < TOGETHER:
        return False
    matched = query.terms & earlier.terms
    return len(matched) > 1 and matched <= keywords(" ".join(opening))


def returned(hits: Iterable[Hit]) -> list[Document]:
    """All that an agent gets to read."""
    return list({one.id: one for hit in hits for one in (hit.document, *hit.exceptions)}.values())


def within_budget(hits: list[Hit], budget: int | None) -> list[Hit]:
    """The best hits that fit. The very best is always returned, or a long memory could never be recalled."""
    spent = 0
    for position, hit in enumerate(hits):
        spent += sum(tokens_in(document.text) for document in (hit.document, *hit.exceptions))
        if position and budget is not None and spent > budget:
            return hits[:position]
    return hits
