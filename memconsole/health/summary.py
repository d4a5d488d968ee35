"""A space's state in a few figures and one sentence."""

from dataclasses import dataclass

from consolidation.models import Run
from memconsole.core.text import plural
from memconsole.health import alerts
from memconsole.probes import suite
from memconsole.store import figures
from memconsole.store.models import Space
from reviews import queues
from reviews.items import Queue


@dataclass(frozen=True)
class Summary:
    space: Space
    probes: suite.Tally
    waiting: dict[Queue, int]
    last_run: Run | None
    open_alerts: int

    @classmethod
    def of(cls, space: Space) -> "Summary":
        alerts.catch_up(space)
        probes, last_run = figures.of(space, suite.tally), space.runs.order_by("id").last()
        return cls(space, probes, queues.counts(space), last_run, alerts.open_in(space).count())

    @property
    def open_reviews(self) -> int:
        return sum(self.waiting.values())

    @property
    def concerns(self) -> list[str]:
        found = [plural(self.open_alerts, "alert is open", "alerts are open")] if self.open_alerts else []
        if self.probes.failing:
            found.append(plural(self.probes.failing, "probe fails", "probes fail"))
        if urgent := sum(self.waiting[queue] for queue in (queues.QUARANTINE, queues.HELD, queues.CONFLICTS)):
            found.append(f"{plural(urgent, 'decision waits', 'decisions wait')} for a person")
        if self.last_run and self.last_run.error:
            found.append("the last run failed")
        return found
