"""Pairs that a person has ruled on, or has been asked about."""

from collections import defaultdict
from uuid import UUID

from consolidation.models import Outcome, Proposal
from memconsole.store.models import Space


class Settled:
    def __init__(self, space: Space) -> None:
        held = Proposal.objects.filter(run__space=space, outcome=Outcome.HELD)
        groups = [*space.vetoes.values_list("memory_ids", flat=True), *held.values_list("memory_ids", flat=True)]
        self._groups: dict[UUID, set[int]] = defaultdict(set)
        for number, group in enumerate(groups):
            for memory_id in group:
                self._groups[memory_id].add(number)

    def keeps_apart(self, first: UUID, second: UUID) -> bool:
        return bool(self._groups[first] & self._groups[second])
