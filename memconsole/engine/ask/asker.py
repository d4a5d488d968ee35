"""From a text to its results. Agents' recall, the gate's previews and a probes file all ask here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Protocol
from uuid import UUID

from memconsole.core import speakers
from memconsole.core.thresholds import HOP_MEANING, UNANSWERED
from memconsole.core.vectors import Vector
from memconsole.engine.ask import links, lookups
from memconsole.engine.ask.prompts import parts_of
from memconsole.engine.ask.ranking import (
    Document,
    Hit,
    Name,
    Query,
    Weights,
    asks_of_a_log,
    latest_word_first,
    within_budget,
)
from memconsole.text import entities, numbered
from memconsole.text.aliases import Aliases
from memconsole.text.keywords import keywords
from memconsole.text.periods import period, without_dates
from memconsole.text.split import Claim

# A speaker's later word on a point is looked for this far below the results asked for.
MARGIN = 5
LOG_ENTRIES = 200  # among which the latest is looked for, since a job's entries all score about the same
# Of the first memories for an overview, some may have faded or be somebody else's words.
READ_PER_RESULT = 10
RERANKED = 30
# The reranker gives a logit from about -11 to 11, and knows nothing of strength or importance.
FIRST_STAGE_WEIGHT = 10.0
# A memory can lead on to another if it is a short link, such as "Ana's manager is Bo", and leaves much unanswered.
LINK_TERMS = 6
LINKS_TRIED = 2


class Source(Protocol):
    """Where the memories are: in the database, or in arrays."""

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]: ...

    def current(self, ids: Iterable[UUID]) -> list[Document]: ...

    def named(self, query: Query) -> list[Document]:
        """The memories whose ids it has."""

    def foremost(self, query: Query, count: int) -> list[Document]:
        """Those in its scope: the protected first, then by priority, by tier and by age."""


@dataclass
class Asker:
    embed: Callable[[Sequence[str]], list[Vector]]
    classify: lookups.Classify
    now: datetime
    weights: Weights = field(default_factory=Weights)
    aliases: Aliases = field(default_factory=Aliases)
    reranker: Callable[[Sequence[tuple[str, str]]], Sequence[float]] | None = None
    hop: bool = True

    def queries(self, asked: Sequence[tuple[str, dict[str, Any]]], *, to_shortlist: bool = False) -> list[Query]:
        """A query for each text and its options. `to_shortlist` works out only what picks a shortlist, far sooner."""
        parted = [parts_of(text) for text, _ in asked]
        vectors, found = iter(self.embed([part for parts in parted for part in parts])), []
        for weights, (_, options) in zip(parted, asked, strict=True):
            parts = tuple((part, next(vectors), weight) for part, weight in weights.items())
            text, vector, _ = parts[0]
            query = self._worded(
                Query(frozenset(), vector, weights=self.weights, **options), text, vector, to_shortlist
            )
            if not query.as_of:
                overview = self._overviews.odds(text, vector, query.scope.user)
                query = replace(query, ids=lookups.ids_in(text)[: query.k], overview=overview)
            k = self._pool(query) if to_shortlist else query.k
            found.append(replace(query, k=k, parts=parts if parts[1:] else ()))
        return found

    def ask(self, source: Source, queries: Sequence[Query], *, threshold: float = 0) -> list[list[Hit]]:
        """`threshold` is the least score."""
        looked_up = [_looked_up(source, query) for query in queries]
        parts = [[] if hits else self._parts(query) for query, hits in zip(queries, looked_up, strict=True)]
        searched, results = iter(self._searched(source, [part for own in parts for part, _ in own])), []
        for query, hits, own in zip(queries, looked_up, parts, strict=True):
            hits = hits or _merged([(next(searched), weight) for _, weight in own])[: query.k]
            hits = [hit for hit in hits if not threshold or hit.score >= threshold]
            results.append(
                within_budget(hits if query.as_of else links.followed(hits, query, source.current), query.budget)
            )
        return results

    @cached_property
    def _overviews(self) -> lookups.Overviews:
        return lookups.Overviews(self.embed, self.classify)

    def _parts(self, query: Query) -> list[tuple[Query, float]]:
        return [(self._worded(query, text, vector), weight) for text, vector, weight in query.parts] or [(query, 1.0)]

    def _worded(self, query: Query, text: str, vector: Vector, to_shortlist: bool = False) -> Query:
        terms = keywords(" ".join([text, numbered.hyphenated(text), *self.aliases.others(text)]))
        query = replace(query, text=text, vector=vector, terms=terms, period=period(text, self.now))
        if to_shortlist:
            return query
        names, others = self._names(without_dates(text)), numbered.others_than_in(text)
        return replace(query, names=names, is_first_person=Claim(text).is_first_person, is_about_another=others)

    def _names(self, text: str) -> tuple[Name, ...]:
        found = {entities.key(key): key for key in self.aliases.keys_in(text)} | entities.names(text)
        groups = (self.aliases.others(key) or [key, numbered.hyphenated(found[key])] for key in found)
        return tuple(Name(entities.finder(group), keywords(" ".join(group))) for group in groups)

    def _pool(self, query: Query) -> int:
        return max(query.k + MARGIN, RERANKED if self.reranker else 0)

    def _searched(self, source: Source, queries: Sequence[Query]) -> list[list[Hit]]:
        pools = source.search([replace(query, k=self._pool(query)) for query in queries])
        if self.reranker:
            read = [(q.text, _as_read(hit.document, q)) for q, hits in zip(queries, pools, strict=True) for hit in hits]
            logits = iter(self.reranker(read))
            for hits in pools:
                fused = [hit.scored(hit.score + next(logits) / FIRST_STAGE_WEIGHT + 1, "reranker") for hit in hits]
                hits[:] = sorted(fused, key=lambda hit: -hit.score)
        pools = [hits[: query.k + MARGIN] for query, hits in zip(queries, pools, strict=True)]
        logged = [n for n, hits in enumerate(pools) if hits and asks_of_a_log(queries[n], hits[0].document)]
        for n, more in zip(logged, source.search([replace(queries[n], k=LOG_ENTRIES) for n in logged]), strict=True):
            pools[n] = list({hit.document.id: hit for hit in (*pools[n], *more, *pools[n])}.values())
        results = [latest_word_first(hits, query)[: query.k] for query, hits in zip(queries, pools, strict=True)]
        return self._with_hops(source, queries, results) if self.hop else results

    def _with_hops(self, source: Source, queries: Sequence[Query], results: list[list[Hit]]) -> list[list[Hit]]:
        """Where a result only names who or what is meant, the best memory about that one comes straight after it."""
        steps = {n: step for n, pair in enumerate(zip(queries, results, strict=True)) if (step := self._step(*pair))}
        found_onward = source.search([query for _, query in steps.values()])
        for (n, (link, onward)), found in zip(steps.items(), found_onward, strict=True):
            query, hits = queries[n], results[n]
            for hit in found:
                is_onward = _names_any(hit, onward.names) and not _names_any(hit, query.names)
                if is_onward and hit.document.id != link.document.id and hit.parts["meaning"] >= HOP_MEANING:
                    place = hits.index(link) + 1
                    if all(hit.document.id != other.document.id for other in hits[:place]):
                        rest = [other for other in hits[place:] if other.document.id != hit.document.id]
                        results[n] = [*hits[:place], hit.scored(link.score, "hop"), *rest][: query.k]
                    break
        return results

    def _step(self, query: Query, hits: list[Hit]) -> tuple[Hit, Query] | None:
        for link in hits[: min(LINKS_TRIED, query.k - 1)]:
            unanswered = query.terms - link.document.terms
            if link.is_direct or len(unanswered) < max(UNANSWERED * len(query.terms), 1):
                return None
            if len(link.document.terms) > LINK_TERMS or not link.parts["keywords"]:
                continue
            if bridges := tuple(name for name in self._names(link.document.text) if not name.terms & query.terms):
                terms = unanswered.union(*(name.terms for name in bridges))
                return link, replace(query, terms=terms, names=bridges, k=MARGIN, is_a_hop=True)
        return None


def _looked_up(source: Source, query: Query) -> list[Hit]:
    if query.ids and (named := source.named(query)):
        return [Hit(document, 1.0, parts={"id": 1.0}) for document in named]
    first = source.foremost(query, READ_PER_RESULT * query.k) if query.overview else []
    own = [one for one in first if not query.hides(one) and not speakers.is_borrowed(speakers.of_memory(one.text))]
    return [Hit(document, query.overview, parts={"overview": query.overview}) for document in own[: query.k]]


def _merged(results: list[tuple[list[Hit], float]]) -> list[Hit]:
    """The results of a long query's parts, each memory at its best."""
    if len(results) == 1:
        return results[0][0]
    weighed = [hit.scored(hit.score * weight, "part") for hits, weight in results for hit in hits]
    best: dict[UUID, Hit] = {}
    for hit in sorted(weighed, key=lambda hit: -hit.score):
        best.setdefault(hit.document.id, hit)
    return list(best.values())


def _as_read(document: Document, query: Query) -> str:
    """A question about a time can only be judged against a text that has its date."""
    said = document.last_observed_at
    return f"On {said.day} {said:%B %Y}: {document.text}" if query.period else document.text


def _names_any(hit: Hit, names: Sequence[Name]) -> bool:
    return any(name.is_in(hit.document.text) for name in names)
