"""A run, from its claim to its report."""

import logging
from collections.abc import Sequence

from consolidation import gate, leases
from consolidation.audit import Audit
from consolidation.models import GateVerdict, Outcome, Proposal, Run, RunKind, RunStatus
from consolidation.plans import Plan
from consolidation.proposers.combined import propose
from consolidation.publish import publish
from memconsole.core.errors import ModelUnavailable
from memconsole.store import clock, spaces
from memconsole.store.cache import Models
from memconsole.store.commit import Stale

logger = logging.getLogger(__name__)

# Repeats come from the cache, so they are quick. A space that changes under this many is too busy to gate.
MAX_AUDITS = 10


def work_through(space_id: int) -> None:
    """Carries out the space's queued runs in order. Does nothing if another worker is at it."""
    while run := leases.claim_next(space_id):
        with leases.heartbeat(run):
            try:
                _carry_out(run)
            except leases.LeaseLost:
                return
            except ModelUnavailable as error:
                _fail(run, str(error), GateVerdict.ERROR)
            except Exception as error:
                logger.exception("Run %s failed", run.id)
                _fail(run, f"Unexpected {type(error).__name__}; the worker's log has the trace.")


def _carry_out(run: Run) -> None:
    models = Models(run.space)
    for _ in range(MAX_AUDITS):
        leases.update(run, stage="Reading the space")
        audit = Audit(models)
        proposals = _proposals(run, audit)
        leases.update(run, stage=f"Checking {len(proposals):,} proposed against {len(audit.probes):,} probes")
        plans = gate.judge(audit, run, proposals)
        try:
            with spaces.locked(run.space) as space:
                landing = [] if run.dry_run else [plan for plan in plans if plan.can_land]
                run.changeset = publish(space, run, landing, audit.audited)
                _report(run, audit, plans)
            return
        except Stale:
            continue
    _fail(run, f"The space changed during each of {MAX_AUDITS} audits. Start it again when the space is quieter.")


def _proposals(run: Run, audit: Audit) -> list[Proposal]:
    if run.kind != RunKind.CONSOLIDATION:
        return list(run.proposals.select_related("reverts"))
    operations = propose(audit.snapshot, audit.models, lambda stage: leases.update(run, stage=stage))
    return [Proposal.of(run, [operation]) for operation in operations]


def _report(run: Run, audit: Audit, plans: Sequence[Plan]) -> None:
    """In the transaction that publishes, so a run that is delivered twice or has lost its lease lands nothing."""
    follows_on = run.changeset and run.changeset.revision == audit.space.revision + 1
    leases.update(
        run,
        status=RunStatus.DONE,
        stage="",
        finished_at=clock.now(),
        gate=gate.verdict(plans),
        changeset=run.changeset,
        revision=audit.space.revision + bool(follows_on),
        probes_run=len(audit.probes) if plans else 0,
        probes_passing=sum(result.passed for result in audit.results_so_far.values()),
        model_calls=audit.models.calls,
    )
    for plan in plans:
        proposal = plan.proposal
        proposal.gate, proposal.outcome, proposal.report = (
            plan.report.verdict,
            _outcome(run, plan),
            plan.report.to_json(),
        )
        proposal.save()


def _outcome(run: Run, plan: Plan) -> Outcome:
    if plan.report.verdict != GateVerdict.PASSED:
        return Outcome.REFUSED
    if plan.report.waits:
        return Outcome.WOULD_BE_HELD if run.dry_run else Outcome.HELD
    return Outcome.WOULD_LAND if run.dry_run else Outcome.LANDED


def _fail(run: Run, message: str, verdict: str = "") -> None:
    # A changeset has its answer when the gate says "error". A consolidation has not done its work.
    status = RunStatus.DONE if verdict and run.kind != RunKind.CONSOLIDATION else RunStatus.FAILED
    error = f"{message} Nothing was changed."
    if leases.held(run).update(status=status, stage="", error=error, gate=verdict, finished_at=clock.now()):
        run.proposals.update(gate=verdict, outcome=Outcome.REFUSED)
