"""A run, from its claim to its report."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import asdict
from functools import partial

from django.db import transaction

from consolidation import gate, holds, leases, lifecycle, mirror, repair, results
from consolidation.audit import Audit
from consolidation.models import UNFINISHED, GateVerdict, Outcome, Proposal, Run, RunKind, RunStatus, Snapshot, Trigger
from consolidation.plans import Plan
from consolidation.proposers.combined import propose
from consolidation.publish import publish, save_findings
from memconsole.core.errors import Conflict, ModelUnavailable, UserError
from memconsole.core.vocabulary import Actor
from memconsole.ml import turns
from memconsole.probes import answering, from_llm, suite
from memconsole.probes.running import Runner
from memconsole.store import clock, protection, spaces
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.commit import Stale
from memconsole.store.llm import Llm
from memconsole.store.models import Space

IN_THE_BACKGROUND = (RunKind.CONSOLIDATION, RunKind.SNAPSHOT)  # nobody is waiting for these
# Repeats come from the cache, so they are quick. A space that changes under this many is too busy to gate.
MAX_AUDITS = 10
# Of the LLM's token budget, this much may have gone once probes are answered, and once changes are proposed.
# The rest is for the gate's own questions.
ANSWERED_SHARE, PROPOSED_SHARE = 0.4, 0.85


class _GivesWay(Exception):
    """A change is waiting behind this consolidation."""


def work_through(space_id: int, room: Callable[[], AbstractContextManager[bool]] | None = None) -> None:
    """Carries out the space's queued runs in order. Does nothing if another worker is at it.

    A long run that finds no `room` stays queued, and the next tick tries again.
    """
    while True:
        is_long = leases.in_turn(space_id).values_list("kind", flat=True).first() in IN_THE_BACKGROUND
        with room() if room and is_long else nullcontext(True) as has_room:
            run = leases.claim(space_id) if has_room else None
            if not run or not carry_out(run):
                return


def see_through(
    run: Run, *, patience: float, deadline: float | None = None, each_poll: Callable[[Run], None] | None = None
) -> Run:
    return lifecycle.see_through(run, carry_out, patience=patience, deadline=deadline, each_poll=each_poll)


def carry_out(run: Run) -> bool:
    with turns.background(run.kind in IN_THE_BACKGROUND):
        return lifecycle.carry_out(run, _unless_it_gives_way, _fail)


def cancel(run: Run, person: Actor) -> None:
    if run.kind != RunKind.CONSOLIDATION or not withdraw(run, "It was cancelled. Nothing was changed.", by=person):
        raise Conflict("Only a consolidation that has not finished can be cancelled.")


def cancel_automatic(space: Space, actor: Actor) -> None:
    for run in space.runs.filter(status__in=UNFINISHED).exclude(trigger=Trigger.MANUAL):
        withdraw(run, "Automatic runs were turned off. Nothing was changed.", by=actor)


@transaction.atomic
def withdraw(run: Run, why: str, by: Actor | None = None) -> bool:
    """Ends a run, and refuses all that it proposes. Returns False if it has just finished."""
    if is_ended := lifecycle.end_early(run, why, cancelled_by=str(by or "")):
        run.proposals.update(outcome=Outcome.REFUSED)
    return is_ended


def _unless_it_gives_way(run: Run) -> None:
    """What the models have worked out is kept, so a consolidation that starts again gets further."""
    try:
        _until_fresh(run)
    except _GivesWay:
        leases.update(run, status=RunStatus.QUEUED, attempts=run.attempts - 1, stage="Letting a change go first")


def _pause(run: Run) -> None:
    if not leases.held(run).exists():
        raise leases.LeaseLost
    if run.kind == RunKind.CONSOLIDATION and leases.in_turn(run.space_id).exclude(kind=run.kind).exists():
        raise _GivesWay


def _until_fresh(run: Run) -> None:
    attempt = _record_snapshot if run.kind == RunKind.SNAPSHOT else _propose_gate_repair_publish
    models, llm = Models(run.space, partial(_pause, run)), Llm.of(run.space)
    with closing(llm) if llm else nullcontext():
        if llm and run.kind == RunKind.CONSOLIDATION and not run.dry_run:
            _improve_probes(run, llm, models)
        if run.kind != RunKind.SNAPSHOT:
            named = [memory_id for proposal in run.proposals.all() for memory_id in proposal.memory_ids]
            if run.kind == RunKind.CONSOLIDATION:
                leases.update(run, stage="Reading the new memories for what is to be protected")
                protection.catch_up(models)
            protection.settle(models, named)
            suite.settle_checks(models, None if run.kind == RunKind.CONSOLIDATION else named)
        for _ in range(MAX_AUDITS):
            leases.update(run, stage="Reading the space")
            with suppress(Stale):
                return attempt(run, Audit(models, llm))
    return _fail(run, f"The space changed during each of {MAX_AUDITS} audits. Start it again when it is quieter.")


def _improve_probes(run: Run, llm: Llm, models: Models) -> None:
    """Before the audit, so that the new probes gate this very run."""
    leases.update(run, stage="Writing and answering probes with the LLM")
    with llm.within(from_llm.SHARE):
        from_llm.write(llm, models)
    with llm.within(ANSWERED_SHARE):
        answering.bring_up_to_date(llm, partial(answering.recalled, Runner(models), Stored(run.space)))


def _propose_gate_repair_publish(run: Run, audit: Audit) -> None:
    found = None
    if run.kind == RunKind.CONSOLIDATION:
        forgotten, cap = holds.allowance(audit.space, run.actor)
        with audit.llm.within(PROPOSED_SHARE) if audit.llm and audit.answered else nullcontext():
            found = propose(run, audit.searcher, audit.models, audit.llm, may_forget=max(cap - forgotten, 0))
        # Recall will follow these links, so the probes must as well.
        rivals = [(one.older_id, one.newer_id) for one in (*found.disputed, *found.if_refused.values())]
        audit.searcher.link(rivals, found.links)
    proposals = [Proposal.of(run, [op]) for op in found.operations] if found else list(run.proposals.all())

    leases.update(run, stage=f"Checking {len(proposals):,} proposed against {len(audit.probes):,} probes")
    plans = gate.judge(audit, run, proposals)
    as_proposed = gate.verdict(plans)
    plans = repair.with_repairs(audit, run, plans)

    for plan in plans:  # a conflict that the run cannot settle is asked about as a conflict, and not twice
        if found and plan.proposal.memory_ids[0] in found.if_refused:
            plan.report.unsure = False
    disputes = found.disputes([plan.proposal for plan in plans if not plan.can_land]) if found else []
    result = results.of(audit.searcher, plans) if found else None
    with spaces.locked(run.space) as space:
        if not run.dry_run:
            if found:
                save_findings(space, found, disputes)
            run.changeset = publish(space, run, [plan for plan in plans if plan.can_land], audit.audited)
            if found and (disputes or found.links):
                spaces.retest(space)
        _report(run, audit, plans, gate=as_proposed, disputes=len(disputes), result=result)


def _record_snapshot(run: Run, audit: Audit) -> None:
    snapshot, proposal = Snapshot.objects.get(run=run), run.proposals.get()
    leases.update(run, stage=f"Comparing {len(snapshot.notes):,} memories with the last snapshot")
    change = mirror.difference(audit, snapshot)
    try:
        plan = mirror.examine(audit, proposal, change)
        verdict, error = plan.report.verdict, ""
    except ModelUnavailable as failure:
        plan, verdict, error = Plan(proposal, change), GateVerdict.ERROR, f"{failure} It is recorded, but not checked."

    with spaces.locked(run.space) as space:
        if not run.dry_run:
            run.changeset = publish(space, run, [plan], audit.audited, at=snapshot.taken_at)
        _report(run, audit, [plan], gate=verdict, error=error)
        snapshot.delete()
    # Before the next snapshot, so that a replayed history has a result for each of its days.
    with suppress(ModelUnavailable), clock.simulated(snapshot.taken_at):
        suite.run_all(space)


def _report(run: Run, audit: Audit, plans: Sequence[Plan], **findings: object) -> None:
    """Saves the run's report.

    It is in the transaction that publishes, so a run that is delivered twice or has lost its lease lands nothing.
    """
    if spaces.erased_since(run.space, audit.space.revision):
        raise Stale
    follows_on = run.changeset and run.changeset.revision == audit.space.revision + 1
    leases.update(
        run,
        status=RunStatus.DONE,
        stage="",
        finished_at=clock.now(),
        changeset=run.changeset,
        revision=audit.space.revision + bool(follows_on),
        probes_run=len(audit.probes) if plans else 0,
        probes_passing=audit.passing,
        model_calls=audit.models.calls,
        llm=audit.llm.report() if audit.llm and run.kind != RunKind.SNAPSHOT else None,
        **findings,
    )
    for plan in plans:
        proposal = plan.proposal
        proposal.gate, proposal.outcome = plan.report.verdict, _outcome(run, plan)
        proposal.report = asdict(plan.report)
        proposal.save()


def _outcome(run: Run, plan: Plan) -> Outcome:
    if run.kind == RunKind.SNAPSHOT:
        return Outcome.REFUSED if run.dry_run else Outcome.LANDED
    # A person's own edit is not put in a queue for them: its page shows both texts, and lets them overrule.
    is_for_a_person = plan.report.unsure and not run.is_a_persons_edit
    if plan.report.verdict != GateVerdict.PASSED and not is_for_a_person:
        return Outcome.REFUSED
    if plan.report.waits or is_for_a_person:
        return Outcome.WOULD_BE_HELD if run.dry_run else Outcome.HELD
    return Outcome.WOULD_LAND if run.dry_run else Outcome.LANDED


def _fail(run: Run, message: str, cause: Exception | None = None) -> None:
    verdict = GateVerdict.ERROR if isinstance(cause, UserError) else ""
    # A changeset has its answer when the gate says "error". A consolidation has not done its work.
    status = RunStatus.DONE if verdict and run.kind in (RunKind.CHANGESET, RunKind.REVERT) else RunStatus.FAILED
    if lifecycle.mark_failed(run, f"{message} Nothing was changed.", status=status, gate=verdict):
        run.proposals.update(gate=verdict, outcome=Outcome.REFUSED)
        Snapshot.objects.filter(run=run).delete()
