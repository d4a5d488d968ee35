"""Asking for a run. Each function returns at once, and a worker does the rest."""

import logging
from uuid import UUID

from celery import current_app
from django.db import transaction
from kombu.exceptions import OperationalError

from consolidation.models import Outcome, Proposal, Run, RunKind, RunStatus, Trigger, Veto
from memconsole.claims import secrets
from memconsole.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from memconsole.core.operations import Operation, check_changeset
from memconsole.core.vocabulary import Actor
from memconsole.store import clock, spaces
from memconsole.store.models import Changeset, Space

logger = logging.getLogger(__name__)


def consolidation(space: Space, actor: Actor, *, dry_run: bool = False, trigger: Trigger = Trigger.MANUAL) -> Run:
    """If the same run is already waiting, that one is returned: it will see all that this one would."""
    with spaces.locked(space):
        waiting = space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.QUEUED, dry_run=dry_run).first()
        return waiting or _queue(space, RunKind.CONSOLIDATION, actor=str(actor), dry_run=dry_run, trigger=trigger)


@transaction.atomic
def changeset(
    space: Space, operations: list[Operation], actor: Actor, *, dry_run: bool = False, repair: bool = False
) -> Run:
    check_changeset(operations)
    _check_for_secrets(space, operations)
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


@transaction.atomic
def approve(proposal: Proposal, person: Actor) -> Run:
    """Sends a held proposal through the gate again, this time with a person's consent."""
    _decide(proposal, Outcome.APPROVED, person)
    kind = RunKind.REVERT if proposal.reverts_id else RunKind.CHANGESET
    run = _queue(proposal.run.space, kind, actor=proposal.run.actor, approved_by=str(person))
    carried = ("operations", "reverts_id", "in_part", "memory_ids", "repair")
    Proposal.objects.create(run=run, **{name: getattr(proposal, name) for name in carried})
    Proposal.objects.filter(pk=proposal.pk).update(resubmitted_as=run)
    return run


@transaction.atomic
def reject(proposal: Proposal, person: Actor) -> list[Veto]:
    _decide(proposal, Outcome.REJECTED, person)
    spaces.void_audits(proposal.run.space)
    return Veto.objects.bulk_create(
        Veto(space=proposal.run.space, memory_ids=[*operation.ids, operation.into], actor=str(person))
        for operation in proposal.parsed_operations
        if operation.into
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
    spaces.require_managed(space)
    transaction.on_commit(lambda: wake_worker(space.pk))
    return Run.objects.create(space=space, kind=kind, **values)


def wake_worker(space_id: int) -> None:
    try:
        current_app.send_task("consolidation.work", args=[space_id], retry=False)
    except OperationalError:
        logger.warning("Redis cannot be reached. The run is saved, and will start when Redis is back.")
