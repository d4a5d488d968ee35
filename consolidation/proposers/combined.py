"""All that a consolidation run proposes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from uuid import UUID

from consolidation.models import Outcome, Proposal, Run, RunKind, RunStatus
from consolidation.proposers import (
    conflicts,
    duplicates,
    exceptions,
    extraction,
    patterns,
    retention,
    rewrites,
    routines,
    supersessions,
)
from consolidation.proposers.nominees import Likeness, Pair, closest, nominate
from consolidation.proposers.settled import Settled
from consolidation.proposers.verdicts import Opinions
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural
from memconsole.engine.ask.ranking import Document
from memconsole.engine.ask.searcher import Searcher
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Dispute, Memory, Space

# Pairs of sentences that the judge reads between two reports of progress.
BATCH = 50


@dataclass
class Proposed:
    """The operations go to the gate. The rest changes no memory, and is saved with whatever lands."""

    operations: list[Operation]
    conflicts: conflicts.FoundConflicts
    links: list[Pair]  # each a rule and an exception to it
    cleared: list[UUID]  # disputes that a recall suspected, and that are none
    examined: list[UUID]
    studied: list[UUID]  # events
    tight: list[list[UUID]]  # clusters

    def disputes(self, refused: list[Proposal]) -> list[Dispute]:
        """A conflict that the gate would not let the run settle goes to a person too."""
        unsettled = (self.conflicts.if_refused.get(proposal.memory_ids[0]) for proposal in refused)
        return [*self.conflicts.disputes, *filter(None, unsettled)]


def last_consolidation(space: Space) -> Run | None:
    return space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False).order_by("id").last()


def propose(
    searcher: Searcher,
    models: Models,
    llm: Llm | None,
    *,
    retry_refused: bool,
    may_forget: int,
    report: Callable[[str], None],
) -> Proposed:
    space, settled, draft = models.space, Settled(models.space), _Draft(searcher)
    new = _new_in(space) & draft.free.keys()
    suspected = list(space.disputes.filter(Dispute.OPEN, examined=False))
    draft.add(supersessions.propose(searcher, models, settled))

    report(f"Comparing {plural(len(new), 'new memory', 'new memories')} with their neighbours")
    logs = routines.propose(
        draft.among(new), {i: draft.free[i] for i in draft.free.keys() - draft.staying}, models, settled
    )
    draft.add(logs.operations)
    again = [(d.older_id, d.newer_id) for d in suspected] + (_refused_folds(space) if retry_refused else [])
    pairs = nominate(searcher, draft.among(new - logs.logged), models) + again
    pairs = list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if not settled.keeps_apart(*pair)))
    pairs = [pair for pair in pairs if draft.has(pair) and logs.logged.isdisjoint(pair)]
    memories = Memory.objects.in_bulk({memory_id for pair in pairs for memory_id in pair})
    alike = closest(pairs, new.union(*again), memories, models)

    clashes = _clashes(alike, models, report)
    if llm and not llm.only_writes:
        conflicts.confirm(clashes, Opinions(llm))
    waiting = space.disputes.filter(Dispute.OPEN, examined=True).select_related("older", "newer")
    asked = {dispute.in_order[0].id for dispute in waiting}
    settlement = conflicts.settle(clashes, space.conflict_policy, already_asked=asked)
    draft.add(settlement.operations)
    clashing = {frozenset((clash.older.id, clash.newer.id)) for clash in clashes}
    alike = [one for one in alike if one.ids not in clashing]

    report("Folding repeats")
    disputed = {memory_id for dispute in settlement.disputes for memory_id in (dispute.older_id, dispute.newer_id)}
    folds = duplicates.folds([one for one in alike if draft.has(one.ids)], models, settled, staying=draft.staying)
    draft.add(folds)
    untouched = [one for one in alike if draft.has(one.ids) and one.newer.id not in disputed]
    draft.add(duplicates.trims(untouched, models, staying=draft.staying))
    peaceful = [pair for pair in pairs if draft.has(pair) and frozenset(pair) not in clashing]
    links, studied = exceptions.find(peaceful, memories), list[UUID]()

    if llm and not llm.only_writes:
        report("Asking the LLM")
        drawn, studied = extraction.propose(llm, set(draft.free))
        drawn += patterns.propose([pair for pair in peaceful if pair not in links], draft.free, memories, llm, models)
        draft.operations += _each_text_once(drawn, searcher)
    written = (
        rewrites.propose(llm, busy=draft.named | disputed | logs.logged, report=report) if llm else rewrites.Rewrites()
    )
    draft.add(written.operations)

    report("Applying the retention policy")
    untouchable = draft.named | settled.spared(retry_refused=retry_refused)
    by_policy = retention.propose(space, untouchable=untouchable, leaving=space.size - len(draft.free))
    draft.add(retention.bundled([operation for operation in by_policy if operation.ids[0] in draft.free], may_forget))

    settlement.disputes = [d for d in _moved(settlement.disputes, folds) if draft.has((d.older_id, d.newer_id))]
    cleared = [d.id for d in suspected if frozenset((d.older_id, d.newer_id)) not in clashing]
    return Proposed(draft.operations, settlement, links, cleared, [d.id for d in suspected], studied, written.tight)


class _Draft:
    """The operations so far, and the memories that they leave for the next proposer."""

    def __init__(self, searcher: Searcher) -> None:
        self.free = {document.id: document for document in searcher.documents.values() if document.valid_until is None}
        self.operations: list[Operation] = []

    def add(self, operations: Iterable[Operation]) -> None:
        for operation in list(operations):
            self.operations.append(operation)
            for memory_id in operation.ids:
                self.free.pop(memory_id, None)

    def has(self, ids: Iterable[UUID]) -> bool:
        return all(memory_id in self.free for memory_id in ids)

    def among(self, ids: set[UUID]) -> list[Document]:
        return [self.free[memory_id] for memory_id in sorted(ids) if memory_id in self.free]

    @property
    def staying(self) -> set[UUID]:
        """Returns the memories that take another's place."""
        return {operation.into for operation in self.operations if operation.into}

    @property
    def named(self) -> set[UUID]:
        return self.staying.union(*(operation.ids for operation in self.operations))


