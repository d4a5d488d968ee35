"""The gate: no probe that passed before a gated changeset fails after it, unless the changeset openly ends it."""

from collections.abc import Sequence
from dataclasses import asdict

from consolidation import holds, reverts
from consolidation.audit import Audit
from consolidation.examine import Examination
from consolidation.models import GateVerdict, Proposal, Run, RunKind
from consolidation.plans import Plan, ProposalReport, Shown
from memconsole.core.operations import Op
from memconsole.core.vocabulary import LOSSLESS
from memconsole.probes.models import Probe
from memconsole.text.split import Claim, split
from memconsole.text.words import content

_KEEPING = (Op.PROMOTE, Op.EXTRACT, Op.RELABEL)


def judge(audit: Audit, run: Run, proposals: Sequence[Proposal]) -> list[Plan]:
    """Checks each proposal. Those that come out as able to land were last tested together, exactly as a set."""
    operations = [operation for proposal in proposals for operation in proposal.parsed_operations]
    leaving = {memory_id for operation in operations if operation.op not in _KEEPING for memory_id in operation.ids}
    plans = [
        reverts.examine(audit, proposal) if proposal.reverts else Examination(audit, proposal, leaving).plan
        for proposal in proposals
    ]
    for plan in plans:
        plan.report.overruled = run.overruled
        plan.report.unverified = [] if run.overruled else _unverified(audit, plan)
    holds.mark(audit, run, plans)
    candidates = [plan for plan in plans if plan.can_land]
    for plan in plans:
        if not plan.can_land and not plan.report.faults:  # it stays out, but its report should be whole
            plan.report.regressions = audit.regressions([plan])
        plan.report.probes_checked = not plan.report.faults
    # A person who edits is waiting, and the LLM may take minutes. It answers the probes once the edit has landed.
    _select(audit, candidates, with_answers=not run.is_a_persons_edit)
    for plan in plans:
        is_unknown = all(failure.unanswered for failure in plan.report.regressions)
        if plan.report.regressions and (plan.proposal.reverts or run.overruled or is_unknown):
            _leave_to_a_person(run, plan)
        plan.report.unsure = plan.report.verdict == GateVerdict.FAILED and plan.report.fails_only_if_unsure()
    audit.retire_spent([plan for plan in plans if plan.can_land])
    return plans


def verdict(plans: Sequence[Plan]) -> GateVerdict:
    return max((plan.report.verdict for plan in plans), key=list(GateVerdict).index, default=GateVerdict.PASSED)


def confirms(audit: Audit, repaired: Plan, failure: ProposalReport) -> bool:
    """Whether each claim that a repair put back is recalled for a wording that neither it nor any probe has."""
    at_fault = {finding.claim for step in failure.steps for finding in step.coverage if not finding.kept}
    olds = audit.current(leaving.memory_id for leaving in repaired.change.exits).values()
    probes = [
        Probe(scope=old.scope, questions=[_in_keywords(claim)], claims=[asdict(claim)])
        for old in olds
        for claim in split(old.text)
        if claim.text in at_fault or not at_fault
    ]
    results = audit.runner.run(probes, repaired.change.preview(audit.searcher))
    return all(result.passed for result in results.values())


def _in_keywords(claim: Claim) -> str:
    return " ".join(sorted({token.text for token in content(str(claim))})) or claim.text


def _unverified(audit: Audit, plan: Plan) -> list[Shown]:
    """A rewrite of a memory that no probe covers would pass vacuously."""
    together = {leaving.memory_id for leaving in plan.change.exits}
    if plan.proposal.run.kind == RunKind.CONSOLIDATION:  # its folds are into what surely states the claim as well
        together |= {operation.into for operation in plan.proposal.parsed_operations if operation.into}
    return [
        Shown(str(leaving.memory_id), audit.searcher.documents[leaving.memory_id].text)
        for leaving in plan.change.exits
        if leaving.reason in LOSSLESS and not audit.is_covered(leaving.memory_id, together)
    ]


def _select(audit: Audit, candidates: list[Plan], *, with_answers: bool) -> None:
    """Finds plans that pass together, by halving. Two harmless ones can fail together, so each test is cumulative."""
    accepted: list[Plan] = []
    waiting = [candidates] if candidates else []
    refused: list[Plan] = []
    accepted_at_last_pass = 0
    while waiting:
        group = waiting.pop()
        clash = _store_the_same_text([*accepted, *group])
        regressions = [] if clash else audit.regressions([*accepted, *group])
        if with_answers and not clash and not regressions:
            regressions = audit.misanswered([*accepted, *group])
        if not clash and not regressions:
            accepted += group
            for plan in group:
                plan.report.regressions, plan.report.faults = [], []
        elif len(group) > 1:
            waiting += [group[len(group) // 2 :], group[: len(group) // 2]]
        else:
            group[0].report.regressions = regressions
            group[0].report.faults = ["Another change in this run stores the same text."] if clash else []
            refused += group
        # What was accepted later may have made room, and the next run must not find anything left to do.
        if not waiting and refused and len(accepted) > accepted_at_last_pass:
            waiting, refused, accepted_at_last_pass = [[plan] for plan in refused], [], len(accepted)


def _store_the_same_text(plans: Sequence[Plan]) -> bool:
    texts = [(a.memory.scope_id, a.memory.digest) for plan in plans for a in plan.change.additions]
    return len(texts) > len(set(texts))


def _leave_to_a_person(run: Run, plan: Plan) -> None:
    """An undo must stay possible. One that breaks probes waits, and approving it accepts those failures openly.

    So does overruling a refusal, for the failures that the refusal showed, and a change that the LLM could not try.
    """
    plan.report.accepted, plan.report.regressions = plan.report.regressions, []
    seen = run.approval_of.report if run.approved_by else {}
    accepted = {failure["probe_id"] for name in ("accepted", "regressions") for failure in seen.get(name, [])}
    if not {failure.probe_id for failure in plan.report.accepted} <= accepted:
        is_unknown = all(failure.unanswered for failure in plan.report.accepted)
        unknown = "The LLM could not be asked an approved probe that this change bears on."
        plan.report.waits.append(unknown if is_unknown else "It makes probes fail that pass now.")
