"""Folds: two memories of one scope, each of which says all that the other does."""

from collections.abc import Callable, Iterator
from uuid import UUID

from consolidation.proposers.nominees import Pair
from consolidation.proposers.settled import Settled
from consolidation.proposers.verdicts import Opinions
from memconsole.claims import lexicon
from memconsole.claims.compare import compare, equivalent
from memconsole.claims.split import split
from memconsole.claims.tokens import tokenize
from memconsole.core.operations import Op, Operation
from memconsole.core.ranking import Document
from memconsole.store.cache import Models
from memconsole.store.models import Memory

# The guards on wording discard most of these pairs before the judge sees them.
NOMINATED_COSINE = 0.6
CONFIRMED_COSINE = 0.8
BATCH = 200


def propose(
    pairs: list[Pair],
    documents: dict[UUID, Document],
    memories: dict[UUID, Memory],
    models: Models,
    settled: Settled,
    *,
    superseding: set[UUID | None],
    report: Callable[[str], None],
) -> list[Operation]:
    """A memory in `superseding` must stay."""
    pairs = [(a, b) for a, b in pairs if documents[a].vector @ documents[b].vector >= NOMINATED_COSINE]
    pairs = [(a, b) for a, b in pairs if _may_fold(memories[a], memories[b])]

    clusters = _Clusters(settled)
    for start in range(0, len(pairs), BATCH):
        report(f"Comparing similar memories: {start:,} of {len(pairs):,} pairs")
        batch = [pair for pair in pairs[start : start + BATCH] if not clusters.together(*pair)]
        same = equivalent([(memories[a].text, memories[b].text) for a, b in batch], models.judge)
        for pair, is_same in zip(batch, same, strict=True):
            if is_same:
                clusters.join(*pair)
    return [
        operation
        for cluster in clusters.all()
        for operation in _folds([memories[memory_id] for memory_id in cluster], superseding, models)
    ]


def confirmed(
    pairs: list[Pair],
    documents: dict[UUID, Document],
    memories: dict[UUID, Memory],
    models: Models,
    opinions: Opinions,
    superseding: set[UUID | None],
) -> list[Operation]:
    """Folds where one memory says all that the other does, and an LLM finds that it says no more."""
    operations, taken = [], set[UUID | None]()
    for pair in (pair for pair in pairs if documents[pair[0]].vector @ documents[pair[1]].vector >= CONFIRMED_COSINE):
        short, full = sorted((memories[i] for i in pair), key=lambda memory: (len(memory.text), memory.id))
        if short.id in superseding or taken.intersection(pair) or not _may_fold(short, full) or full.inferred:
            continue
        is_kept = all(s.kept for s in compare([(claim, [full.text]) for claim in split(short.text)], models.judge))
        if is_kept and opinions.says("same", short.text, full.text):
            operations.append(Operation(Op.REWRITE, [short.id], into=full.id, judge=opinions.llm.name))
            taken.update(pair)
    return operations


def _may_fold(first: Memory, second: Memory) -> bool:
    if first.key and second.key and first.key != second.key:
        return False
    # "Went running yesterday", said on two days, is two runs.
    words = {token.text.lower() for token in tokenize(first.text)}
    return not words & lexicon.RELATIVE_TIMES or first.observed_at.date() == second.observed_at.date()


def _folds(cluster: list[Memory], superseding: set[UUID | None], models: Models) -> Iterator[Operation]:
    """Folds into one keeper. Sameness is not quite transitive, so each memory is compared with the keeper itself."""
    rest = sorted(
        cluster, key=lambda m: (m.id not in superseding, not m.protection, m.inferred, -m.tier, m.observed_at, m.id)
    )
    while len(rest) > 1:
        keeper, *others = rest
        same = equivalent([(keeper.text, other.text) for other in others], models.judge)
        folding = [
            other
            for other, is_same in zip(others, same, strict=True)
            if is_same and other.id not in superseding and _may_fold(keeper, other)
        ]
        yield from (Operation(Op.REWRITE, [other.id], into=keeper.id) for other in folding)
        rest = [other for other in others if other not in folding]


class _Clusters:
    def __init__(self, settled: Settled) -> None:
        self._settled = settled
        self._of: dict[UUID, set[UUID]] = {}

    def together(self, first: UUID, second: UUID) -> bool:
        return second in self._of.get(first, ())

    def join(self, first: UUID, second: UUID) -> None:
        ours, theirs = self._of.get(first, {first}), self._of.get(second, {second})
        if ours is not theirs and not any(self._settled.keeps_apart(a, b) for a in ours for b in theirs):
            ours |= theirs
            self._of.update(dict.fromkeys([first, *theirs], ours))

    def all(self) -> list[set[UUID]]:
        return list({id(cluster): cluster for cluster in self._of.values()}.values())
