"""Which memories an erasure takes, and which come back because they were only merged with one that it takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from uuid import UUID

from django.db.models import Q

from consolidation.models import Outcome, Proposal
from memconsole.core.operations import Op
from memconsole.core.vocabulary import LOSSLESS, Reason, State
from memconsole.erasure.trace import DISTINCT_SENTENCE_CHARS, retells
from memconsole.store.models import Entry, Memory, Space
from memconsole.store.writes import heirs_of
from memconsole.text.split import split

# After these, the successor may say something else altogether.
_REPLACING = (Reason.UPDATE, Reason.SNAPSHOT)


def _closure(start: Iterable[UUID], neighbours: Callable[[UUID], Iterable[UUID]]) -> set[UUID]:
    found = frontier = set(start)
    while frontier := {other for memory_id in frontier for other in neighbours(memory_id)} - found:
        found = found | frontier
    return found


class Lineage:
    """Read from the ledger, which also remembers the links that a revert removed."""

    def __init__(self, space: Space) -> None:
        self.stored = space.memories.exclude(state=State.ERASED).select_related("scope")
        self.earlier: dict[UUID, set[UUID]] = defaultdict(set)
        self.later: dict[UUID, set[UUID]] = defaultdict(set)
        self.derived: dict[UUID, set[UUID]] = defaultdict(set)
        left = Entry.objects.filter(changeset__space=space).exclude(successors=[])
        for memory_id, successors, reason in left.values_list("memory", "successors", "reason"):
            self.later[memory_id].update(successors)
            self.derived[memory_id].update(() if reason in _REPLACING else successors)
            for successor in successors:
                self.earlier[successor].add(memory_id)
        rules = Proposal.objects.filter(run__space=space, outcome=Outcome.LANDED)
        drawing = Q(operations__contains=[{"op": Op.GENERALISE}]) | Q(operations__contains=[{"op": Op.EXTRACT}])
        for report in rules.filter(drawing).values_list("report", flat=True):
            for step in report["steps"]:
                for episode in step["drawn_from"]:
                    self.derived[UUID(episode["id"])].update(UUID(rule["id"]) for rule in step["after"])

    def of_memory(self, memory: Memory) -> set[UUID]:
        """It, its copies, their earlier versions, what was derived from it, and any relative that still says it."""
        is_a_copy = Q(digest=memory.digest)
        if len(memory.body) >= DISTINCT_SENTENCE_CHARS:
            is_a_copy |= Q(text__contains=memory.body)
        digests = dict(self.stored.filter(is_a_copy, scope=memory.scope_id).values_list("id", "digest"))
        same = {i for i in digests if digests[i] == memory.digest}
        family = self.stored.filter(pk__in=_closure(digests, self._relatives))
        retelling = {other.id for other in family if retells(other.text, split(memory.text))}
        return self.with_derived(same) | digests.keys() | retelling | self.versions(same)

    def versions(self, ids: set[UUID]) -> set[UUID]:
        return self._unerased(_closure(ids, self.earlier.__getitem__))

    def with_derived(self, ids: set[UUID]) -> set[UUID]:
        return self._unerased(ids.union(*(self.derived[memory_id] for memory_id in ids)))

    def _relatives(self, memory_id: UUID) -> set[UUID]:
        return self.earlier[memory_id] | self.later[memory_id] | self.derived[memory_id]

    def _unerased(self, ids: set[UUID]) -> set[UUID]:
        return set(self.stored.filter(pk__in=ids).values_list("id", flat=True))

    def bystanders(self, erased: set[UUID]) -> list[Memory]:
        """Memories that live on only inside one that is erased."""
        earlier = {i for memory_id in erased for i in self.earlier[memory_id]} - erased
        candidates = list(self.stored.filter(pk__in=earlier).order_by("id"))
        twins = self.stored.filter(state=State.CURRENT, digest__in=[memory.digest for memory in candidates])
        taken = {(twin.scope_id, twin.digest) for twin in twins if twin.id not in erased}
        found = []
        for memory in candidates:
            heirs, reasons = heirs_of(memory) if memory.state == State.SUPERSEDED else ([], set())
            is_lost = any(heir.id in erased for heir in heirs) and reasons <= set(LOSSLESS)
            if is_lost and (memory.scope_id, memory.digest) not in taken:
                taken.add((memory.scope_id, memory.digest))
                found.append(memory)
        return found
