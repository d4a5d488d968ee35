"""Mem0's updates and deletes. Each call is one changeset, and raises unless that has landed."""

from collections.abc import Sequence

from consolidation import explain
from consolidation.models import Outcome
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api.common import Json
from memconsole.api.mem0 import filters, rows
from memconsole.api.mem0.bodies import UpdateIn
from memconsole.changing import changes
from memconsole.core.errors import Conflict, InvalidInput, UserError
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural
from memconsole.core.vocabulary import State
from memconsole.store import spaces
from memconsole.store.models import Memory
from memconsole.text.split import split
from reviews.queues.memories import erase_quarantined

WAIT_SECONDS = 240  # the client gives up after 300


class Unfinished(UserError):
    status = 504


def update(caller: Caller, updates: Sequence[tuple[str, UpdateIn]]) -> None:
    """Takes each memory's id and what to change. Metadata changes only once all the texts have."""
    operations = []
    for memory_id, body in updates:
        memory = rows.latest(caller.space, memory_id)
        if body.text is None and (body.timestamp is not None or body.metadata is None):
            raise InvalidInput("An update takes text or metadata, and timestamp only beside text.")
        changes.check_metadata(memory, rows.metadata_of(body.metadata or {}, {}))
        if body.text is not None:
            operations.append(_replacement(memory, body.text, body.timestamp))
    if operations:
        _land(caller, operations)
    labelled = [(rows.latest(caller.space, memory_id), body.metadata) for memory_id, body in updates if body.metadata]
    if relabellings := list(filter(None, (changes.relabelling(memory, metadata) for memory, metadata in labelled))):
        _land(caller, relabellings)
    for memory, metadata in labelled:
        changes.add_metadata(memory, metadata, caller.actor)


def delete(caller: Caller, memory_ids: Sequence[str]) -> int:
    """How many memories went. After a fold, two ids stand for one."""
    ids = sorted({rows.latest(caller.space, memory_id).id for memory_id in memory_ids})
    _land(caller, changes.forget(ids))
    return len(ids)


def delete_where(caller: Caller, wanted: Json) -> Json:
    """The count of what went. If the key cannot erase quarantined writes that match, theirs too, with a message."""
    condition = filters.condition(caller.space, wanted)
    spaces.require_managed(caller.space)
    found = caller.space.memories.filter(condition).order_by("id").values_list("id", flat=True)
    if ids := list(found.filter(state=State.CURRENT)[: changes.MOST_FORGOTTEN + 1]):
        _land(caller, changes.forget(ids))
    withheld = list(found.filter(state=State.QUARANTINED))
    if withheld and not caller.key.can(KeyRole.ADMIN):
        message = (
            f"Deleted {plural(len(ids), 'memory', 'memories')}, but not {len(withheld):,} in quarantine. "
            "Only erasing removes those: call again with an admin key, or decide under Review."
        )
        return {"message": message, "deleted": len(ids), "quarantined": len(withheld)}
    if withheld:
        erase_quarantined(caller.space, withheld, caller.actor)
    return {"deleted": len(ids) + len(withheld)}


def _replacement(memory: Memory, text: str, timestamp: float | str | None) -> Operation:
    """Mem0's update replaces the whole text. If that only drops sentences, they are openly forgotten."""
    operation = changes.update(memory, text, at=None if timestamp is None else filters.moment(timestamp, "timestamp"))
    if not set(split(operation.texts[0])) < set(split(memory.text)):
        return operation
    if timestamp is not None:
        raise InvalidInput("timestamp is not supported on an update that drops sentences.")
    return Operation(Op.FORGET, operation.ids, operation.texts, sources=operation.sources)


def _land(caller: Caller, operations: list[Operation]) -> None:
    run = changes.wait(changes.vouched(caller.space, operations, caller.key), WAIT_SECONDS)
    if not run.is_finished:
        raise Unfinished(f"Nothing has changed yet: run {run.id} is still at the gate, and goes on.")
    outcome = run.proposals.get().outcome
    if outcome != Outcome.LANDED:
        held = " Nothing has changed yet: approve it under Review, in the Held queue."
        raise Conflict(f"{explain.refusal(run)}{held if outcome == Outcome.HELD else ''} (Run {run.id}.)")
