"""Which memories are most worth rewriting as fewer and smaller ones. A run's writer and an agent get the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from consolidation.models import Outcome, Proposal, RunKind, TightCluster
from consolidation.proposers import routines
from consolidation.proposers.settled import Settled
from memconsole.core import limits, speakers
from memconsole.core.errors import NotFound
from memconsole.core.notes import check_count
from memconsole.core.operations import Op
from memconsole.core.text import plural, split_heading, tokens_in
from memconsole.core.thresholds import CLUSTER_COSINE
from memconsole.core.vocabulary import Protection, Reason, State, Tier
from memconsole.engine.ask.ranking import Document
from memconsole.engine.propose.writers import TRIES
from memconsole.store import search
from memconsole.store.cache import Models
from memconsole.store.models import Dispute, Space, Succession
from memconsole.text.filing import is_index_line
from memconsole.text.tokens import is_english

# The gate reads each claim against the others, and a long memory ranks lower for each of its claims.
MOST_MEMORIES, MOST_TOKENS = 5, 900
LONG = 120  # tokens. A memory this long is worth rewriting by itself.
LOOKED_AT = 5_000  # the latest memories of a space


@dataclass(frozen=True)
class Cluster:
    documents: list[Document]

    @property
    def ids(self) -> list[UUID]:
        return [document.id for document in self.documents]

    @property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    @property
    def tokens(self) -> int:
        return sum(map(tokens_in, self.texts))

    @property
    def repeated(self) -> float:
        """The share of its words that another of its memories already has."""
        terms = [term for document in self.documents for term in document.terms]
        return 1 - len(set(terms)) / max(len(terms), 1)

    @property
    def why(self) -> str:
        if len(self.documents) == 1:
            return f"One long memory of {self.tokens:,} tokens."
        related = plural(len(self.documents), "related memory", "related memories")
        return f"{related} of {self.tokens:,} tokens, in which {self.repeated:.0%} of the words recur."


def worth_rewriting(space: Space, *, busy: Set[UUID] = frozenset(), for_a_run: bool = False) -> list[Cluster]:
    """The one with the most to save comes first."""
    settled, by_scope = Settled(space), defaultdict(list)
    for document in _candidates(space, settled.waiting.union(busy)):
        if is_english(document.text) and not is_index_line(document.text):
            by_scope[document.scope, speakers.of_memory(document.text)].append(document)
    rewritten = Succession.objects.filter(reason=Reason.REWRITE, successor__space=space)
    tight, done = set(rewritten.values_list("successor", flat=True)), _done(space, for_a_run=for_a_run)

    def is_open(cluster: Cluster) -> bool:
        return not any(group.issuperset(cluster.ids) for group in (tight, *done[cluster.ids[0]]))

    found = [cluster for documents in by_scope.values() for cluster in _clusters(documents, settled, Models(space))]
    return sorted(filter(is_open, found), key=lambda cluster: (-cluster.repeated * cluster.tokens, -cluster.tokens))


def keep(space: Space, ids: list[UUID]) -> None:
    """Notes that these memories cannot be said in fewer words, so that they are not offered together again."""
    check_count(ids, "ids", limits.MEMORIES_PER_OPERATION)
    if unknown := set(ids) - set(space.memories.filter(pk__in=ids).values_list("id", flat=True)):
        raise NotFound(f"There is no memory {min(unknown)} in {space}.")
    TightCluster.objects.get_or_create(space=space, memory_ids=sorted(set(ids)), is_for_runs_only=False)


def _candidates(space: Space, busy: Set[UUID]) -> list[Document]:
    """A key, an expiry or a pin belongs to one fact, and a disputed memory must be decided on first."""
    disputed = {i for pair in space.disputes.filter(Dispute.OPEN).values_list("older", "newer") for i in pair}
    lasting = space.memories.filter(state=State.CURRENT, tier=Tier.DURABLE, key="", expires_at=None)
    ids = lasting.exclude(protection=Protection.PINNED).order_by("-id").values_list("id", flat=True)[:LOOKED_AT]
    documents = search.documents_by_id(set(ids) - disputed - routines.roll_ups(space) - busy)
    return sorted((d for d in documents if tokens_in(d.text) <= MOST_TOKENS), key=lambda document: document.id)


def _clusters(documents: list[Document], settled: Settled, models: Models) -> Iterator[Cluster]:
    """The oldest memory that is left takes its closest, so a cluster stays the same while the others are rewritten.

    A file's title makes all its notes alike, so notes under different headings must be related without them.
    """
    vectors, is_free = np.array([document.vector for document in documents]), np.ones(len(documents), dtype=bool)
    headings, bodies = _headings_and_bodies(documents, models)
    for first, document in enumerate(documents):
        if not is_free[first]:
            continue
        is_free[first], members = False, [document]
        cosines, is_beside = vectors @ document.vector, headings == headings[first]
        is_related = is_free & (cosines >= CLUSTER_COSINE) & (is_beside | (bodies @ bodies[first] >= CLUSTER_COSINE))
        for position in sorted(np.flatnonzero(is_related), key=lambda i: (not is_beside[i], -cosines[i])):
            other = documents[position]
            fits = Cluster([*members, other]).tokens <= MOST_TOKENS
            if fits and not any(settled.keeps_apart(other.id, member.id) for member in members):
                members.append(other)
                is_free[position] = False
            if len(members) == MOST_MEMORIES:
                break
        if len(members) > 1 or tokens_in(document.text) >= LONG:
            yield Cluster(sorted(members, key=lambda member: member.id))


def _headings_and_bodies(documents: list[Document], models: Models) -> tuple[np.ndarray, np.ndarray]:
    """A number for each memory's heading, and the vector of its text without it."""
    parts = {document.id: split_heading(document.text) for document in documents}
    headed = {memory_id: body for memory_id, (heading, body) in parts.items() if heading}
    embedded = dict(zip(headed, models.embed(list(headed.values())), strict=True))
    _, headings = np.unique([heading for heading, _ in parts.values()], return_inverse=True)
    return headings, np.array([embedded.get(document.id, document.vector) for document in documents])


def _done(space: Space, *, for_a_run: bool) -> dict[UUID, list[set[UUID]]]:
    """For each memory, the sets that it was in and that are not to be offered again.

    Where a run's writer has given up, an agent may still do better.
    """
    tight = space.tight_clusters.all() if for_a_run else space.tight_clusters.filter(is_for_runs_only=False)
    groups = [*tight.values_list("memory_ids", flat=True), *space.vetoes.values_list("memory_ids", flat=True)]
    rewrites = Proposal.objects.filter(run__space=space, run__dry_run=False, operations__0__op=Op.REWRITE)
    groups += rewrites.filter(outcome=Outcome.REJECTED).values_list("memory_ids", flat=True)
    refused = rewrites.filter(outcome=Outcome.REFUSED, operations__0__into=None)
    tries = Counter(map(frozenset, refused.filter(run__kind=RunKind.CHANGESET).values_list("memory_ids", flat=True)))
    groups += [list(ids) for ids, count in tries.items() if count >= TRIES]
    if for_a_run:
        groups += refused.filter(run__kind=RunKind.CONSOLIDATION).values_list("memory_ids", flat=True)
    done = defaultdict(list)
    for group in map(set, groups):
        for memory_id in group:
            done[memory_id].append(group)
    return done
