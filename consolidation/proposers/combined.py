"""All that a consolidation run proposes."""

from collections.abc import Callable

from consolidation.models import Outcome, Run, RunKind, RunStatus
from consolidation.proposers import duplicates, supersessions
from consolidation.proposers.settled import Settled
from memconsole.core.operations import Op, Operation
from memconsole.core.ranking import Snapshot
from memconsole.store.cache import Models
from memconsole.store.models import Space


def last_consolidation(space: Space) -> Run | None:
    return space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False).order_by("id").last()


def propose(snapshot: Snapshot, models: Models, report: Callable[[str], None]) -> list[Operation]:
    space = models.space
    last, settled = last_consolidation(space), Settled(space)
    report("Looking for supersessions")
    updates = supersessions.propose(snapshot, models, settled)
    refused = last.proposals.filter(outcome=Outcome.REFUSED) if last else []
    folds = duplicates.propose(
        snapshot,
        models,
        settled,
        since=last.revision if last else 0,
        retry=[op for proposal in refused for op in proposal.parsed_operations if op.op == Op.REWRITE],
        updates=updates,
        report=report,
    )
    return [*updates, *folds]