def _new_in(space: Space) -> set[UUID]:
    """The memories that have been written or changed since the last run, or whose entity has gained an alias."""
    last = last_consolidation(space)
    since = space.changesets.filter(revision__gt=last.revision if last else 0)
    joined = space.entities.filter(joined_at__gte=last.created_at if last else space.created_at)
    return {*since.values_list("entries__memory", flat=True), *joined.values_list("mentions__memory", flat=True)}


def _clashes(alike: list[Likeness], models: Models, report: Callable[[str], None]) -> list[conflicts.Clash]:
    for start in range(0, len(alike), BATCH):  # these fill the cache
        report(f"Reading similar sentences: {start:,} of {len(alike):,} pairs")
        conflicts.find(alike[start : start + BATCH], models)
    return conflicts.find(alike, models)


def _moved(disputes: list[Dispute], folds: list[Operation]) -> list[Dispute]:
    """A dispute with a memory that folds is one with its keeper."""
    keepers = {fold.ids[0]: fold.into for fold in folds if fold.into}
    for dispute in disputes:
        dispute.older_id = keepers.get(dispute.older_id, dispute.older_id)
        dispute.newer_id = keepers.get(dispute.newer_id, dispute.newer_id)
    return list({frozenset((d.older_id, d.newer_id)): d for d in disputes if d.older_id != d.newer_id}.values())


def _each_text_once(operations: list[Operation], searcher: Searcher) -> list[Operation]:
    return list({(searcher.documents[op.ids[0]].scope, op.texts[0]): op for op in reversed(operations)}.values())[::-1]


def _refused_folds(space: Space) -> list[Pair]:
    refused = Proposal.objects.filter(run__space=space, run__kind=RunKind.CONSOLIDATION, outcome=Outcome.REFUSED)
    pairs = refused.filter(operations__0__op=Op.REWRITE, memory_ids__len=2, operations__0__texts=[]).values_list(
        "memory_ids", flat=True
    )
    return [(first, second) for first, second in pairs.distinct()]
