"""An agent's changes to single memories, and waiting for the gate's answer."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, transaction

from consolidation import runs, submit
from consolidation.models import Run
from memconsole.access.models import Key, KeyRole
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput, NotFound
from memconsole.core.notes import Citation, Note
from memconsole.core.operations import Op, Operation
from memconsole.core.text import clean
from memconsole.core.vocabulary import Actor, Authority, Reason
from memconsole.store import quarantine, spaces
from memconsole.store.change import Amendment, Change
from memconsole.store.commit import commit
from memconsole.store.models import Memory, Space
from reviews import items

# How long a caller is kept waiting for the gate or the probes. Clients commonly give up after a minute.
WAIT_SECONDS = 45
UNINDEXED = "langgraph_unindexed"  # in metadata, it hides an item from a search by meaning
MOST_FORGOTTEN = limits.OPERATIONS_PER_CHANGESET * limits.MEMORIES_PER_OPERATION


def current(space: Space, memory_id: UUID) -> Memory:
    if not (memory := space.memories.filter(pk=memory_id).first()):
        raise NotFound(f"There is no memory {memory_id} in {space}.")
    if not memory.is_current:
        heirs = ", ".join(str(link.successor_id) for link in memory.successions.all())
        raise Conflict(f"Memory {memory_id} is {memory.state}{f', and {heirs} took its place' if heirs else ''}.")
    return memory


def own_words(text: str) -> Citation:
    """The source of a change that cites none. It has the lowest authority."""
    return Citation("the agent's own words", text, authority=Authority.AGENT)


def update(memory: Memory, text: str, sources: Sequence[Citation] = (), at: datetime | None = None) -> Operation:
    text = clean(text, "text", limits.TEXT_CHARS)
    return Operation(Op.UPDATE, [memory.id], [text], sources=list(sources) or [own_words(text)], observed_at=at)


def forget(ids: Sequence[UUID]) -> list[Operation]:
    if len(ids) > MOST_FORGOTTEN:
        raise InvalidInput(f"That is more than the {MOST_FORGOTTEN:,} memories that one change can forget.")
    step = limits.MEMORIES_PER_OPERATION
    return [Operation(Op.FORGET, list(ids[start : start + step])) for start in range(0, len(ids), step)]


@transaction.atomic
def vouched(space: Space, operations: list[Operation], key: Key) -> Run:
    """A changeset for which an admin key vouches, as `holds.mark` describes. Any other key's is an ordinary one."""
    run = submit.changeset(space, operations, key.actor)
    if key.can(KeyRole.ADMIN):
        run.approved_by = str(key.actor)
        run.save(update_fields=["approved_by"])
    return run


def wait(run: Run, seconds: float = WAIT_SECONDS) -> Run:
    """The run when it has finished, or as it stands when the time is up."""
    # The connection goes back to the pool, which a few waiting callers would otherwise drain.
    return runs.see_through(
        run, patience=items.WORKER_SECONDS, deadline=seconds, each_poll=lambda _: connection.close()
    )


def check_metadata(memory: Memory, metadata: dict[str, Any]) -> dict[str, Any]:
    """The memory's metadata with this laid over it."""
    if kinds := quarantine.kinds(Note("-", metadata=metadata)):
        raise InvalidInput(f"metadata seems to hold a secret ({kinds[0]}). Take it out.")
    return Note(memory.text, metadata=memory.metadata | metadata).metadata


def relabelling(memory: Memory, metadata: dict[str, Any]) -> Operation | None:
    """The operation by which metadata must go, if it overwrites what a filter may find the memory by."""
    check_metadata(memory, metadata)
    present = {UNINDEXED: False} | memory.metadata
    overwrites = any(present.get(name, value) != value for name, value in metadata.items())
    return Operation(Op.RELABEL, [memory.id], traits=metadata) if overwrites else None


def add_metadata(memory: Memory, metadata: dict[str, Any], actor: Actor) -> None:
    """For names that it does not have yet, which need no gate."""
    spaces.require_managed(memory.space)
    with spaces.locked(memory.space) as locked:
        stored = current(locked, memory.id)
        merged = check_metadata(stored, metadata) | stored.metadata
        change = Change(amendments=[Amendment(memory.id, Reason.UPDATE, sets={"metadata": merged})])
        commit(locked, change, actor=actor, reason=Reason.UPDATE)
