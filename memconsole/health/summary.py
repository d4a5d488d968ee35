"""A space's state in a few figures and one sentence."""

from dataclasses import dataclass

from consolidation.models import Run
from memconsole.probes import suite
from memconsole.store.models import Space
from reviews import queues
from reviews.items import Queue


@dataclass(frozen=True)
class Summary:
    space: Space
    probes: suite.Tally
    waiting: dict[Queue, int]
    last_run: Run | None

    @classmethod
    def of(cls, space: Space) -> "Summary":
        return cls(space, suite.tally(space), queues.counts(space), space.runs.order_by("id").last())

    @property
    def open_reviews(self) -> int:
        return sum(self.waiting.values())

    @property
    def concerns(self) -> list[str]:
        found = []
        if self.probes.failing:
            found.append(f"{self.probes.failing:,} probe{' fails' if self.probes.failing == 1 else 's fail'}")
        if urgent := sum(self.waiting[queue] for queue in (queues.QUARANTINE, queues.HELD, queues.CONFLICTS)):
            found.append(f"{urgent:,} decision{' waits' if urgent == 1 else 's wait'} for a person")
        if self.last_run and self.last_run.error:
            found.append("the last run failed")
        return found
