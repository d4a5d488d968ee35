"""Routes that write, read and recall memories."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from consolidation import submit
from memconsole.access.models import KeyRole
from memconsole.actions import events
from memconsole.actions.remember import remember
from memconsole.api.common import Body, Json, ScopeIn, SourceIn, key_of, one, open_space, page
from memconsole.api.runs import job
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, OwnProbe
from memconsole.core.vocabulary import EventKind, MemoryType, Priority, Role, State, TaskOutcome, Tier
from memconsole.store import strength
from memconsole.store.models import Memory, Space

router = Router()

TierName = Literal["working", "episodic", "candidate", "durable"]


class ProbeIn(Body):
    question: str
    answer: str


class MemoryIn(Body):
    text: str
    observed_at: datetime | None = None
    sources: list[SourceIn] = []
    scope: ScopeIn = ScopeIn()
    type: MemoryType = MemoryType.FACT
    priority: Literal["low", "normal", "high"] = "normal"
    confidence: float = 1.0
    durable: bool = True
    tier: TierName | None = None
    expires_at: datetime | None = None
    valid_until: datetime | None = None
    pinned: bool = False
    key: str = ""
    replaces: list[UUID] = []
    exception_to: list[UUID] = []
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    probes: list[ProbeIn] = []

    def note(self, position: int) -> Note:
        try:
            sources = [source.citation() for source in self.sources]
            parsed = {"sources": sources, "scope": self.scope.key(), "priority": Priority[self.priority.upper()]}
            parsed["probes"] = [OwnProbe(probe.question, probe.answer) for probe in self.probes]
            return Note(**{**dict(self), **parsed, "tier": self.tier and Tier[self.tier.upper()]})
        except InvalidInput as error:
            raise InvalidInput(f"memories.{position}.{error}") from None


class WriteIn(Body):
    memories: list[MemoryIn] = Field(max_length=limits.MEMORIES_PER_WRITE)


class EventIn(Body):
    text: str
    kind: EventKind = EventKind.MESSAGE
    role: Role | None = None
    author: str = ""
    ref: str = ""
    observed_at: datetime | None = None
    scope: ScopeIn = ScopeIn()
    outcome: TaskOutcome | None = None
    metadata: dict[str, Any] = {}

    def event(self, position: int) -> events.RawEvent:
        try:
            return events.RawEvent(**{**dict(self), "scope": self.scope.key()})
        except InvalidInput as error:
            raise InvalidInput(f"events.{position}.{error}") from None


class EventsIn(Body):
    events: list[EventIn] = Field(max_length=limits.EVENTS_PER_WRITE)


class SnapshotIn(Body):
    memories: list[MemoryIn] = Field(max_length=limits.MEMORIES_PER_SNAPSHOT)
    taken_at: datetime | None = None


@router.post("/{space}/memories")
def write(request: HttpRequest, space: str, body: WriteIn) -> Json:
    found = open_space(request, space, KeyRole.AGENT)
    notes = [memory.note(position) for position, memory in enumerate(body.memories)]
    return {"results": [vars(written) for written in remember(found, notes, key_of(request).actor)]}


@router.post("/{space}/events")
def write_events(request: HttpRequest, space: str, body: EventsIn) -> Json:
    found = open_space(request, space, KeyRole.AGENT)
    recorded = events.record(found, [event.event(n) for n, event in enumerate(body.events)], key_of(request).actor)
    return {"results": [asdict(result) for result in recorded]}


@router.put("/{space}/snapshot")
def snapshot(request: HttpRequest, space: str, body: SnapshotIn) -> Json:
    found = open_space(request, space, KeyRole.AGENT)
    notes = [memory.note(position) for position, memory in enumerate(body.memories)]
    return job(submit.snapshot(found, notes, key_of(request).actor, body.taken_at))


@router.get("/{space}/memories")
def listing(
    request: HttpRequest, space: str, state: State | Literal["all"] = State.CURRENT, cursor: str | None = None
) -> Json:
    memories = _memories(open_space(request, space, KeyRole.READ))
    return page(memories if state == "all" else memories.filter(state=state), cursor, _shown)


@router.get("/{space}/memories/{memory_id}")
def detail(request: HttpRequest, space: str, memory_id: str) -> Json:
    return _shown(one(_memories(open_space(request, space, KeyRole.READ)), memory_id))


def _memories(space: Space) -> QuerySet[Memory]:
    return space.memories.select_related("scope").prefetch_related(
        "sources", "successions", "mentions__entity__alias_of"
    )


def _shown(memory: Memory) -> Json:
    plain = ("id", "text", "state", "type", "confidence", "durable", "inferred", "key", "tags", "metadata", "revision")
    times = ("observed_at", "last_observed_at", "valid_until", "created_at", "expires_at", "last_recalled_at")
    fading = strength.fading(memory.space)
    return {
        **{name: getattr(memory, name) for name in (*plain, *times)},
        "superseded_by": [link.successor_id for link in memory.successions.all()],
        "scope": memory.scope.key.named(),
        "priority": memory.get_priority_display(),
        "protected": bool(memory.protection),
        "protection": memory.protection or None,
        "tier": memory.tier_name,
        "entities": sorted({(m.entity.alias_of or m.entity).name for m in memory.mentions.all()}),
        "recalls": memory.recalls,
        "strength": fading.strength(memory.life) if fading else 1.0,
        "fades_at": fading and fading.fades_at(memory.life),
        "sources": [
            {"ref": s.ref, "line": s.line, "quote": s.quote, "author": s.author, "authority": s.get_authority_display()}
            for s in memory.sources.all()
        ],
    }
