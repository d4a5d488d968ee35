"""All that a consolidation run proposes."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from consolidation import leases, triggers
from consolidation.models import Outcome, Proposal, Run, RunKind, Trigger
from consolidation.proposers import cleaning, extraction, patterns, retention, rewrites, routines, supersessions
from consolidation.proposers.settled import Settled
from consolidation.proposers.verdicts import Opinions
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural
from memconsole.core.vocabulary import ConflictPolicy
from memconsole.engine.ask.ranking import Document
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.propose.cleaning import clean
from memconsole.engine.propose.cuts import Cleanup
from memconsole.engine.propose.neighbours import Pair
from memconsole.store import entities
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Dispute, Space


class Proposed:
    """The operations go to the gate. The rest changes no memory, and is saved with whatever lands."""

    def __init__(self, searcher: Searcher) -> None:
        # The memories that the operations so far leave for the next proposer.
        self.free = {document.id: document for document in searcher.documents.values() if document.valid_until is None}
        self.operations: list[Operation] = []
        self.disputed: list[Dispute] = []
        self.if_refused: dict[UUID, Dispute] = {}  # by the memory that an operation would have give way
        self.links: list[Pair] = []  # each a rule and an exception to it
        self.studied: list[UUID] = []  # events
        self.tight: list[list[UUID]] = []  # clusters

    def add(self, operations: Iterable[Operation]) -> None:
        for operation in list(operations):
            self.operations.append(operation)
            for memory_id in operation.ids if operation.op != Op.PROMOTE else ():  # it stays, and may be disputed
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

    def disputes(self, refused: list[Proposal]) -> list[Dispute]:
        """A conflict that the gate would not let the run settle goes to a person too."""
        return [*self.disputed, *filter(None, (self.if_refused.get(proposal.memory_ids[0]) for proposal in refused))]


def propose(run: Run, searcher: Searcher, models: Models, llm: Llm | None, *, may_forget: int) -> Proposed:
    space, is_manual = models.space, run.trigger == Trigger.MANUAL
    settled, draft = Settled(space), Proposed(searcher)
    superseding = supersessions.propose(searcher, models, settled)
    if run.trigger == Trigger.SUPERSESSION:
        waiting = triggers.unapproved(space)
        draft.add(operation for operation in superseding if operation.into not in waiting)
        return draft
    new = _new_in(space) & draft.free.keys()
    draft.add(superseding)

    def report(stage: str, done: int = 0, total: int = 0) -> None:
        leases.update(run, stage=f"{stage}: {done:,} of {total:,} pairs" if total else stage)

    report(f"Comparing {plural(len(new), 'new memory', 'new memories')} with their neighbours")
    others = draft.among(draft.free.keys() - draft.staying)
    rolled_up, logged = routines.propose(draft.among(new), others, models, settled)
    draft.add(rolled_up)
    again = _refused_folds(space) if is_manual else []
    pairs = cleaning.nominate(draft.among(new - logged), searcher.search, models) + again
    pairs = list(dict.fromkeys((min(pair), max(pair)) for pair in pairs if not settled.keeps_apart(*pair)))
    pairs = [pair for pair in pairs if draft.has(pair) and logged.isdisjoint(pair)]
    found = Cleanup(cleaning.can_cut, settled.keeps_apart, can_ask=True, staying=draft.staying)
    found.policy, found.aliases = ConflictPolicy(space.conflict_policy), entities.aliases_of(space)
    if llm:
        found.second_opinion = Opinions(llm).confirming
    clean(cleaning.closest(pairs, new.union(*again), models), found, models, report)
    draft.add(map(cleaning.operation, found.cuts))
    disputed = {note.id for clash in found.disputes for note in (clash.older, clash.newer)}
    if llm:
        report("Asking the LLM")
        drawn, draft.studied = extraction.propose(llm, set(draft.free))
        peaceful = [pair for pair in pairs if draft.has(pair) and not disputed >= set(pair)]
        drawn += patterns.propose([pair for pair in peaceful if pair not in found.exceptions], draft.free, llm, models)
        draft.operations += _each_text_once(drawn, searcher)
        waits = "" if is_manual or space.auto_accept else "It was shortened overnight, and loses nothing by the gate."
        written, draft.tight = rewrites.propose(llm, draft.named | disputed | logged, waits, report)
        draft.add(written)

    report("Applying the retention policy")
    untouchable = draft.named | settled.spared(retry_refused=is_manual)
    by_policy = retention.propose(space, untouchable=untouchable, leaving=space.size - len(draft.free))
    draft.add(retention.bundled([one for one in by_policy if one.ids[0] in draft.free], may_forget))
    draft.add(retention.offered(space, draft.among(draft.free.keys() - untouchable - draft.named)))

    asked = {one.in_order[0].id for one in space.disputes.filter(Dispute.OPEN).select_related("older", "newer")}
    open_ = (one for one in found.disputes if draft.has([one.older.id, one.newer.id]) and one.older.id not in asked)
    draft.if_refused = {cut.note.id: cleaning.dispute(space, cut.clash) for cut in found.cuts if cut.clash}
    draft.disputed, draft.links = [cleaning.dispute(space, clash) for clash in open_], found.exceptions
    return draft


def _new_in(space: Space) -> set[UUID]:
    """The memories that were written or changed since the last run, lost a rival, or whose entity gained an alias."""
    last = triggers.last_consolidation(space)
    since = space.changesets.filter(revision__gt=last.revision if last else 0).values_list("entries__memory", flat=True)
    joined = space.entities.filter(joined_at__gte=last.created_at if last else space.created_at)
    ended = space.disputes.filter(Q(older__in=since) | Q(newer__in=since), both_kept=False).exclude(Dispute.OPEN)
    rivals = (memory_id for pair in ended.values_list("older", "newer") for memory_id in pair)
    return {*since, *rivals, *joined.values_list("mentions__memory", flat=True)}


def _each_text_once(operations: list[Operation], searcher: Searcher) -> list[Operation]:
    return list({(searcher.documents[op.ids[0]].scope, op.texts[0]): op for op in reversed(operations)}.values())[::-1]


def _refused_folds(space: Space) -> list[Pair]:
    refused = Proposal.objects.filter(run__space=space, run__kind=RunKind.CONSOLIDATION, outcome=Outcome.REFUSED)
    folds = refused.filter(operations__0__op=Op.REWRITE, memory_ids__len=2, operations__0__texts=[])
    return [(first, second) for first, second in folds.values_list("memory_ids", flat=True).distinct()]
