"""What rules an operation out before any model is asked."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from memconsole.core.operations import Op, Operation
from memconsole.store import clock
from memconsole.store.models import Memory


def fault(operation: Operation, memories: Mapping[UUID, Memory]) -> str:
    """Why the operation cannot apply to these current memories, or "" if it can."""
    named = [*operation.ids, *([operation.into] if operation.into else [])]
    if gone := [memory_id for memory_id in named if memory_id not in memories]:
        return f"Memory {gone[0]} is no longer current."
    joins = operation.texts or operation.op not in (Op.FORGET, Op.PROMOTE)
    if joins and len({memories[memory_id].scope_id for memory_id in named}) > 1:
        return "The memories belong to different scopes, and nothing is joined across scopes."
    if operation.op == Op.UPDATE:
        if not operation.into and not operation.sources:
            return "An update must cite the source of the newer fact."
        if time_of_change(operation, memories) < max(memories[i].last_observed_at for i in operation.ids):
            return "The replacement was observed before the memory that it would supersede."
    return ""


def time_of_change(operation: Operation, memories: Mapping[UUID, Memory]) -> datetime:
    """When the newer fact of an update became true."""
    last_true = max(memories[memory_id].last_observed_at for memory_id in operation.ids)
    if operation.observed_at or not operation.into:
        return operation.observed_at or max(clock.now(), last_true)
    newer = memories[operation.into]
    return newer.observed_at if newer.observed_at >= last_true else newer.last_observed_at
