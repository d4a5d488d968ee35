"""All that a consolidation run proposes."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from consolidation.models import Outcome, Proposal, Run, RunKind, RunStatus
from consolidation.proposers import clusters, conflicts, duplicates, exceptions, extraction, retention, supersessions
from consolidation.proposers.nominees import Pair, nominate
from consolidation.proposers.settled import Settled
from consolidation.proposers.verdicts import Opinions
from memconsole.core.operations import Op, Operation
from memconsole.core.snapshot import Snapshot
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Dispute, Memory, Space


@dataclass
class Proposed:
    """The operations go to the gate. The rest changes no memory, and is saved with whatever lands."""

    operations: list[Operation]
    conflicts: conflicts.Conflicts
    links: list[Pair]  # each a rule and an exception to it
    cleared: list[UUID]  # disputes that a recall suspected, and that are none
    examined: list[UUID]
    studied: list[UUID]  # events

    def disputes(self, refused: list[Proposal]) -> list[Dispute]:
        """A conflict that the gate would not let the run settle goes to a person too."""
        unsettled = (self.conflicts.if_refused.get(proposal.memory_ids[0]) for proposal in refused)
        return [*self.conflicts.disputes, *filter(None, unsettled)]


def last_consolidation(space: Space) -> Run | None:
    return space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False).order_by("id").last()


def propose(
    snapshot: Snapshot,
    models: Models,
    llm: Llm | None,
    *,
    retry_refused: bool,
    may_forget: int,
    report: Callable[[str], None],
) -> Proposed:
    space = models.space
    last, settled = last_consolidation(space), Settled(space)
    free = {document.id: document for document in snapshot.documents.values() if document.valid_until is None}
    since = space.changesets.filter(revision__gt=last.revision if last else 0)
    joined = space.entities.filter(joined_at__gte=last.created_at if last else space.created_at)
    touched = {*since.values_list("entries__memory", flat=True), *joined.values_list("mentions__memory", flat=True)}
    new = sorted(free.keys() & touched)
    suspected = list(space.disputes.filter(Dispute.OPEN, examined=False))

    report(f"Comparing {len(new):,} new memories with their neighbours")
    pairs = nominate(snapshot, [free[memory_id] for memory_id in new], models)
    pairs += [(d.older_id, d.newer_id) for d in suspected] + (_refused_folds(space) if retry_refused else [])
    pairs = list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if not settled.keeps_apart(*pair)))
    memories = Memory.objects.in_bulk({memory_id for pair in pairs for memory_id in pair})
    operations: list[Operation] = []

    def add(found: list[Operation]) -> list[Pair]:
        """Returns the pairs that are still to be looked at."""
        operations.extend(found)
        for operation in found:
            free.pop(operation.ids[0], None)
        return [pair for pair in pairs if free.keys() >= set(pair)]

    report("Looking for conflicts")
    clashes = conflicts.find(add(supersessions.propose(snapshot, models, settled)), memories, models)
    opinions = llm and Opinions(llm)
    if opinions:
        conflicts.confirm(clashes, opinions)
    asked = set(space.disputes.filter(Dispute.OPEN).values_list("older", flat=True))
    settlement = conflicts.settle(clashes, space.conflict_policy, already_asked=asked)
    clashing = {frozenset((clash.older.id, clash.newer.id)) for clash in clashes}

    peaceful = [pair for pair in add(settlement.operations) if frozenset(pair) not in clashing]
    superseding = {operation.into for operation in operations}
    add(duplicates.propose(peaceful, free, memories, models, settled, superseding=superseding, report=report))
    links, studied = exceptions.find(peaceful, memories), list[UUID]()

    if llm and opinions:
        report("Asking the LLM")
        keepers = {operation.into for operation in operations}
        linked = clashing | set(map(frozenset, links))
        unrelated = [pair for pair in add([]) if frozenset(pair) not in linked]
        remaining = add(duplicates.confirmed(unrelated, free, memories, models, opinions, keepers))
        drawn, studied = extraction.propose(llm, set(free))
        operations += _each_text_once([*drawn, *clusters.propose(remaining, free, memories, llm, models)], snapshot)

    report("Applying the retention policy")
    named = {memory_id for operation in operations for memory_id in (*operation.ids, operation.into) if memory_id}
    untouchable = named | settled.spared(retry_refused=retry_refused)
    by_policy = retention.propose(space, untouchable=untouchable, leaving=space.size - len(free))
    add(retention.bundled([operation for operation in by_policy if operation.ids[0] in free], may_forget))

    settlement.disputes = [d for d in settlement.disputes if free.keys() >= {d.older_id, d.newer_id}]
    cleared = [d.id for d in suspected if frozenset((d.older_id, d.newer_id)) not in clashing]
    return Proposed(operations, settlement, links, cleared, [dispute.id for dispute in suspected], studied)


def _each_text_once(operations: list[Operation], snapshot: Snapshot) -> list[Operation]:
    return list({(snapshot.documents[op.ids[0]].scope, op.texts[0]): op for op in reversed(operations)}.values())[::-1]


def _refused_folds(space: Space) -> list[Pair]:
    refused = Proposal.objects.filter(run__space=space, run__kind=RunKind.CONSOLIDATION, outcome=Outcome.REFUSED)
    pairs = refused.filter(operations__0__op=Op.REWRITE, memory_ids__len=2).values_list("memory_ids", flat=True)
    return [(first, second) for first, second in pairs.distinct()]
