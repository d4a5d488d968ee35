"""Landing the plans that passed, with their probes, in one transaction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from consolidation import reverts
from consolidation.models import Run, TightCluster
from consolidation.plans import Plan
from consolidation.proposers.combined import Proposed
from memconsole.core.vocabulary import Actor, Reason
from memconsole.engine.follow.patches import Patch
from memconsole.probes import writing
from memconsole.probes.landing import land
from memconsole.probes.models import Probe
from memconsole.probes.moves import Move
from memconsole.store.change import Change
from memconsole.store.commit import Audited, check_unchanged, link_exceptions
from memconsole.store.models import Changeset, Dispute, Memory, Space
from memconsole.text.split import Claim, facts, split


def publish(space: Space, run: Run, plans: Sequence[Plan], audited: Audited, **details: Any) -> Changeset | None:
    """Call it inside `spaces.locked`. Raises Stale if the audit no longer describes the space."""
    if not plans:
        return None
    change = Change.union(plan.change for plan in plans)
    check_unchanged(space, change, audited)
    undone = plans[0].proposal.reverts
    successors = {leaving.memory_id: leaving.successors for leaving in change.exits}
    probe_moves = _without_surplus([_to_final_heir(move, successors) for plan in plans for move in plan.moves], change)
    details |= {"probe_moves": probe_moves, "reverts": undone, "in_part": plans[0].proposal.in_part}
    changeset = land(space, change, actor=Actor.parse(run.actor), reason=Reason(run.kind), **details)
    if not changeset:
        return None
    _link_changed_answers(probe_moves, change, [patch for plan in plans for patch in plan.patches])
    if undone:
        for plan in plans:
            reverts.veto(plan, run.actor)
        Probe.objects.filter(changed_from__in=[move.probe.id for move in probe_moves]).update(changed_from=None)
    return changeset


def save_findings(space: Space, found: Proposed, disputes: list[Dispute]) -> None:
    """Before publishing, so that the links follow the memories that are replaced."""
    link_exceptions(Change(exceptions=found.links))
    space.events.filter(pk__in=found.studied).update(studied=True)
    TightCluster.objects.bulk_create(
        TightCluster(space=space, memory_ids=ids, is_for_runs_only=True) for ids in found.tight
    )
    known = {frozenset(pair) for pair in space.disputes.values_list("older", "newer")} if disputes else set()
    new = (dispute for dispute in disputes if frozenset((dispute.older_id, dispute.newer_id)) not in known)
    Dispute.objects.bulk_create(new, ignore_conflicts=True)


def _final_heirs(memory_id: UUID, successors: dict[UUID, list[UUID]]) -> list[UUID]:
    """Follows a memory's successors to the last ones, since one run can supersede a memory and its successor too."""
    heirs = [memory_id]
    while any(successors.get(heir) for heir in heirs):
        heirs = list(dict.fromkeys(later for heir in heirs for later in successors.get(heir) or [heir]))
    return heirs


def _to_final_heir(move: Move, successors: dict[UUID, list[UUID]]) -> Move:
    if not move.memory_id or move.ends_the_question:
        return move
    return replace(move, memory_id=_final_heirs(move.memory_id, successors)[0])


def _without_surplus(probe_moves: list[Move], change: Change) -> list[Move]:
    """A fact restated every day must not gather a probe a day. These have judged this fold, and now retire."""
    folded = {leaving.memory_id for leaving in change.exits if leaving.reason == Reason.FOLD}
    keeper_ids = {move.memory_id for move in probe_moves if move.memory_id and move.probe.memory_id in folded}
    added = [addition.memory for addition in change.additions if addition.memory.id in keeper_ids]
    keepers = [*Memory.objects.filter(pk__in=keeper_ids), *added]
    one_claim = {keeper.id for keeper in keepers if len(split(keeper.text)) == 1}
    theirs = Probe.objects.filter(memory__in=one_claim, active=True)
    held = Counter[UUID | None](theirs.values_list("memory", flat=True))
    kept = []
    for move in probe_moves:
        held[move.memory_id] += 1
        is_surplus = move.memory_id in one_claim and held[move.memory_id] > writing.PROBES_PER_MEMORY
        retires = is_surplus and move.probe.memory_id in folded and not move.probe.belongs_to_a_person
        kept.append(replace(move, memory_id=move.probe.memory_id, active=False) if retires else move)
    return kept


def _questions_about_the_past(patched: set[Claim], change: Change) -> list[Probe]:
    """For the patched claims that had no probe, or nobody would be shown their patch."""
    ended = [one.memory_id for one in change.exits if one.reason == Reason.UPDATE and one.valid_until]
    made = []
    for memory in Memory.objects.filter(pk__in=ended if patched else []):
        checks = [one for claim in facts(memory.text) if claim in patched for one in writing.check_on(memory, claim)]
        Probe.objects.filter(pk__in=[probe.pk for probe in checks]).update(as_of=memory.observed_at)
        made += checks
    return made


def _link_changed_answers(probe_moves: list[Move], change: Change, patches: list[Patch]) -> None:
    """Points a probe of each sentence that a patch brought at the one that became a question about the past."""
    successors = {leaving.memory_id: leaving.successors for leaving in change.exits}
    became, inherited = {patch.old: patch.new for patch in patches}, [move.probe.id for move in probe_moves]
    past = [move.probe for move in probe_moves if move.as_of and not move.probe.as_of and move.probe.claims]
    past += _questions_about_the_past(became.keys() - {probe.expected[0] for probe in past}, change)
    for old in {(probe.memory_id, probe.expected[0]): probe for probe in reversed(past)}.values():
        heirs = Memory.objects.filter(pk__in=_final_heirs(old.memory_id, successors) if old.memory_id else [])
        claim = old.expected[0]
        for _ in patches:  # one run can patch a sentence and then its successor
            claim = became.get(claim, claim)
        said = [(heir, one) for heir in heirs for one in facts(heir.text) if one == claim or claim == old.expected[0]]
        if said and (claim != old.expected[0] or len(said) == 1):
            heir, now = said[0]
            own = [p for p in heir.probes.filter(active=True).exclude(pk__in=inherited) if p.expected[:1] == [now]]
            Probe.objects.filter(pk__in=[p.pk for p in own[:1] or writing.check_on(heir, now)]).update(changed_from=old)
