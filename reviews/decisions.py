"""Deciding on items, and taking a decision back."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction

from consolidation import submit
from consolidation.models import Proposal, Run
from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.text import check_storable, clean
from memconsole.core.vocabulary import Actor
from memconsole.probes import editing, suite
from memconsole.probes.models import Probe
from memconsole.store import clock, locks, spaces
from memconsole.store.models import Space
from reviews import queues
from reviews.corrections import withdraw_approvals
from reviews.items import EDIT, Item, Queue, landed
from reviews.models import Decision


@dataclass(frozen=True)
class SeenItem:
    """An item as it was when a person saw it."""

    queue: Queue
    item_id: UUID
    version: str


def decide(
    space: Space,
    seen: SeenItem,
    verdict: str,
    person: Actor,
    *,
    data: Any = None,
    note: str = "",
    batch: UUID | None = None,
    alike: Sequence[SeenItem] = (),
) -> Decision:
    """`data` fills the item's form, for an edit. `batch` marks one of several decisions made at once.

    Any other verdict also holds for those of `alike` that are still open and still like it, and is undone with them.
    """
    if not person.is_person:
        raise Forbidden("Only a person can decide a review item.")
    choice = next((choice for choice in seen.queue.choices if choice.verdict == verdict), None)
    if not choice or (batch and not choice.in_bulk):
        raise InvalidInput(f"{verdict[:40]!r} is not a choice here.")
    note = check_storable(note.strip(), "The note", limits.QUERY_CHARS)
    made = {"verdict": verdict, "actor": str(person), "note": note, "batch": batch or clock.new_id()}
    with _one_at_a_time(seen.item_id):
        item = _as_seen(space, seen)
        if batch and item.protected:
            raise Forbidden("A protected memory is never decided in bulk.")
        form = seen.queue.form(item, data) if verdict == EDIT else None
        if form and not form.is_valid():
            raise InvalidInput("Nothing was saved. See the form below.")
        like_it = list(_like(space, item, alike)) if choice.holds_for_alike else []
        decision = _carry_out(item, Decision(space=space, in_bulk=bool(batch), **made), form)
    for one in like_it:  # read again, since the first decision may have given it another memory
        with suppress(Conflict), _one_at_a_time(one.id):
            if again := item.queue.find(space, one.id):
                _carry_out(again, Decision(space=space, in_bulk=True, **made))
    return decision


def _like(space: Space, item: Item, seen: Sequence[SeenItem]) -> Iterator[Item]:
    for one in seen if item.likeness else ():
        with suppress(Conflict):
            other = _as_seen(space, one)
            if other.queue is item.queue and other.likeness == item.likeness:
                yield other


def _carry_out(item: Item, decision: Decision, form: Any = None) -> Decision:
    """Does what the decision says, and saves it with what came of it."""
    decision.queue, decision.item_id, decision.proposed = item.queue.name, item.id, item.queue.proposed(item.cause)
    effect = item.queue.decide(decision.space, item.cause, decision.verdict, Actor.parse(decision.actor), form)
    if effect.undo is not None and effect.run and effect.run.changeset:
        effect.undo["revision"] = effect.run.changeset.revision
    decision.memory_id, decision.undo, decision.run = next(iter(item.memory_ids), None), effect.undo, effect.run
    decision.probe, decision.probe_author, decision.result = effect.probe, effect.probe_author, effect.result
    decision.save(force_insert=True)
    if effect.retires:
        _retire_with(decision, effect.retires)
    return decision


def _retire_with(decision: Decision, probes: Sequence[Probe]) -> None:
    """Retires the probes as if each had been rejected, but in a few statements, since one loss can break thousands."""
    with spaces.locked(decision.space) as space:
        active = list(space.probes.filter(pk__in=[probe.id for probe in probes], active=True, approved_by=""))
        space.probes.filter(pk__in=[probe.id for probe in active]).update(active=False)
        spaces.void_audits(space)
        made = {"actor": decision.actor, "note": "The loss was accepted.", "batch": decision.batch, "in_bulk": True}
        Decision.objects.bulk_create(_switching(probe, "reject", memory_id=probe.memory_id, **made) for probe in active)


def _switching(probe: Probe, verdict: str, **made: Any) -> Decision:
    """The record of a probe that was written or retired outside its queue."""
    standing, is_active = editing.standing(probe), verdict == "write"
    earlier, left = standing | {"active": not is_active}, standing | {"active": is_active}
    made |= {"verdict": verdict, "proposed": queues.PROBES.proposed(probe), "undo": {"earlier": earlier, "left": left}}
    return Decision(space_id=probe.space_id, queue=queues.PROBES.name, item_id=probe.id, probe=probe, **made)


def made_with(decision: Decision) -> int:
    """How many items of its queue the one choice decided."""
    return decision.space.decisions.filter(batch=decision.batch, queue=decision.queue, at__gte=decision.at).count()


def decide_many(space: Space, seen: list[SeenItem], verdict: str, person: Actor, note: str = "") -> int:
    """How many were decided. Items that are protected, or have changed, are left as they are."""
    batch, decided = clock.new_id(), 0
    for one in seen:
        with suppress(Conflict, Forbidden):
            decide(space, one, verdict, person, note=note, batch=batch)
            decided += 1
    return decided


def write_probe(probe: Probe, content: editing.Content, person: Actor) -> None:
    editing.create(probe, content, person)
    suite.run_some(probe.space, [probe])
    _switching(probe, "write", actor=str(person)).save(force_insert=True)


def overrule(proposal: Proposal, person: Actor, reason: str) -> Run:
    """The reason is kept as the decision's note, where the ledger's page shows it and an erasure can reach it."""
    reason = clean(reason, "The reason", limits.QUERY_CHARS)
    with transaction.atomic():
        run = submit.overrule(proposal, person)
        about = {"item_id": proposal.pk, "memory_id": proposal.memory_ids[0], "run": run}
        said = {"note": reason, "proposed": queues.HELD.proposed(proposal)}
        run.space.decisions.create(queue="held", verdict="overrule", actor=str(person), **about, **said)
    return run


def last_of(space: Space, person: Actor) -> Decision | None:
    """Returns the person's latest decision that can be undone.

    Of several that were made at once, the one that the rest followed.
    """
    standing = space.decisions.filter(actor=str(person), undone_at=None, undo__isnull=False).order_by("id")
    last = standing.last()
    return standing.filter(batch=last.batch).first() if last and last.in_bulk else last


def undo(space: Space, batch: UUID, person: Actor) -> list[Decision]:
    """Takes back one of the person's own decisions, or all of one bulk action."""
    with _one_at_a_time(batch):
        made = list(space.decisions.filter(batch=batch, actor=str(person), undone_at=None).order_by("-id"))
        if not made:
            raise Conflict("That decision has already been undone.")
        for decision in made:
            if decision.undo is None:
                raise Conflict(f"That decision ({decision.verdict}) cannot be undone.")
            try:
                _take_back(space, decision, decision.undo, person)
            except Conflict:
                # Something has built on it. It would otherwise stand in the way of every earlier decision.
                space.decisions.filter(pk=decision.pk).update(undo=None)
                raise
    return made


