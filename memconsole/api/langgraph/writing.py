"""Putting and deleting items. A new item is a plain write, and any other change goes through the gate."""

import time

from consolidation import explain
from consolidation.models import Outcome
from memconsole.access.keys import Caller
from memconsole.api.common import Json
from memconsole.api.langgraph import items
from memconsole.api.langgraph.items import Address, StoreItem
from memconsole.changing import changes
from memconsole.changing.changes import UNINDEXED
from memconsole.core.errors import Conflict
from memconsole.core.notes import Note
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Tier
from memconsole.remembering.remember import remember
from memconsole.store import spaces, writes
from memconsole.store.models import Space

WAIT_SECONDS = 240  # the store gives up after 300
LANDED: Json = {"outcome": Outcome.LANDED, "detail": "Done."}
QUARANTINED = "The value seems to hold a secret or a planted instruction. It waits in the Quarantine queue."


class _Overtaken(Exception):
    """Another call changed the item first."""


def write(caller: Caller, address: Address, text: str | None, *, indexed: bool = True) -> Json:
    """Without a text, it deletes the item.

    A graph's parallel nodes may write one key at once. A call that is overtaken starts again from what is there.
    """
    spaces.require_managed(caller.space)
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return _attempt(caller, address, text, deadline - time.monotonic(), indexed=indexed)
        except _Overtaken:
            if time.monotonic() >= deadline:
                raise Conflict("Other calls kept changing this item, and this one has changed nothing.") from None


def _attempt(caller: Caller, address: Address, text: str | None, seconds: float, *, indexed: bool) -> Json:
    item = items.find(caller.space, address)
    if text is None:
        return _gated(caller, address, item, changes.forget(item.ids), seconds) if item else LANDED
    if item is None:
        return _add(caller, address, text, indexed=indexed)
    reply = LANDED
    if item.text != text:
        # A put is the reuse of a key: the new value is all that still holds.
        overwrite = Operation(Op.UPDATE, item.ids, [text], sources=[changes.own_words(text)], is_whole=True)
        reply = _gated(caller, address, item, [overwrite], seconds)
    if reply["outcome"] == Outcome.LANDED and item.is_indexed != indexed:
        item = items.find(caller.space, address) or item
        relabel = Operation(Op.RELABEL, item.ids[-1:], traits={UNINDEXED: not indexed})
        reply = _gated(caller, address, item, [relabel], seconds)
    return reply


def _add(caller: Caller, address: Address, text: str, *, indexed: bool) -> Json:
    def check_that_it_is_alone(locked: Space) -> None:
        item = items.find(locked, address)
        if item and item.text != text:
            raise _Overtaken

    metadata = address.metadata() | ({} if indexed else {UNINDEXED: True})
    # The tier is stated, or a value that reads like small talk would expire.
    note = Note(text, address.scope(), metadata=metadata, tier=Tier.DURABLE)
    (written,) = remember(caller.space, [note], caller.actor, along=check_that_it_is_alone)
    if written.outcome == writes.WriteResult.QUARANTINED:
        return {"outcome": "quarantined", "detail": QUARANTINED}
    if written.outcome == writes.WriteResult.FOLDED:  # into a memory that was written to this scope by another way
        changes.add_metadata(caller.space.memories.get(pk=written.id), metadata, caller.actor)
    return LANDED


def _gated(caller: Caller, address: Address, item: StoreItem, operations: list[Operation], seconds: float) -> Json:
    run = changes.wait(changes.vouched(caller.space, operations, caller.key), seconds)
    outcome = run.proposals.get().outcome if run.is_finished else None
    if outcome in (None, Outcome.APPROVED):  # if a person was quick, it is at the gate again
        return {"outcome": "pending", "detail": "The change is still at the gate, and goes on.", "job_id": run.id}
    if outcome not in (Outcome.LANDED, Outcome.HELD):
        outcome, now = Outcome.REFUSED, items.find(caller.space, address)
        if now is None or now.ids != item.ids:
            raise _Overtaken
    return {"outcome": outcome, "detail": explain.refusal(run), "job_id": run.id}
