"""Asking for a run. Each function returns at once, and a worker does the rest."""

from collections import defaultdict
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Max, QuerySet

from consolidation import explain, leases, lifecycle
from consolidation.models import Outcome, Proposal, Run, RunKind, RunStatus, Snapshot, Trigger, Veto
from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from memconsole.core.notes import Note, check_count, check_observed, check_time
from memconsole.core.operations import Operation, check_changeset
from memconsole.core.vocabulary import Actor, Mode, Reason, State
from memconsole.store import clock, spaces
from memconsole.store.models import Changeset, Entry, Memory, Ruling, Space
from memconsole.text.screening import secrets

CLOCK_SKEW = timedelta(minutes=5)
_OUT = (State.SUPERSEDED, State.RETIRED)


def consolidation(space: Space, actor: Actor, *, dry_run: bool = False, trigger: Trigger = Trigger.MANUAL) -> Run:
    """Queues a run.

    If the same run is already waiting, that one is returned, since it will see all that this one would.
    """
    with spaces.locked(space):
        waiting = space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.QUEUED, dry_run=dry_run).first()
        return waiting or _queue(space, RunKind.CONSOLIDATION, actor=str(actor), dry_run=dry_run, trigger=trigger)


@transaction.atomic
def changeset(
    space: Space, operations: list[Operation], actor: Actor, *, dry_run: bool = False, repair: bool = False
) -> Run:
    check_changeset(operations)
    _check_for_secrets(space, operations)
    for operation in operations:
        check_observed(operation.observed_at, clock.now())
    run = _queue(space, RunKind.CHANGESET, actor=str(actor), dry_run=dry_run, repair=repair)
    proposal = Proposal.of(run, operations)
    known = set(space.memories.filter(pk__in=proposal.memory_ids).values_list("id", flat=True))
    if unknown := [memory_id for memory_id in proposal.memory_ids if memory_id not in known]:
        raise NotFound(f"There is no memory {unknown[0]} in {space}.")
    proposal.save()
    return run


@transaction.atomic
def revert(landed: Changeset, actor: Actor, *, dry_run: bool = False, only: list[UUID] | None = None) -> Run:
    run = _queue(landed.space, RunKind.REVERT, actor=str(actor), dry_run=dry_run)
    touched = landed.entries.values_list("memory", flat=True).distinct()
    Proposal.objects.create(run=run, reverts=landed, memory_ids=only or list(touched), in_part=bool(only))
    return run


def restore(memory: Memory, actor: Actor) -> Run:
    """Reverts what took this one memory out of the store."""
    if memory.state not in _OUT:
        raise Conflict(f"This memory is {memory.state}, so it cannot be restored.")
    left = memory.entries.exclude(state=F("previous_state")).latest("id")
    return revert(left.changeset, actor, only=[memory.id])


@transaction.atomic
def restore_all(space: Space, departures: QuerySet[Entry], actor: Actor) -> Run:
    """Brings back the memories of these entries that are still out, in one changeset."""
    latest = {
        (entry.memory.scope_id, entry.memory.digest): entry
        for entry in departures.filter(memory__state__in=_OUT).select_related("memory").order_by("id")
    }
    if not latest:
        raise Conflict("None of these memories is out of the store.")
    by_changeset = defaultdict(list)
    for entry in latest.values():
        by_changeset[entry.changeset_id].append(entry.memory_id)
    run = _queue(space, RunKind.REVERT, actor=str(actor))
    Proposal.objects.bulk_create(
        Proposal(run=run, reverts_id=landed, memory_ids=ids, in_part=True) for landed, ids in by_changeset.items()
    )
    return run


def missed_snapshot(name: str, actor: Actor, *, is_gone: bool) -> None:
    """Records, as a failed run, that a mirror's source could not be read. That raises an alert."""
    if space := Space.objects.filter(name=name, mode=Mode.MIRROR).first():
        error = "Its source has gone: no memory file is left." if is_gone else "Its source cannot be read."
        failed = leases.failure(f"{error} The mirror shows its last state.")
        space.runs.create(kind=RunKind.SNAPSHOT, actor=str(actor), **failed)


def snapshot(
    space: Space,
    notes: list[Note],
    actor: Actor,
    taken_at: datetime | None = None,
    *,
    dry_run: bool = False,
    is_meant: bool = False,
) -> Run:
    """The whole of an outside store, or with `dry_run` a state that its guard stopped. They are recorded in order.

    If it `is_meant`, a person made it through the gate, and whatever it drops is no loss.
    """
    check_count(notes, "memories", limits.MEMORIES_PER_SNAPSHOT)
    if any(note.replaces or note.probes or note.exception_to for note in notes):
        raise InvalidInput("A snapshot's memories take no replaces, probes or exception_to.")
    for note in notes:
        check_observed(note.observed_at, clock.now())
    if taken_at and check_time(taken_at, "taken_at") > clock.now() + CLOCK_SKEW:
        raise InvalidInput("taken_at lies in the future.")
    with spaces.locked(space) as locked:
        if locked.mode != Mode.MIRROR:
            raise Conflict(f"{space} is managed here, and only a mirror space takes snapshots.")
        latest = last_snapshot_at(space)
        if taken_at and latest and taken_at < latest:
            raise Conflict(f"taken_at is earlier than the last snapshot's, {latest.isoformat()}.")
        run = _queue(locked, RunKind.SNAPSHOT, actor=str(actor), dry_run=dry_run, overruled=is_meant)
        Proposal.objects.create(run=run)
        taken_at = taken_at or max(clock.now(), latest or clock.now())
        holding = (note for note in notes if not (note.valid_until and note.valid_until <= clock.now()))
        Snapshot.objects.create(run=run, taken_at=taken_at, notes=[note.to_json() for note in holding])
    return run


