"""A person's own word as an operation, and landing it."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from consolidation import submit
from consolidation.models import Run
from memconsole.core.errors import Conflict
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Actor
from memconsole.engine.follow.patches import Patch
from memconsole.engine.propose import conflicts
from memconsole.store import clock, spaces
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Space
from memconsole.text import editing
from reviews.items import Effect, landed

INSEPARABLE = "That memory says more than the disputed sentence, and the two cannot be parted. Edit it."


def correction(memories: list[Memory], text: str, person: Actor) -> Operation:
    """An update whose source is the person's own word."""
    ids = [memory.id for memory in memories]
    return Operation(Op.UPDATE, ids, [text], sources=[Citation.by_reviewer(person, text)])


def withdrawal(newer: Memory, older: Memory, person: Actor) -> Operation:
    """Takes the newer memory's disputed value out, and keeps whatever else it says."""
    patches = [Patch(*pair) for pair in conflicts.between(older.text, newer.text, Models(newer.space))]
    rest = editing.edited(newer.text, {one.new: one.reversed if one.adds else "" for one in patches})
    if rest is None:
        rest = editing.edited(newer.text, {one.new: one.reversed for one in patches})
    if rest is None or not patches:
        raise Conflict(INSEPARABLE)
    texts = [rest] if rest else []
    return Operation(Op.FORGET, [newer.id], texts, sources=[Citation.by_reviewer(person, text) for text in texts])


def corrected(space: Space, operation: Operation, person: Actor) -> Effect:
    """Lands a person's own update."""
    run = landed(submit.changeset(space, [operation], person))
    own_words = next((source.quote for source in operation.sources), "")
    return replace(with_its_answers_approved(space, run, person), result=own_words)


def with_its_answers_approved(space: Space, run: Run, person: Actor, among: list[UUID] | None = None) -> Effect:
    """A person who has agreed to a change is not asked again about the answers that it changed in these memories."""
    with spaces.locked(space):
        changed = space.probes.filter(approved_by="", changed_from__moves__changeset=run.changeset)
        changed = changed.filter(changed_from__memory__in=among) if among else changed
        ids, now = sorted({str(probe_id) for probe_id in changed.values_list("id", flat=True)}), clock.now()
        changed.update(approved_by=str(person), approved_at=now)
        spaces.void_audits(space)
    return Effect({"approved": ids, "approved_at": now.isoformat()}, run)


def withdraw_approvals(space: Space, undo: dict[str, Any]) -> None:
    """Withdraws the approvals that came with a decision on a change, unless the probe was approved again since."""
    if undo.get("approved"):
        with spaces.locked(space):
            given = space.probes.filter(pk__in=undo["approved"], approved_at=undo["approved_at"])
            given.update(approved_by="", approved_at=None)
            spaces.void_audits(space)
