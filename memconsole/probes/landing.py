"""Committing a change together with what it means for the probes."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from memconsole.core.vocabulary import Actor, Reason, Tier
from memconsole.probes import moves, writing
from memconsole.probes.editing import Content
from memconsole.probes.moves import Move
from memconsole.store.change import Change
from memconsole.store.commit import PLAIN, commit
from memconsole.store.models import Changeset, Memory, Space


def land(
    space: Space,
    change: Change,
    *,
    actor: Actor,
    reason: Reason,
    probe_moves: Sequence[Move] = (),
    own_probes: Mapping[UUID, list[Content]] | None = None,
    **details: Any,
) -> Changeset | None:
    """Commits, moves the probes, and gives each memory that enters its first probes. Call it inside `spaces.locked`.

    A memory with `own_probes`, which its writer sent, gets no automatic checks.
    """
    own_probes = own_probes or {}
    changeset = commit(space, change, actor=actor, reason=reason, **details)
    writing.attach(own_probes, actor)
    if changeset:
        moves.apply(probe_moves, changeset)
        writing.write_checks([memory for memory in _entered(change, reason) if memory.id not in own_probes])
    return changeset


def _entered(change: Change, reason: Reason) -> list[Memory]:
    """The memories that are new, have come back, or have become durable."""
    restored = [document.id for document in change.restorations]
    promoted = [amendment.memory_id for amendment in change.amendments if amendment.reason == Reason.PROMOTE]
    memories = Memory.objects.select_related("scope")
    entered = [addition.memory for addition in change.additions]
    entered += memories.filter(pk__in=[*restored, *promoted])
    if reason in PLAIN:  # writing an episode again as a durable memory makes it one
        restated = [one.memory_id for one in change.amendments if one.absorbs.get("tier") == Tier.DURABLE]
        entered += memories.filter(pk__in=restated, probes=None)
    return sorted(set(entered), key=lambda memory: memory.id)
