"""A space as the engine asks it: its settings, and its memories in the database."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, Q, QuerySet, When

from memconsole.core.vectors import Vector
from memconsole.core.vocabulary import State
from memconsole.engine.ask.asker import Asker
from memconsole.engine.ask.lookups import Classify
from memconsole.engine.ask.ranking import Document, Hit, Query, Weights
from memconsole.store import clock, entities, resident, search
from memconsole.store.models import Memory, Space
from memconsole.store.writes import heirs_of


def asker(
    space: Space,
    embed: Callable[[Sequence[str]], list[Vector]],
    classify: Classify,
    reranker: Callable[[Sequence[tuple[str, str]]], Sequence[float]],
    *,
    rerank: bool | None = None,
    hop: bool | None = None,
) -> Asker:
    weights = Weights(space.keyword_weight, space.recency_weight, space.importance_weight)
    reranks, hops = space.rerank if rerank is None else rerank, space.hop if hop is None else hop
    return Asker(embed, classify, clock.now(), weights, entities.aliases_of(space), reranker if reranks else None, hops)


@dataclass(frozen=True)
class Stored:
    space: Space
    revision: int | None = None  # what the store held then, and not now
    where: Q | None = None
    is_resident: bool = False  # whether this process is to keep the space's index

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if self.is_resident and self.revision is None and not self.where:
            return [resident.find(self.space, query) for query in queries]
        return [search.search(self.space, query, revision=self.revision, where=self.where) for query in queries]

    def current(self, ids: Iterable[UUID]) -> list[Document]:
        return search.current_by_id(ids) if self.revision is None else []

    def named(self, query: Query) -> list[Document]:
        """For a memory that was replaced, what took its place."""
        named = self.space.memories.filter(pk__in=query.ids)
        heirs = [heir.id for memory in named for heir in ([memory] if memory.is_current else heirs_of(memory)[0])]
        return self.current(self._visible(query).filter(pk__in=heirs).order_by("id"))

    def foremost(self, query: Query, count: int) -> list[Document]:
        order = (Case(When(protection="", then=1), default=0), "-priority", "-tier", "-last_observed_at", "-id")
        return self.current(self._visible(query).order_by(*order)[:count])

    def _visible(self, query: Query) -> QuerySet[Memory, UUID]:
        in_scope = search.in_scope(query.scope, wider=query.include_wider)
        return self.space.memories.filter(in_scope, self.where or Q(), state=State.CURRENT).values_list("id", flat=True)
