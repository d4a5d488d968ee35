"""Routes that write, read and pin memories."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field

from consolidation import submit
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, each, one, page
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, OwnProbe
from memconsole.core.vocabulary import EventKind, MemoryType, Priority, Protection, Role, State, TaskOutcome, Tier
from memconsole.recalling import versions
from memconsole.remembering import events
from memconsole.remembering.remember import pin, remember
from memconsole.schemas.inputs import Body, OwnProbeIn, ScopeIn, SourceIn
from memconsole.store import entities, spaces, strength
from memconsole.store.models import Memory, Space

router = SpaceRouter()


class MemoryIn(Body):
    text: str
    observed_at: datetime | None = None
    """When it was true, with an offset. By default, now."""
    sources: list[SourceIn] = []
    scope: ScopeIn = ScopeIn()
    type: MemoryType = MemoryType.FACT
    priority: Literal["low", "normal", "high"] = "normal"
    confidence: float = 1.0
    """From 0 to 1."""
    durable: bool = True
    """Only durable memories get probes."""
    tier: Literal["working", "episodic", "candidate", "durable"] | None = None
    """By default it follows from `durable` and the text."""
    expires_at: datetime | None = None
    """When it leaves recall."""
    valid_until: datetime | None = None
    """When it stopped being true."""
    pinned: bool = False
    """It does not fade, and changing or forgetting it needs a person."""
    key: str = ""
    """Of the memories in a scope with one key, the last observed supersedes the others."""
    replaces: list[UUID] = []
    """Memories that it supersedes."""
    exception_to: list[UUID] = []
    """Rules that it is recalled with."""
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    """Kept as given. A repeat of a memory adds its tags, but not its metadata."""
    probes: list[OwnProbeIn] = []
    """Its own, in place of automatic checks."""

    def note(self) -> Note:
        sources = [source.citation() for source in self.sources]
        parsed = {"sources": sources, "scope": self.scope.key(), "priority": Priority[self.priority.upper()]}
        parsed["probes"] = [OwnProbe(probe.question, probe.answer) for probe in self.probes]
        return Note(**{**dict(self), **parsed, "tier": self.tier and Tier[self.tier.upper()]})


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

    def event(self) -> events.RawEvent:
        return events.RawEvent(**{**dict(self), "scope": self.scope.key()})


class EventsIn(Body):
    events: list[EventIn] = Field(max_length=limits.EVENTS_PER_WRITE)


class SnapshotIn(Body):
    memories: list[MemoryIn] = Field(max_length=limits.MEMORIES_PER_SNAPSHOT)
    taken_at: datetime | None = None


@router.route("POST", "/memories", KeyRole.AGENT, replies.Results[replies.Written], lambda space, ids: ids)
def write_memories(caller: Caller, body: WriteIn) -> Json:
    """Stores all the memories or none. They can be recalled on return, and the results are in their order."""
    notes = each(MemoryIn.note, body.memories, "memories.{}.")
    return {"results": [vars(written) for written in remember(caller.space, notes, caller.actor)]}


@router.route("POST", "/events", KeyRole.AGENT, replies.Results[replies.Recorded], lambda space, ids: ids)
def write_events(caller: Caller, body: EventsIn) -> Json:
    """Keeps raw messages and tool results as sources. What they tell becomes episodes."""
    recorded = events.record(caller.space, each(EventIn.event, body.events, "events.{}."), caller.actor)
    return {"results": [asdict(result) for result in recorded]}


@router.job("PUT", "/snapshot", KeyRole.AGENT)
def put_snapshot(caller: Caller, body: SnapshotIn) -> UUID:
    """Records the whole of an outside store in a mirror space, and tests it."""
    notes = each(MemoryIn.note, body.memories, "memories.{}.")
    return submit.snapshot(caller.space, notes, caller.actor, body.taken_at).id


@router.route("GET", "/memories", KeyRole.READ, replies.Page[replies.Memory])
def list_memories(
    caller: Caller,
    state: State | Literal["all"] = State.CURRENT,
    pinned: bool | None = None,
    entity_id: str | None = None,
    cursor: str | None = None,
) -> Json:
    """The current memories, or those in another state. The pinned ones are the agent's core memory."""
    memories = _memories(caller.space) if state == "all" else _memories(caller.space).filter(state=state)
    if pinned is not None:
        memories = (memories.filter if pinned else memories.exclude)(protection=Protection.PINNED)
    if entity_id is not None:
        if not entity_id.isdecimal():
            raise InvalidInput("entity_id is not the id of an entity.")
        memories = memories.filter(pk__in=entities.memories_of(one(caller.space.entities, entity_id)))
    return page(memories, cursor, _shown)


@router.route("GET", "/memories/{memory_id}", KeyRole.READ, replies.Memory)
def get_memory(caller: Caller, memory_id: str) -> Json:
    """A memory in any state, with its sources and what superseded it."""
    return _shown(one(_memories(caller.space), memory_id))


@router.route("GET", "/memories/{memory_id}/history", KeyRole.READ, replies.Page[replies.Change])
def get_history(caller: Caller, memory_id: str, cursor: str | None = None) -> Json:
    """All that happened to the memory, to those that it replaced and to those that replaced it."""
    return page(versions.history(one(caller.space.memories, memory_id)), cursor)


@router.route("POST", "/memories/{memory_id}/pin", KeyRole.AGENT, replies.Memory)
def pin_memory(caller: Caller, memory_id: str) -> Json:
    """A pinned memory does not fade, and changing or forgetting it needs a person."""
    return _set_pin(caller, memory_id, pinned=True)


@router.route("POST", "/memories/{memory_id}/unpin", KeyRole.ADMIN, replies.Memory)
def unpin_memory(caller: Caller, memory_id: str) -> Json:
    """Removes any protection. For admins, or an agent could unpin what it is not allowed to forget."""
    return _set_pin(caller, memory_id, pinned=False)


def _set_pin(caller: Caller, memory_id: str, *, pinned: bool) -> Json:
    spaces.require_managed(caller.space)
    pin(one(caller.space.memories, memory_id), caller.actor, pinned=pinned)
    return get_memory(caller, memory_id)


def _memories(space: Space) -> QuerySet[Memory]:
    related = ("sources", "successions", "mentions__entity__alias_of")
    return space.memories.select_related("scope").prefetch_related(*related)


def _shown(memory: Memory) -> Json:
    fading = strength.fading(memory.space)
    derived = {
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
    return derived | {name: getattr(memory, name) for name in replies.Memory.model_fields.keys() - derived}
