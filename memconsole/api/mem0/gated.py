"""Mem0's updates and deletes. Each call is one changeset, and raises unless that has landed."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q

from consolidation import explain
from consolidation.models import Outcome
from memconsole.access.models import Key, KeyRole
from memconsole.api.mem0 import filters, rows
from memconsole.api.mem0.bodies import UpdateIn
from memconsole.changing import changes
from memconsole.core.errors import Conflict, InvalidInput, UserError
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural
from memconsole.core.vocabulary import State
from memconsole.store import spaces
from memconsole.store.models import Memory, Space
from memconsole.text.split import split
from reviews.queues.memories import erase_quarantined

WAIT_SECONDS = 240  # the client gives up after 300


class Unfinished(UserError):
    status = 504


class DeletionCounts(NamedTuple):
    deleted: int
    quarantined: int  # writes that match, and that this key cannot erase

    def shortfall(self) -> str:
        return (
            f"Deleted {plural(self.deleted, 'memory', 'memories')}, but not {self.quarantined:,} in quarantine. "
            "Only erasing removes those: call again with an admin key, or decide under Review."
        )


def update(space: Space, updates: Sequence[tuple[str, UpdateIn]], key: Key) -> None:
    """Takes each memory's id and what to change. Metadata changes only once all the texts have."""
    operations = []
    for memory_id, body in updates:
        memory = rows.latest(space, memory_id)
        if body.text is None and (body.timestamp is not None or body.metadata is None):
            raise InvalidInput("An update takes text or metadata, and timestamp only beside text.")
        changes.check_metadata(memory, rows.metadata_of(body.metadata or {}, {}))
        if body.text is not None:
            operations.append(_replacement(memory, body.text, body.timestamp))
    if operations:
        _land(space, operations, key)
    labelled = [(rows.latest(space, memory_id), body.metadata) for memory_id, body in updates if body.metadata]
    if relabellings := list(filter(None, (changes.relabelling(memory, metadata) for memory, metadata in labelled))):
        _land(space, relabellings, key)
    for memory, metadata in labelled:
        changes.add_metadata(memory, metadata, key.actor)


def delete(space: Space, memory_ids: Sequence[str], key: Key) -> int:
    """How many memories went. After a fold, two ids stand for one."""
    ids = sorted({rows.latest(space, memory_id).id for memory_id in memory_ids})
    _land(space, changes.forget(ids), key)
    return len(ids)


def delete_where(space: Space, condition: Q, key: Key) -> DeletionCounts:
    spaces.require_managed(space)
    found = space.memories.filter(condition).order_by("id").values_list("id", flat=True)
    if ids := list(found.filter(state=State.CURRENT)[: changes.MOST_FORGOTTEN + 1]):
        _land(space, changes.forget(ids), key)
    withheld = list(found.filter(state=State.QUARANTINED))
    if not key.can(KeyRole.ADMIN):
        return DeletionCounts(len(ids), len(withheld))
    if withheld:
        erase_quarantined(space, withheld, key.actor)
    return DeletionCounts(len(ids) + len(withheld), 0)


def _replacement(memory: Memory, text: str, timestamp: float | str | None) -> Operation:
    """Mem0's update replaces the whole text. If that only drops sentences, they are openly forgotten."""
    operation = changes.update(memory, text, at=None if timestamp is None else filters.moment(timestamp, "timestamp"))
    if not set(split(operation.texts[0])) < set(split(memory.text)):
        return operation
    if timestamp is not None:
        raise InvalidInput("timestamp is not supported on an update that drops sentences.")
    return Operation(Op.FORGET, operation.ids, operation.texts, sources=operation.sources)


def _land(space: Space, operations: list[Operation], key: Key) -> None:
    run = changes.wait(changes.vouched(space, operations, key), WAIT_SECONDS)
    if not run.is_finished:
        raise Unfinished(f"Nothing has changed yet: run {run.id} is still at the gate, and goes on.")
    outcome = run.proposals.get().outcome
    if outcome != Outcome.LANDED:
        held = (
            " Nothing has changed yet: approve it under Review, in the Held queue." if outcome == Outcome.HELD else ""
        )
        raise Conflict(f"{explain.refusal(run)}{held} (Run {run.id}.)")
