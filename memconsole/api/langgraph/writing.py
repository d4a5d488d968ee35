"""Putting and deleting items. A new item is a plain write, and any other change goes through the gate."""

import time
from collections.abc import Callable

from consolidation import explain
from consolidation.models import Outcome, Run
from memconsole.access.models import Key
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
QUARANTINED = "The value seems to hold a secret or a planted instruction. It waits in the Quarantine queue."


class _Overtaken(Exception):
    """Another call changed the item first."""


def put(space: Space, address: Address, text: str, key: Key, *, indexed: bool) -> Json:
    def attempt(seconds: float) -> Json:
        item = items.find(space, address)
        if item is None:
            return _add(space, address, text, key, indexed=indexed)
        reply = _landed()
        if item.text != text:
            # A put is the reuse of a key: the new value is all that still holds.
            overwrite = Operation(Op.UPDATE, item.ids, [text], sources=[changes.own_words(text)], is_whole=True)
            reply = _gated(space, address, item, [overwrite], key, seconds)
        if reply["outcome"] == Outcome.LANDED and item.is_indexed != indexed:
            item = items.find(space, address) or item
            relabel = Operation(Op.RELABEL, item.ids[-1:], traits={UNINDEXED: not indexed})
            reply = _gated(space, address, item, [relabel], key, seconds)
        return reply

    return _last_one_wins(space, attempt)


def delete(space: Space, address: Address, key: Key) -> Json:
    def attempt(seconds: float) -> Json:
        item = items.find(space, address)
        return _gated(space, address, item, changes.forget(item.ids), key, seconds) if item else _landed()

    return _last_one_wins(space, attempt)


def _last_one_wins(space: Space, attempt: Callable[[float], Json]) -> Json:
    """A graph's parallel nodes may write one key at once. A call that is overtaken starts again from what is there."""
    spaces.require_managed(space)
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return attempt(deadline - time.monotonic())
        except _Overtaken:
            if time.monotonic() >= deadline:
                raise Conflict("Other calls kept changing this item, and this one has changed nothing.") from None


def _add(space: Space, address: Address, text: str, key: Key, *, indexed: bool) -> Json:
    def check_that_it_is_alone(locked: Space) -> None:
        item = items.find(locked, address)
        if item and item.text != text:
            raise _Overtaken

    metadata = address.metadata() | ({} if indexed else {UNINDEXED: True})
    # The tier is stated, or a value that reads like small talk would expire.
    note = Note(text, address.scope(), metadata=metadata, tier=Tier.DURABLE)
    (written,) = remember(space, [note], key.actor, along=check_that_it_is_alone)
    if written.outcome == writes.WriteResult.QUARANTINED:
        return {"outcome": "quarantined", "detail": QUARANTINED}
    if written.outcome == writes.WriteResult.FOLDED:  # into a memory that was written to this scope by another way
        changes.add_metadata(space.memories.get(pk=written.id), metadata, key.actor)
    return _landed()


def _gated(
    space: Space, address: Address, item: StoreItem, operations: list[Operation], key: Key, seconds: float
) -> Json:
    run = changes.wait(changes.vouched(space, operations, key), seconds)
    outcome = _outcome(run)
    if outcome == Outcome.REFUSED:
        now = items.find(space, address)
        if now is None or now.ids != item.ids:
            raise _Overtaken
    detail = "The change is still at the gate, and goes on." if outcome == "pending" else explain.refusal(run)
    return {"outcome": outcome, "detail": detail, "job_id": run.id}


def _outcome(run: Run) -> str:
    if not run.is_finished:
        return "pending"
    outcome = run.proposals.get().outcome
    if outcome == Outcome.APPROVED:  # a person was quick, and it is at the gate again
        return "pending"
    return outcome if outcome in (Outcome.LANDED, Outcome.HELD) else Outcome.REFUSED


def _landed() -> Json:
    return {"outcome": Outcome.LANDED, "detail": "Done."}
