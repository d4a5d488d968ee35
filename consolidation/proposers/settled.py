"""What a person has ruled on or has been asked about, and what the gate has lately refused."""

from collections import defaultdict
from datetime import timedelta
from uuid import UUID

from consolidation.models import Outcome, Proposal, RunKind
from memconsole.core.operations import Op
from memconsole.store import clock
from memconsole.store.models import Space

# The probe that needed a memory may have been retired since, so the retention policy asks again after this long.
REFUSAL_LASTS = timedelta(days=7)


class Settled:
    def __init__(self, space: Space) -> None:
        self._proposals = Proposal.objects.filter(run__space=space)
        held = list(self._proposals.filter(outcome=Outcome.HELD).values_list("memory_ids", flat=True))
        vetoes = list(space.vetoes.values_list("memory_ids", flat=True))
        self.waiting = {memory_id for group in held for memory_id in group}
        self._spared = self.waiting | {group[0] for group in vetoes if len(group) == 1}
        self._groups: dict[UUID, set[int]] = defaultdict(set)
        for number, group in enumerate([*vetoes, *held]):
            for memory_id in group:
                self._groups[memory_id].add(number)

    def keeps_apart(self, first: UUID, second: UUID) -> bool:
        return bool(self._groups[first] & self._groups[second])

    def concerns(self, memory_id: UUID) -> bool:
        return bool(self._groups[memory_id])

    def spared(self, *, retry_refused: bool = False) -> set[UUID]:
        """The memories that the retention policy is to leave alone."""
        refused = self._proposals.filter(
            run__kind=RunKind.CONSOLIDATION,
            run__dry_run=False,
            run__created_at__gt=clock.now() - REFUSAL_LASTS,
            outcome=Outcome.REFUSED,
            operations__0__op__in=(Op.FORGET, Op.PROMOTE),
            memory_ids__len=1,
        )
        return self._spared | (set() if retry_refused else set(refused.values_list("memory_ids__0", flat=True)))
