"""What a change of the lifecycle policy would do, worked out before it is saved."""

from dataclasses import dataclass

from django.db.models import QuerySet

from consolidation import gate
from consolidation.audit import Audit
from consolidation.models import Proposal, Run, RunKind
from consolidation.plans import Plan
from consolidation.proposers import retention
from consolidation.proposers.settled import Settled
from consolidation.tasks import SCHEDULER
from memconsole.core.operations import Op
from memconsole.probes.models import Probe
from memconsole.store import clock, strength
from memconsole.store.cache import Models
from memconsole.store.models import Memory, Space

# The gate is asked about this many, so that the page answers soon. The others are only counted.
JUDGED = 50


@dataclass(frozen=True)
class Preview:
    fading: QuerySet[Memory]
    returning: QuerySet[Memory]
    retiring: int
    shortening: int
    plans: list[Plan]  # the gate's view of the first of those
    unsurfaced: list[Probe]  # pass in ordinary recall now, and would not


def of_policy(stored: Space, proposed: Space) -> Preview:
    """`proposed` is the same space with other values, unsaved."""
    now = clock.now()
    faded_now, faded_then = (strength.current(space).filter(fades_at__lte=now) for space in (stored, proposed))
    operations = retention.propose(proposed, untouchable=Settled(stored).spared(retry_refused=True))
    forgetting = [operation for operation in operations if operation.op == Op.FORGET]
    audit = Audit(Models(stored))
    surfacing, audit.fading = audit.surfaced, strength.fading(proposed)
    after = audit.surfaced
    run = Run(space=stored, kind=RunKind.CONSOLIDATION, actor=str(SCHEDULER), dry_run=True)
    plans = gate.judge(audit, run, [Proposal.of(run, [operation]) for operation in forgetting[:JUDGED]])
    shortening = sum(bool(operation.texts) for operation in forgetting)
    unsurfaced = [probe for probe in audit.probes if surfacing[probe.id].passed and not after[probe.id].passed]
    return Preview(
        fading=faded_then.exclude(pk__in=faded_now.values("pk")).order_by("-recalls", "id"),
        returning=faded_now.exclude(pk__in=faded_then.values("pk")).order_by("-recalls", "id"),
        retiring=len(forgetting) - shortening,
        shortening=shortening,
        plans=sorted(plans, key=lambda plan: plan.can_land),
        unsurfaced=sorted(unsurfaced, key=lambda probe: not probe.belongs_to_a_person),
    )