def _take_back(space: Space, decision: Decision, undo: dict[str, Any], person: Actor) -> None:
    with _one_at_a_time(decision.item_id):
        if revision := undo.get("revision"):
            landed(submit.revert(space.changesets.get(revision=revision), person))
        withdraw_approvals(space, undo)
        queues.named(decision.queue).undo(space, decision.item_id, undo)
        space.decisions.filter(pk=decision.pk).update(undone_at=clock.now())


def outcome(decision: Decision) -> str:
    """What came of it, in a sentence."""
    if decision.run and not decision.run.is_finished:
        return "It is still at the gate."
    if decision.run and not decision.run.changeset_id:
        return "The gate refused it, so nothing changed."
    choices = queues.named(decision.queue).choices
    return next((choice.effect for choice in choices if choice.verdict == decision.verdict), "")


def _as_seen(space: Space, seen: SeenItem) -> Item:
    item = seen.queue.find(space, seen.item_id)
    if item and item.version == seen.version:
        return item
    if other := space.decisions.filter(item_id=seen.item_id, undone_at=None).order_by("id").last():
        name = Actor.parse(other.actor).name
        raise Conflict(f"{name} decided this item after you opened it ({other.verdict}). Yours was not applied.")
    what = "has changed since you opened it" if item else "closed after you opened it, because its cause is gone"
    raise Conflict(f"This item {what}. Your decision was not applied.")


def _one_at_a_time(subject: UUID) -> AbstractContextManager[bool]:
    """A decision may wait for the gate, and no transaction may stay open that long."""
    return locks.exclusive(f"deciding:{subject}")
