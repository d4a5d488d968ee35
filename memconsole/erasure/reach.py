"""Everything that an erasure would touch, row by row. The preview shows it, and `erase` destroys it and no more."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from consolidation.models import Proposal
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.text import clean
from memconsole.erasure.lineage import Lineage
from memconsole.erasure.narrowing import may_hold
from memconsole.erasure.redaction import sentences, supporting
from memconsole.erasure.subjects import MEMORY_TEXT, SCOPE_TEXT, whose
from memconsole.erasure.trace import Trace, strings
from memconsole.probes.models import Probe, ProbeMove, ProbeRevision
from memconsole.store.entities import names_of
from memconsole.store.models import Evidence, Mention, Space, Withheld
from memconsole.text import entities

PROBE_TEXT = ("questions", "claims", "answer", "fails_if")

Id = TypeVar("Id", UUID, int)


class RowKind(StrEnum):
    """The kinds of row that an erasure reaches."""

    MEMORY = "memory"
    NEAR_MATCH = "near-match"  # a memory that may be about the entity. It goes only if it is asked for.
    LABELS = "labels"  # of a memory that stays: those of its key, tags and metadata that give the erased away
    SOURCE = "source"
    REDACTION = "redaction"  # a source that stays for other memories, less what gives the erased away
    PROBE = "probe"
    REPORT = "report"
    QUERY = "query"
    NOTE = "note"
    ENTITY = "entity"
    SCOPE = "scope"


_WHY = {
    RowKind.MEMORY: "It is a version of what is erased, or was made from it.",
    RowKind.LABELS: "The label names it. The memory stays.",
    RowKind.SOURCE: "It gives it away, or only erased memories cite it.",
    RowKind.REDACTION: "Other memories cite it, so only the name and the sentences that they do not say go.",
    RowKind.PROBE: "It asks about it.",
    RowKind.REPORT: "It quotes it.",
    RowKind.QUERY: "It names it, or returned it.",
    RowKind.NOTE: "It names it, or was written about it.",
    RowKind.ENTITY: "Only erased memories mention it.",
    RowKind.SCOPE: "Nothing is left in it.",
}


@dataclass(frozen=True)
class ReachedRow:
    id: str  # its part and its key, as in "source:12"
    part: RowKind
    text: str
    is_erased: bool
    why: str


@dataclass(frozen=True)
class Target:
    """One memory, an entity by its names, or with neither the whole space. `spare` and `also` are ids of rows."""

    memory_id: UUID | None = None
    names: tuple[str, ...] = ()
    spare: frozenset[str] = frozenset()
    also: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if any(len(clean(name, "An entity's name", limits.NAME_CHARS)) < 2 for name in self.names):
            raise InvalidInput("An entity's name needs two characters or more.")

    @property
    def kind(self) -> str:
        return "memory" if self.memory_id else "entity" if self.names else "space"


class Extent:
    def __init__(self, space: Space, target: Target) -> None:
        self.space, self.target, self.rows = space, target, list[ReachedRow]()
        known = space.entities.filter(key__in=map(entities.key, target.names))
        aliases = [alias.name for entity in known for alias in names_of(entity)]
        self.trace = Trace([*target.names, *aliases], everything=target.kind == "space")
        self._lineage, self._why = Lineage(space), dict[Any, str]()

        own, reached = self._memories()
        stored = self._lineage.stored.in_bulk(reached | self._asked_for)
        self.ids = self._listed(RowKind.MEMORY, {i: stored[i].text for i in reached}) | self._asked_for
        self._spared = reached - self.ids
        self.memories = [stored[memory_id] for memory_id in sorted(self.ids)]
        self.restored = self._lineage.bystanders(self.ids)
        self.relabelled = self._labels()
        self.sources, self.redactions = self._sources(own & self.ids)
        self.entities = self._entities()
        self.probes, self.rehomed = self._probes()
        self.gone = {str(row_id) for row_id in (*self.ids, *self.probes)}
        self.reports = self._reports()
        self.recalls = self._queries()
        self.notes = self._notes()
        self.scopes = self._scopes()

    @property
    def counts(self) -> dict[str, int]:
        return {
            "memories": len(self.ids),
            "sources": len(self.sources | self.redactions),
            "probes": len(self.probes),
            "run reports": len(self.reports),
            "logged queries": len(self.recalls),
            "review notes": len(self.notes),
        }

    @property
    def erased_rows(self) -> set[str]:
        return {row.id for row in self.rows if row.is_erased}

    def touches(self, value: Any) -> bool:
        """Whether a JSON value names something that is erased, or gives it away."""
        return not self.gone.isdisjoint(strings(value)) or self.trace.shows_in(value)

    def _listed(self, part: RowKind, texts: Mapping[Id, str]) -> set[Id]:
        """Adds the rows to the preview, and returns those that are to go."""
        going = set()
        for key, text in sorted(texts.items()):
            row_id = f"{part}:{key}"
            is_erased = row_id in self.target.also if part == RowKind.NEAR_MATCH else row_id not in self.target.spare
            why = self._why.get(key) if part in (RowKind.MEMORY, RowKind.NEAR_MATCH) else None
            self.rows.append(ReachedRow(row_id, part, text, is_erased, why or _WHY[part]))
            going.update([key] if is_erased else [])
        return going

    def _may_show_in(self, *fields: str) -> Q:
        return may_hold(self.trace.clues, *fields)

    def _memories(self) -> tuple[set[UUID], set[UUID]]:
        """Returns the target's own memories, and those together with all that was made from them."""
        lineage, target, near = self._lineage, self.target, dict[UUID, str]()
        withheld = dict(Withheld.objects.filter(memory__space=self.space).values_list("memory", "original"))
        if target.memory_id:
            memory = lineage.stored.filter(pk=target.memory_id).first()
            if not memory:
                raise Conflict("This memory has already been erased.")
            own, reached = lineage.versions({memory.id}), lineage.of_memory(memory)
            self._why[memory.id] = "It is the one that you chose."
        else:
            theirs, perhaps = whose(lineage.stored, self.trace, withheld)
            own, reached = set(theirs), lineage.with_derived(set(theirs))
            self._why = {i: why for i, why in perhaps.items() if i not in reached} | theirs
            near = dict(lineage.stored.filter(pk__in=perhaps.keys() - reached).values_list("id", "text"))
        self._asked_for = self._listed(RowKind.NEAR_MATCH, near)
        own |= self._asked_for
        reached |= lineage.with_derived(self._asked_for) - near.keys()

        going = {i for i in reached if f"{RowKind.MEMORY}:{i}" not in target.spare} | self._asked_for
        texts = lineage.stored.filter(pk__in=going).values_list("text", flat=True)
        self.trace.learn(texts, lambda wanted: self._surviving(going, wanted))
        return own, reached | {i for i, original in withheld.items() if self.trace.shows_in(original)}

    def _surviving(self, going: set[UUID], wanted: set[str]) -> Iterator[str]:
        """The texts, labels and origins of the memories that stay, where they may hold one of the wanted texts."""
        staying = self._lineage.stored.filter(may_hold(wanted, *MEMORY_TEXT)).exclude(pk__in=going)
        is_needed = Exists(Evidence.objects.filter(source=OuterRef("pk")).exclude(memory__in=going))
        origins = self.space.sources.filter(may_hold(wanted, "ref", "author"), is_needed).values_list("ref", "author")
        held = ([one.text, one.key, one.tags, one.metadata, list(one.scope.key.named().values())] for one in staying)
        return strings([*origins, *held])

    def _labels(self) -> dict[UUID, dict[str, Any]]:
        """Returns the labels that are left to each memory that stays and loses some."""
        found, left, shows = {}, {}, self.trace.shows_in
        has_labels = ~Q(key="", tags=[], metadata={})
        for memory in self._lineage.stored.filter(has_labels, self._may_show_in("key", "tags", "metadata")):
            labels = [memory.key, *memory.tags, *(f"{name}: {value}" for name, value in memory.metadata.items())]
            stays = memory.id not in self.ids and memory.id not in self._spared
            if stays and shows(memory.key, memory.tags, memory.metadata):
                found[memory.id] = f"{', '.join(filter(shows, labels))}, on “{memory.text}”"
                left[memory.id] = {
                    "key": "" if shows(memory.key) else memory.key,
                    "tags": [tag for tag in memory.tags if not shows(tag)],
                    "metadata": {name: value for name, value in memory.metadata.items() if not shows(name, value)},
                }
        return {memory_id: left[memory_id] for memory_id in sorted(self._listed(RowKind.LABELS, found))}

    def _sources(self, own: set[UUID]) -> tuple[set[int], set[int]]:
        """Returns those that go, and those that are redacted, since a surviving memory cites them."""
        concerned = Evidence.objects.filter(memory__in=self.ids | self._spared).values("source")
        cited = list(Evidence.objects.filter(source__in=concerned).values_list("source", "memory"))
        needed = {source for source, memory_id in cited if memory_id not in self.ids}
        orphaned = {source for source, _ in cited} - needed
        behind = {source for source, memory_id in cited if memory_id in own}
        spared = {source for source, memory_id in cited if memory_id in self._spared} - behind
        found = {}
        suspects = self.space.sources.filter(Q(pk__in=orphaned | behind) | self._may_show_in("ref", "quote", "author"))
        for key, ref, quote, author in suspects.values_list("id", "ref", "quote", "author"):
            gives_away = key not in spared and self.trace.shows_in(ref, quote, author)
            if key in orphaned or (key in behind and self._says_more(key, quote)) or gives_away:
                found[key] = " · ".join(filter(None, [ref, author, quote]))
        staying = Evidence.objects.filter(source__in=found).exclude(memory__in=self.ids)
        shared = {key: found.pop(key) for key in set(staying.values_list("source", flat=True))}
        return self._listed(RowKind.SOURCE, found), self._listed(RowKind.REDACTION, shared)

    def _says_more(self, source: int, quote: str) -> bool:
        """Than the memories that stay. A merge also carries sources that are about something else."""
        staying = self._lineage.stored.filter(sources=source).exclude(pk__in=self.ids)
        return bool(quote) and supporting(quote, self.trace, staying.values_list("text", flat=True)) != sentences(quote)

    def _entities(self) -> set[int]:
        mentions = Mention.objects.filter(entity=OuterRef("pk"))
        unused = self.space.entities.filter(~Exists(mentions.exclude(memory__in=self.ids)))
        rows = unused.annotate(is_orphaned=Exists(mentions)).values_list("id", "name", "is_orphaned")
        found = {key: name for key, name, is_orphaned in rows if is_orphaned or self.trace.shows_in(name)}
        return self._listed(RowKind.ENTITY, found)

    def _probes(self) -> tuple[set[UUID], dict[UUID, UUID]]:
        """Returns the probes to delete, and those that go back to a restored memory."""
        restored = [memory.id for memory in self.restored]
        came_from = dict(ProbeMove.objects.filter(memory__in=restored).values_list("probe", "memory"))
        revisions = ProbeRevision.objects.filter(probe__space=self.space).values_list("probe", *PROBE_TEXT)
        once_told = {probe_id for probe_id, *texts in revisions if self.trace.shows_in(texts)}
        doomed, rehomed, erased = {}, {}, set(map(str, self.ids))
        is_suspect = Q(memory__in=self.ids) | Q(memory=None) | Q(pk__in=once_told)
        suspects = self.space.probes.filter(is_suspect | self._may_show_in(*PROBE_TEXT, *SCOPE_TEXT))
        probes = suspects.values_list("id", "memory", "result", *PROBE_TEXT, *SCOPE_TEXT)
        for probe_id, memory_id, result, *texts in probes.iterator():
            rests_on_it = not memory_id and not erased.isdisjoint(strings(result.get("findings")))
            gives_away = memory_id not in self._spared and (probe_id in once_told or self.trace.shows_in(texts))
            if rests_on_it or gives_away or (memory_id in self.ids and probe_id not in came_from):
                doomed[probe_id] = texts[0][0]
            elif memory_id in self.ids:
                rehomed[probe_id] = came_from[probe_id]
        return self._listed(RowKind.PROBE, doomed), rehomed

    def _reports(self) -> set[UUID]:
        found = {}
        for proposal in Proposal.objects.filter(run__space=self.space).iterator(100):
            if self.touches([proposal.operations, proposal.report, proposal.repair]):
                texts = (text for operation in proposal.operations for text in operation["texts"])
                found[proposal.id] = f"A change ({proposal.outcome}). {next(texts, '')}".strip()
        return self._listed(RowKind.REPORT, found)

    def _queries(self) -> set[UUID]:
        suspects = self.space.recall_log.filter(Q(memory_ids__overlap=list(self.ids)) | self._may_show_in("query"))
        logged = suspects.exclude(query="").values_list("id", "query", "memory_ids")
        found = {
            key: query
            for key, query, returned in logged.iterator()
            if self.trace.shows_in(query) or not self.ids.isdisjoint(returned)
        }
        return self._listed(RowKind.QUERY, found)

    def _notes(self) -> set[UUID]:
        disputes = self.space.disputes.filter(Q(older__in=self.ids) | Q(newer__in=self.ids))
        concerned = {*self.ids, *self.probes, *self.reports, *disputes.values_list("id", flat=True)}
        decided = self.space.decisions.exclude(note="", proposed="", result="")
        rows = decided.values_list("id", "memory", "probe", "item_id", "proposed", "result", "note")
        found = {
            key: " · ".join(filter(None, texts))
            for key, memory_id, probe_id, item_id, *texts in rows
            if self.trace.shows_in(texts) or not concerned.isdisjoint([memory_id, probe_id, item_id])
        }
        return self._listed(RowKind.NOTE, found)

    def _scopes(self) -> set[int]:
        """A scope's name can be a person's. It is blanked once nothing is left in it."""
        memories = self._lineage.stored.filter(scope=OuterRef("pk")).exclude(pk__in=self.ids)
        probes = Probe.objects.filter(scope=OuterRef("pk")).exclude(pk__in=self.probes)
        emptied = {memory.scope_id for memory in self.memories}
        found = {}
        for scope in self.space.scopes.named().filter(~Exists(memories), ~Exists(probes)):
            if scope.pk in emptied or self.trace.shows_in(list(scope.key.named().values())):
                found[scope.pk] = str(scope)
        return self._listed(RowKind.SCOPE, found)
