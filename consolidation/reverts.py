"""A revert as a plan for the gate, and the vetoes that keep the next run from redoing what it undid."""

from collections import defaultdict

from django.db.models import Q

from consolidation.audit import Audit
from consolidation.models import Proposal, Veto
from consolidation.plans import Plan, Shown, Step
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import BY_POLICY, Reason
from memconsole.probes import moves
from memconsole.probes.models import Probe
from memconsole.probes.moves import Move
from memconsole.store import undo
from memconsole.store.change import Change
from memconsole.store.models import Changeset, Succession


def undone_by(proposal: Proposal) -> list[Changeset]:
    """Its changeset, and unless it is in part, the changes that that run held and a person approved."""
    assert proposal.reverts
    approved = Changeset.objects.filter(run__approval_of__run__changeset=proposal.reverts).order_by("revision")
    return [proposal.reverts, *(one for one in approved if not proposal.in_part and not one.reverted_by)]


def examine(audit: Audit, proposal: Proposal) -> Plan:
    plan, changesets = Plan(proposal), undone_by(proposal)
    try:
        only = proposal.memory_ids if proposal.in_part else None
        plan.change = Change.union(undo.inverse(changeset, only) for changeset in changesets)
    except Conflict as conflict:
        plan.report.faults.append(str(conflict))
        return plan
    if proposal.in_part and not plan.change.restorations:
        plan.report.faults.append("It is no longer out of the store, or the same text has been stored again.")
        return plan
    leaving = [audit.searcher.documents[leaving.memory_id] for leaving in plan.change.exits]
    returning = plan.change.restorations
    before, after = ([Shown(str(d.id), d.text) for d in documents] for documents in (leaving, returning))
    plan.report.steps.append(Step(Reason.REVERT, before, after))
    restored = {document.id for document in returning}
    plan.moves = [move for changeset in changesets for move in moves.back(changeset, restored)]
    returned = {move.probe.id for move in plan.moves}
    plan.moves += [
        Move(probe, probe.memory_id, active=False)
        for document in leaving
        for probe in audit.own_probes(document.id)
        if probe.memory_id and probe.id not in returned
    ]
    return plan


def of_import(landed: list[Changeset], void: list[int]) -> Plan:
    """Probes return to the memories that come back, and the others of what leaves retire."""
    plan = Plan(Proposal(), undo.of_import(landed, void))
    restored = {document.id for document in plan.change.restorations}
    successions = Succession.objects.filter(predecessor__in=restored)
    displacing = Changeset.objects.filter(pk__in=successions.values("changeset"))
    back = {move.probe.id: move for changeset in displacing for move in moves.back(changeset, restored)}
    gone = {leaving.memory_id for leaving in plan.change.exits}
    gone |= {amendment.memory_id for amendment in plan.change.amendments if "valid_until" in amendment.sets}
    retiring = Probe.objects.filter(memory__in=gone, active=True).exclude(pk__in=back)
    plan.moves = [*back.values(), *(Move(probe, probe.memory_id, active=False) for probe in retiring)]
    return plan


def veto(plan: Plan, actor: str) -> None:
    restored = [document.id for document in plan.change.restorations]
    is_spared = Q(memory__in=restored, reason__in=BY_POLICY)
    is_spared |= Q() if plan.proposal.in_part else Q(reason=Reason.PROMOTE)
    for changeset in undone_by(plan.proposal):
        groups = defaultdict(list)
        for memory_id, successors in changeset.entries.filter(memory__in=restored).values_list("memory", "successors"):
            for successor in successors:
                groups[successor].append(memory_id)
        apart = [[successor, *replaced] for successor, replaced in groups.items()]
        spared = [[memory_id] for memory_id in changeset.entries.filter(is_spared).values_list("memory", flat=True)]
        Veto.objects.bulk_create(Veto(space=changeset.space, memory_ids=ids, actor=actor) for ids in (*apart, *spared))
