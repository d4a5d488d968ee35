"""From a text to its results. Agents' recall and the probes both ask through here, so they get the same."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from memconsole.core.vectors import Vector
from memconsole.engine.ask.ranking import RIVAL_MARGIN, Document, Hit, Name, Query, Weights, newer_first, within_budget
from memconsole.engine.relate.contradiction import outdates
from memconsole.store import clock
from memconsole.store.entities import Aliases
from memconsole.store.models import Space
from memconsole.text import entities, numbered
from memconsole.text.keywords import keywords
from memconsole.text.periods import period, without_dates
from memconsole.text.split import Claim

Search = Callable[[Sequence[Query]], list[list[Hit]]]
Reranker = Callable[[Sequence[tuple[str, str]]], Sequence[float]]

RERANKED = 30
# The reranker gives a logit from about -11 to 11, and knows nothing of strength or importance.
FIRST_STAGE_WEIGHT = 10.0
# A memory can lead on to another if it is a short link, such as "Ana's manager is Bo", and leaves much unanswered.
LINK_TERMS = 6
LINKS_TRIED = 2
UNANSWERED = 0.4  # of the query's words
HOP_MEANING = 0.08  # the least that the second step must have to do with the question


class Asker:
    """Asks as the space's settings say."""

    def __init__(
        self, space: Space, reranker: Reranker, *, rerank: bool | None = None, hop: bool | None = None
    ) -> None:
        self.reranker = reranker if (space.rerank if rerank is None else rerank) else None
        self.hop = space.hop if hop is None else hop
        self.aliases = Aliases(space)
        self.weights = Weights(space.keyword_weight, space.recency_weight, space.importance_weight)

    def query(self, text: str, vector: Vector, **options: Any) -> Query:
        options |= {"is_first_person": Claim(text).is_first_person, "is_about_another": numbered.others_than_in(text)}
        return self._query(text, vector, names=self._names(without_dates(text)), **options)

    def shortlisting(self, text: str, vector: Vector, *, k: int, **options: Any) -> Query:
        """Returns only as much of the query as picks its shortlist, which is far quicker to work out."""
        return self._query(text, vector, k=_pool(k) if self.reranker else k, **options)

    def search(self, find: Search, queries: Sequence[Query]) -> list[list[Hit]]:
        results = self._reranked(find, queries) if self.reranker else find([replace(q, budget=None) for q in queries])
        if self.hop:
            results = self._with_hops(find, queries, results)
        return [within_budget(hits, query.budget) for query, hits in zip(queries, results, strict=True)]

    def _query(self, text: str, vector: Vector, **options: Any) -> Query:
        terms, when = keywords(" ".join([text, *self.aliases.others(text)])), period(text, clock.now())
        return Query(terms, vector, text=text, outdates=self._outdates, period=when, weights=self.weights, **options)

    def _outdates(self, older: str, newer: str, terms: frozenset[str]) -> bool:
        return outdates(self.aliases.unified(older), self.aliases.unified(newer), terms)

    def _names(self, text: str) -> tuple[Name, ...]:
        found = {entities.key(key): key for key in self.aliases.keys_in(text)} | entities.names(text)
        groups = (self.aliases.others(key) or [key] for key in found)
        return tuple(Name(entities.finder(group), keywords(" ".join(group))) for group in groups)

    def _reranked(self, find: Search, queries: Sequence[Query]) -> list[list[Hit]]:
        assert self.reranker
        pools = find([replace(q, k=_pool(q.k), budget=None, outdates=None) for q in queries])
        pairs = [(q.text, _as_read(hit.document, q)) for q, hits in zip(queries, pools, strict=True) for hit in hits]
        logits = iter(self.reranker(pairs))
        results = []
        for query, hits in zip(queries, pools, strict=True):
            fused = [hit.scored(hit.score + next(logits) / FIRST_STAGE_WEIGHT + 1, "reranker") for hit in hits]
            results.append(newer_first(sorted(fused, key=lambda hit: -hit.score), query)[: query.k])
        return results

    def _with_hops(self, find: Search, queries: Sequence[Query], results: list[list[Hit]]) -> list[list[Hit]]:
        """Where a result only names who or what is meant, the best memory about that one comes straight after it."""
        steps = {n: step for n, pair in enumerate(zip(queries, results, strict=True)) if (step := self._step(*pair))}
        for (n, (link, onward)), found in zip(steps.items(), find([query for _, query in steps.values()]), strict=True):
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
                return link, replace(query, terms=terms, names=bridges, k=RIVAL_MARGIN, budget=None, is_a_hop=True)
        return None


def _pool(k: int) -> int:
    return max(k + RIVAL_MARGIN, RERANKED)


def _as_read(document: Document, query: Query) -> str:
    """A question about a time can only be judged against a text that has its date."""
    said = document.last_observed_at
    return f"On {said.day} {said:%B %Y}: {document.text}" if query.period else document.text


def _names_any(hit: Hit, names: Sequence[Name]) -> bool:
    return any(name.is_in(hit.document.text) for name in names)
