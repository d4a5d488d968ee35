"""Everything that an erasure would touch. The preview shows it, and `erase` destroys it."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q

from consolidation.models import Proposal
from memconsole.actions.erasure.lineage import Lineage
from memconsole.actions.erasure.trace import Trace, strings
from memconsole.claims import entities
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.text import clean
from memconsole.core.vocabulary import State
from memconsole.probes.models import Probe, ProbeMove, ProbeRevision
from memconsole.store.entities import names_of
from memconsole.store.models import Evidence, Memory, Mention, Space, Withheld

PROBE_TEXT = ("questions", "claims", "answer", "fails_if")


@dataclass(frozen=True)
class Target:
    """One memory, an entity by its names, or with neither the whole space."""

    memory_id: UUID | None = None
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if any(len(clean(name, "An entity's name", limits.NAME_CHARS)) < 2 for name in self.names):
            raise InvalidInput("An entity's name needs two characters or more.")

    @property
    def kind(self) -> str:
        return "memory" if self.memory_id else "entity" if self.names else "space"


class Reach:
    def __init__(self, space: Space, target: Target) -> None:
        self.space, self.target = space, target
        known = space.entities.filter(key__in=map(entities.key, target.names))
        aliases = [alias.name for entity in known for alias in names_of(entity)]
        self.trace = Trace([*target.names, *aliases], everything=target.kind == "space")
        stored = space.memories.exclude(state=State.ERASED).select_related("scope").in_bulk()
        lineage = Lineage(space, stored)
        withheld = dict(Withheld.objects.filter(memory__space=space).values_list("memory", "original"))
        if target.memory_id:
            if target.memory_id not in stored:
                raise Conflict("This memory has already been erased.")
            own, ids = lineage.versions({target.memory_id}), lineage.of_memory(stored[target.memory_id])
        else:
            own = {m.id for m in stored.values() if self.trace.shows_in(*_labels(m), m.text, withheld.get(m.id))}
            ids = lineage.with_derived(own)
        self.trace.learn((stored[i].text for i in ids), (m.text for m in stored.values() if m.id not in ids))
        self.ids = ids | {i for i, original in withheld.items() if self.trace.shows_in(original)}
        self.memories = [stored[memory_id] for memory_id in sorted(self.ids)]
        self.restored = lineage.bystanders(self.ids)
        self.relabelled = [
            m for m in stored.values() if m.id not in self.ids and self.trace.shows_in(m.key, m.tags, m.metadata)
        ]
        self.sources = self._sources(own)
        named = Mention.objects.filter(entity__space=space).values_list("entity", "memory")
        in_use = {entity for entity, memory_id in named if memory_id not in self.ids}
        orphaned = {entity for entity, _ in named} - in_use
        names = space.entities.values_list("id", "name")
        self.entities = [i for i, name in names if i in orphaned or (i not in in_use and self.trace.shows_in(name))]
        self.probes, self.rehomed = self._probes()
        self.gone = {str(row_id) for row_id in (*self.ids, *self.probes)}
        self.reports = [p.id for p in Proposal.objects.filter(run__space=space).iterator(100) if self._quoted_by(p)]
        self.recalls = [
            recall_id
            for recall_id, query, returned in space.recall_log.values_list("id", "query", "memory_ids").iterator()
            if query and (self.trace.shows_in(query) or not self.ids.isdisjoint(returned))
        ]
        about = space.decisions.exclude(note="").values_list("id", "note", "memory", "probe", "item_id")
        concerned = {*self.ids, *self.probes, *self.reports, *self._disputes()}
        self.notes = [i for i, note, *links in about if self.trace.shows_in(note) or not concerned.isdisjoint(links)]

    @property
    def counts(self) -> dict[str, int]:
        found: tuple[Sized, ...] = (self.ids, self.sources, self.probes, self.reports, self.recalls, self.notes)
        names = ("memories", "sources", "probes", "run reports", "logged queries", "review notes")
        return dict(zip(names, map(len, found), strict=True))

    def touches(self, value: Any) -> bool:
        """Whether a JSON value names something that is erased, or gives it away."""
        return not self.gone.isdisjoint(strings(value)) or self.trace.shows_in(value)

    def _quoted_by(self, proposal: Proposal) -> bool:
        return self.touches([proposal.operations, proposal.report, proposal.repair])

    def _sources(self, own: set[UUID]) -> set[int]:
        """A source that a surviving memory cites stays, unless it quotes what is erased."""
        links = list(Evidence.objects.filter(source__space=self.space).values_list("source", "memory"))
        needed = {source for source, memory_id in links if memory_id not in self.ids}
        orphaned = {source for source, _ in links} - needed
        behind = {source for source, memory_id in links if memory_id in own}
        if self.target.names:  # a merge that names the entity also carries sources that are about something else
            behind -= needed
        return {
            source_id
            for source_id, ref, quote, author in self.space.sources.values_list("id", "ref", "quote", "author")
            if source_id in orphaned or (quote and source_id in behind) or self.trace.shows_in(ref, quote, author)
        }

    def _probes(self) -> tuple[set[UUID], dict[UUID, UUID]]:
        """Those to delete, and those that go back to a restored memory."""
        restored = [memory.id for memory in self.restored]
        came_from = dict(ProbeMove.objects.filter(memory__in=restored).values_list("probe", "memory"))
        revisions = ProbeRevision.objects.filter(probe__space=self.space).values_list("probe", *PROBE_TEXT)
        doomed = {probe_id for probe_id, *texts in revisions if self.trace.shows_in(texts)}
        rehomed, erased = {}, set(map(str, self.ids))
        probes = Probe.objects.filter(space=self.space).values_list("id", "memory", "result", *PROBE_TEXT)
        for probe_id, memory_id, result, *texts in probes.iterator():
            rests_on_it = not memory_id and not erased.isdisjoint(strings(result.get("findings")))
            if rests_on_it or self.trace.shows_in(texts) or (memory_id in self.ids and probe_id not in came_from):
                doomed.add(probe_id)
            elif memory_id in self.ids:
                rehomed[probe_id] = came_from[probe_id]
        return doomed, rehomed

    def _disputes(self) -> list[UUID]:
        return list(
            self.space.disputes.filter(Q(older__in=self.ids) | Q(newer__in=self.ids)).values_list("id", flat=True)
        )


def _labels(memory: Memory) -> list[Any]:
    return [memory.key, memory.tags, memory.metadata, list(memory.scope.key.named().values())]
