"""A space's state in a few figures and one sentence."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from consolidation.models import Run
from memconsole.core.vocabulary import State
from memconsole.probes import suite
from memconsole.probes.models import Probe
from memconsole.store.models import Memory, Space
from reviews import queues


def unprobed(space: Space) -> QuerySet[Memory]:
    guarding = Probe.objects.filter(memory=OuterRef("pk"), active=True, weak=False)
    return space.memories.filter(~Exists(guarding), state=State.CURRENT, durable=True)


@dataclass(frozen=True)
class Summary:
    space: Space
    probes: suite.Tally
    held: int
    last_run: Run | None

    @classmethod
    def of(cls, space: Space) -> "Summary":
        return cls(space, suite.tally(space), queues.held(space).count(), space.runs.order_by("id").last())

    @property
    def concerns(self) -> list[str]:
        found = []
        if self.probes.failing:
            found.append(f"{self.probes.failing:,} probe{' fails' if self.probes.failing == 1 else 's fail'}")
        if self.held:
            found.append(f"{self.held:,} change{' waits' if self.held == 1 else 's wait'} for a person")
        if self.last_run and self.last_run.error:
            found.append("the last run failed")
        return found
