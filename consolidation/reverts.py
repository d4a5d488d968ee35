"""A revert as a plan for the gate, and the vetoes that keep the next run from redoing what it undid."""

from collections import defaultdict
from uuid import UUID

from consolidation.audit import Audit
from consolidation.models import Proposal, Veto
from consolidation.plans import Plan, Shown, Step
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import Reason
from memconsole.probes import moves
from memconsole.probes.moves import Move
from memconsole.store import undo
from memconsole.store.models import Changeset


def examine(audit: Audit, proposal: Proposal, changeset: Changeset) -> Plan:
    plan = Plan(proposal)
    try:
        plan.change = undo.inverse(changeset, proposal.memory_ids if proposal.in_part else None)
    except Conflict as conflict:
        plan.report.faults.append(str(conflict))
        return plan
    leaving = [audit.snapshot.documents[leaving.memory_id] for leaving in plan.change.exits]
    returning = plan.change.restorations
    before, after = ([Shown(str(d.id), d.text) for d in documents] for documents in (leaving, returning))
    plan.report.steps.append(Step(Reason.REVERT, before, after))
    plan.moves = moves.back(changeset, {document.id for document in returning})
    returned = {move.probe.id for move in plan.moves}
    plan.moves += [
        Move(probe, probe.memory_id, active=False)
        for document in leaving
        for probe in audit.own_probes(document.id)
        if probe.memory_id and probe.id not in returned
    ]
    return plan


def veto(changeset: Changeset, restored: list[UUID], actor: str) -> None:
    groups = defaultdict(list)
    for memory_id, successors in changeset.entries.filter(memory__in=restored).values_list("memory", "successors"):
        for successor in successors:
            groups[successor].append(memory_id)
    Veto.objects.bulk_create(
        Veto(space=changeset.space, memory_ids=[successor, *replaced], actor=actor)
        for successor, replaced in groups.items()
    )