def last_snapshot_at(space: Space) -> datetime | None:
    waiting = Snapshot.objects.filter(run__space=space).aggregate(at=Max("taken_at"))["at"]
    return waiting or space.changesets.filter(reason=Reason.SNAPSHOT).aggregate(at=Max("at"))["at"]


@transaction.atomic
def approve(proposal: Proposal, person: Actor) -> Run:
    """Sends a held proposal through the gate again, this time with a person's consent."""
    _decide(proposal, Outcome.APPROVED, person)
    return _again(proposal, person, overruled=proposal.run.overruled)


@transaction.atomic
def overrule(proposal: Proposal, person: Actor) -> Run:
    """Lands a person's own edit that the gate refused. What it loses is logged, as with any forgetting."""
    refused = Proposal.objects.filter(pk=proposal.pk, outcome=Outcome.REFUSED, resubmitted_as=None)
    if not can_overrule(proposal, person) or not refused.update(decided_by=str(person), decided_at=clock.now()):
        raise Conflict("Only your own edit can be overruled, once, and after the gate has refused its text.")
    return _again(proposal, person, overruled=True)


def can_overrule(proposal: Proposal, person: Actor) -> bool:
    run = proposal.run
    is_own = run.is_a_persons_edit and run.actor == str(person)
    is_refused = proposal.outcome == Outcome.REFUSED and not proposal.resubmitted_as_id and not run.dry_run
    return is_own and is_refused and bool(proposal.report) and not proposal.report["faults"]


def _again(proposal: Proposal, person: Actor, *, overruled: bool) -> Run:
    _rule(proposal, person, holds=True)
    kind = RunKind.REVERT if proposal.reverts_id else RunKind.CHANGESET
    run = _queue(proposal.run.space, kind, actor=proposal.run.actor, approved_by=str(person), overruled=overruled)
    carried = ("operations", "reverts_id", "in_part", "memory_ids", "repair")
    Proposal.objects.create(run=run, **{name: getattr(proposal, name) for name in carried})
    Proposal.objects.filter(pk=proposal.pk).update(resubmitted_as=run)
    return run


@transaction.atomic
def reject(proposal: Proposal, person: Actor) -> list[Veto]:
    _decide(proposal, Outcome.REJECTED, person)
    _rule(proposal, person, holds=False)
    spaces.void_audits(proposal.run.space)
    operations = proposal.parsed_operations
    apart = [[*operation.ids, operation.into] for operation in operations if operation.into]
    spared = [[memory_id] for operation in operations if operation.policy for memory_id in operation.ids]
    return Veto.objects.bulk_create(
        Veto(space=proposal.run.space, memory_ids=ids, actor=str(person)) for ids in (*apart, *spared)
    )


def _rule(proposal: Proposal, person: Actor, *, holds: bool) -> None:
    """Remembers the person's answer for each pair of texts that the judge was unsure of."""
    questions = dict.fromkeys(tuple(finding["question"]) for finding in explain.doubts(proposal.report))
    Ruling.objects.bulk_create(
        Ruling(space=proposal.run.space, proposal_id=proposal.pk, key=key, texts=texts, holds=holds, actor=str(person))
        for key, *texts in questions
    )


def _check_for_secrets(space: Space, operations: list[Operation]) -> None:
    """A change may keep a secret that a person has released, and bring no new one."""
    for operation in operations:
        for text in (*operation.texts, *(source.quote for source in operation.sources)):
            for start, end, kind in secrets.find(text):
                if not space.memories.filter(pk__in=operation.ids, text__contains=text[start:end]).exists():
                    raise InvalidInput(f"The new text or its source seems to hold a secret ({kind}). Take it out.")


def _decide(proposal: Proposal, outcome: Outcome, person: Actor) -> None:
    if not person.is_person:
        raise Forbidden("Only a person can decide on a held change.")
    # An agent that sends the same change again and again has asked one question.
    same = {name: getattr(proposal, name) for name in ("operations", "memory_ids", "reverts_id")}
    held = Proposal.objects.filter(run__space=proposal.run.space, outcome=Outcome.HELD, **same)
    if not held.update(outcome=outcome, decided_by=str(person), decided_at=clock.now()):
        raise Conflict("This change is no longer waiting: someone has already decided it.")


def _queue(space: Space, kind: RunKind, **values: object) -> Run:
    if kind != RunKind.SNAPSHOT:
        spaces.require_managed(space)
    run = Run.objects.create(space=space, kind=kind, **values)
    lifecycle.wake_worker("consolidation.work", space.pk)
    return run
