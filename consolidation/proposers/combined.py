"""All that a consolidation run proposes."""

from collections.abc import Callable

from consolidation.models import Outcome, Run, RunKind, RunStatus
from consolidation.proposers import disputes, duplicates, supersessions
from consolidation.proposers.settled import Settled
from memconsole.core.operations import Op, Operation
from memconsole.core.ranking import Snapshot
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Space


def last_consolidation(space: Space) -> Run | None:
    return space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False).order_by("id").last()


def propose(snapshot: Snapshot, models: Models, report: Callable[[str], None]) -> tuple[list[Operation], list[Dispute]]:
    space = models.space
    last, settled = last_consolidation(space), Settled(space)
    new = set(space.memories.filter(revision__gt=last.revision if last else 0).values_list("id", flat=True))
    staying = {document.id: document for document in snapshot.documents.values() if document.valid_until is None}

    report("Looking for supersessions")
    updates = supersessions.propose(snapshot, models, settled)
    for update in updates:
        staying.pop(update.ids[0], None)

    refused = last.proposals.filter(outcome=Outcome.REFUSED) if last else []
    retry = [(op.ids[0], op.into) for p in refused for op in p.parsed_operations if op.op == Op.REWRITE and op.into]
    superseding = {update.into for update in updates}
    folds = duplicates.propose(staying, new, models, settled, retry=retry, superseding=superseding, report=report)
    for fold in folds:
        del staying[fold.ids[0]]
    return [*updates, *folds], disputes.find(space, staying, new, settled)
