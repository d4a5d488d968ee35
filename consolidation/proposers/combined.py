"""All that a consolidation run proposes."""

from collections.abc import Callable

from consolidation.models import Outcome, Proposal, Run, RunKind, RunStatus
from consolidation.proposers import disputes, duplicates, retention, supersessions
from consolidation.proposers.settled import Settled
from memconsole.core.operations import Op, Operation
from memconsole.core.ranking import Snapshot
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Space


def last_consolidation(space: Space) -> Run | None:
    return space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False).order_by("id").last()


def propose(
    snapshot: Snapshot, models: Models, *, retry_refused: bool, may_forget: int, report: Callable[[str], None]
) -> tuple[list[Operation], list[Dispute]]:
    space = models.space
    last, settled = last_consolidation(space), Settled(space)
    new = set(space.memories.filter(revision__gt=last.revision if last else 0).values_list("id", flat=True))
    staying = {document.id: document for document in snapshot.documents.values() if document.valid_until is None}

    report("Looking for supersessions")
    updates = supersessions.propose(snapshot, models, settled)
    for update in updates:
        staying.pop(update.ids[0], None)

    refused = Proposal.objects.filter(run__space=space, run__kind=RunKind.CONSOLIDATION, outcome=Outcome.REFUSED)
    folds_refused = refused.filter(operations__0__op=Op.REWRITE).values_list("memory_ids", flat=True).distinct()
    retry = [(first, second) for first, second in folds_refused] if retry_refused else []
    superseding = {update.into for update in updates}
    folds = duplicates.propose(staying, new, models, settled, retry=retry, superseding=superseding, report=report)
    for fold in folds:
        del staying[fold.ids[0]]

    report("Applying the retention policy")
    named = {memory_id for op in (*updates, *folds) for memory_id in (*op.ids, op.into) if memory_id}
    untouchable = named | settled.spared(retry_refused=retry_refused)
    by_policy = retention.propose(space, untouchable=untouchable, leaving=len(updates) + len(folds))
    by_policy = retention.bundled([op for op in by_policy if op.ids[0] in staying], may_forget)
    return [*updates, *folds, *by_policy], disputes.find(space, staying, new, settled)
