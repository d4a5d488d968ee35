"""Memories as Mem0's rows, and Mem0's identities as scopes."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import F

from memconsole.api.common import Json, one
from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import State
from memconsole.recalling import versions
from memconsole.store.models import Entry, Memory, Space

# A scope has one part for these two. As on import, they are kept in the metadata under their own names.
IN_PROJECT = ("app_id", "run_id")
IDENTITIES = ("user_id", "agent_id", *IN_PROJECT)
FIELDS = ("id", "memory", *IDENTITIES, "metadata", "categories", "expiration_date", "created_at", "updated_at")


def scope_of(identity: dict[str, str]) -> ScopeKey:
    project = "/".join(identity[name] for name in IN_PROJECT if name in identity)
    return ScopeKey(identity.get("user_id", ""), identity.get("agent_id", ""), project)


def metadata_of(given: dict[str, Any], identity: dict[str, str]) -> dict[str, Any]:
    for name in IN_PROJECT:
        if name in given and given[name] != identity.get(name):
            raise InvalidInput(f"metadata.{name} is kept for the memory's own {name}. Use another name.")
    return given | {name: identity[name] for name in IN_PROJECT if name in identity}


def latest(space: Space, memory_id: str) -> Memory:
    """The current memory that an id stands for, however often it has been updated or folded since."""
    memory = space.memories.get(pk=versions.later(one(space.memories, memory_id).id)[-1])
    if not memory.is_current:
        raise NotFound(f"Memory {memory_id} is {memory.state}.")
    return memory


def rows(ids: Sequence[UUID]) -> list[Json]:
    """In the same order. Each goes by the id of its first version."""
    lines = versions.earlier(ids)
    found = Memory.objects.select_related("scope").in_bulk({*ids, *(line[0] for line in lines.values())})
    return [_row(found[memory_id], found[lines[memory_id][0]]) for memory_id in ids]


def _row(memory: Memory, first: Memory) -> Json:
    return {
        "id": first.id,
        "memory": memory.text,
        **_identity(memory),
        "metadata": {name: value for name, value in memory.metadata.items() if name not in IN_PROJECT} or None,
        "categories": memory.tags,
        "expiration_date": memory.expires_at and memory.expires_at.date(),
        "created_at": first.observed_at,
        "updated_at": memory.created_at,
    }


def _identity(memory: Memory) -> Json:
    kept = {name: memory.metadata[name] for name in IN_PROJECT if name in memory.metadata}
    named = {"user_id": memory.scope.user, "agent_id": memory.scope.agent, **(kept or {"app_id": memory.scope.project})}
    return {name: named.get(name) or None for name in IDENTITIES}


def history(memory: Memory) -> list[Json]:
    line = versions.earlier([memory.id])[memory.id] + versions.later(memory.id)[1:]
    moves = Entry.objects.filter(memory__in=line).exclude(state=F("previous_state"))
    # A later version's arrival is the update that the entry before it tells of.
    moves = moves.exclude(memory__in=line[1:], previous_state="")
    entries = list(moves.select_related("memory__scope", "changeset").order_by("id"))
    heirs = Memory.objects.in_bulk([min(entry.successors) for entry in entries if entry.successors])

    def event(entry: Entry) -> Json:
        if entry.state in (State.CURRENT, State.QUARANTINED):
            return {"event": "ADD", "old_memory": None, "new_memory": entry.memory.text}
        new = heirs[min(entry.successors)].text if entry.successors else None
        return {"event": "UPDATE" if entry.successors else "DELETE", "old_memory": entry.memory.text, "new_memory": new}

    return [
        {"id": str(entry.pk), "memory_id": memory.id, **event(entry), **_identity(entry.memory)}
        | dict.fromkeys(("created_at", "updated_at"), entry.changeset.at)
        for entry in entries
    ]
