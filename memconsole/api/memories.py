"""Routes that write, read and pin memories."""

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
from memconsole.api import replies
from memconsole.api.common import Body, Json, ScopeIn, idempotent, job_route, key_of, one, open_space, page
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, OwnProbe
from memconsole.core.vocabulary import EventKind, MemoryType, Priority, Protection, Role, State, TaskOutcome, Tier
from memconsole.recalling import versions
from memconsole.remembering import events
from memconsole.remembering.remember import pin, remember
from memconsole.schemas.inputs import OwnProbeIn, SourceIn
from memconsole.store import entities, spaces, strength
from memconsole.store.models import Entry, Memory, Space

router = Router()

TierName = Literal["working", "episodic", "candidate", "durable"]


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
    tier: TierName | None = None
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


@router.post("/{space}/memories", response=replies.Results[replies.Written])
@idempotent()
def write_memories(request: HttpRequest, space: str, body: WriteIn) -> Json:
    """Stores all the memories or none. They can be recalled on return, and the results are in their order."""
    found = open_space(request, space, KeyRole.AGENT)
    notes = [memory.note(position) for position, memory in enumerate(body.memories)]
    return {"results": [vars(written) for written in remember(found, notes, key_of(request).actor)]}


@router.post("/{space}/events", response=replies.Results[replies.Recorded])
@idempotent()
def write_events(request: HttpRequest, space: str, body: EventsIn) -> Json:
    """Keeps raw messages and tool results as sources. What they tell becomes episodes."""
    found = open_space(request, space, KeyRole.AGENT)
    recorded = events.record(found, [event.event(n) for n, event in enumerate(body.events)], key_of(request).actor)
    return {"results": [asdict(result) for result in recorded]}


@job_route(router, "/{space}/snapshot", "PUT")
def put_snapshot(request: HttpRequest, space: str, body: SnapshotIn) -> UUID:
    """Records the whole of an outside store in a mirror space, and tests it."""
    found = open_space(request, space, KeyRole.AGENT)
    notes = [memory.note(position) for position, memory in enumerate(body.memories)]
    return submit.snapshot(found, notes, key_of(request).actor, body.taken_at).id


@router.get("/{space}/memories", response=replies.Page[replies.Memory])
def list_memories(
    request: HttpRequest,
    space: str,
    state: State | Literal["all"] = State.CURRENT,
    pinned: bool | None = None,
    entity_id: str | None = None,
    cursor: str | None = None,
) -> Json:
    """The current memories, or those in another state. The pinned ones are the agent's core memory."""
    found = open_space(request, space, KeyRole.READ)
    memories = _memories(found) if state == "all" else _memories(found).filter(state=state)
    if pinned is not None:
        memories = (memories.filter if pinned else memories.exclude)(protection=Protection.PINNED)
    if entity_id is not None:
        if not entity_id.isdecimal():
            raise InvalidInput("entity_id is not the id of an entity.")
        memories = memories.filter(pk__in=entities.memories_of(one(found.entities.all(), entity_id)))
    return page(memories, cursor, _shown)


@router.get("/{space}/memories/{memory_id}", response=replies.Memory)
def get_memory(request: HttpRequest, space: str, memory_id: str) -> Json:
    """A memory in any state, with its sources and what superseded it."""
    return _shown(one(_memories(open_space(request, space, KeyRole.READ)), memory_id))


@router.get("/{space}/memories/{memory_id}/history", response=replies.Page[replies.Change])
def get_history(request: HttpRequest, space: str, memory_id: str, cursor: str | None = None) -> Json:
    """All that happened to the memory, to those that it replaced and to those that replaced it."""
    memory = one(open_space(request, space, KeyRole.READ).memories.all(), memory_id)
    return page(versions.history(memory), cursor, change)


@router.post("/{space}/memories/{memory_id}/pin", response=replies.Memory)
def pin_memory(request: HttpRequest, space: str, memory_id: str) -> Json:
    """A pinned memory does not fade, and changing or forgetting it needs a person."""
    return _set_pin(request, open_space(request, space, KeyRole.AGENT), memory_id, pinned=True)


@router.post("/{space}/memories/{memory_id}/unpin", response=replies.Memory)
def unpin_memory(request: HttpRequest, space: str, memory_id: str) -> Json:
    """Removes any protection. For admins, or an agent could unpin what it is not allowed to forget."""
    return _set_pin(request, open_space(request, space, KeyRole.ADMIN), memory_id, pinned=False)


def _set_pin(request: HttpRequest, space: Space, memory_id: str, *, pinned: bool) -> Json:
    spaces.require_managed(space)
    pin(one(space.memories.all(), memory_id), key_of(request).actor, pinned=pinned)
    return _shown(one(_memories(space), memory_id))


def change(entry: Entry) -> Json:
    what = {name: getattr(entry, name) for name in ("memory_id", "kind", "state", "reason")}
    when = {"at": entry.changeset.at, "actor": entry.changeset.actor, "ledger_id": entry.changeset_id}
    return what | when | {"text": entry.memory.text, "superseded_by": entry.successors}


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
