"""A space's state in a few figures and one sentence."""

from functools import cached_property

from memconsole.core.text import plural
from memconsole.health import alerts
from memconsole.health.inbox import Inbox
from memconsole.ml.embedder import EMBEDDER
from memconsole.probes import suite
from memconsole.store import figures, outages
from memconsole.store.models import Space
from reviews import queues, today

# Some memories are meant to fade. Past this share of the probes, the agent no longer gets much of what it stored.
FADED_SHARE = 0.25


class Summary:
    def __init__(self, space: Space) -> None:
        alerts.catch_up(space)
        self.space, self.probes, self.waiting = space, figures.of(space, suite.tally), queues.counts(space)
        self.last_run, self.open_alerts = space.runs.order_by("id").last(), alerts.open_in(space).count()

    @cached_property
    def inbox(self) -> Inbox:
        return Inbox(self.space, today.of(self.space, self.waiting))

    @property
    def faults(self) -> list[str]:
        """What is wrong apart from alerts, failing probes and open decisions."""
        found = ["the disk is full"] if outages.disk_is_full() else []
        if self.space.embedder != EMBEDDER.name:
            found.append("the embedder has changed, and the space is closed until `memconsole reembed` has run")
        if self.probes.faded > FADED_SHARE * self.probes.total:
            surfaced = (self.probes.passing - self.probes.faded) / self.probes.total
            found.append(f"only {surfaced:.0%} of probes pass in ordinary recall, since memories have faded")
        if self.space.size_budget and self.space.size > self.space.size_budget:
            over = f"it holds {self.space.size:,} memories, over its budget of {self.space.size_budget:,}"
            found.append(f"{over}: runs archive only so many an hour, and none that matter or wait for review")
        if self.last_run and self.last_run.error and not self.last_run.cancelled_by:
            found.append("the last run failed")
        return found

    @property
    def concerns(self) -> list[str]:
        found = self.faults
        if self.open_alerts:
            found.append(plural(self.open_alerts, "alert is open", "alerts are open"))
        if self.probes.failing:
            found.append(plural(self.probes.failing, "probe fails", "probes fail"))
        if urgent := sum(self.waiting[queue] for queue in (queues.QUARANTINE, queues.HELD, queues.CONFLICTS)):
            found.append(f"{plural(urgent, 'item is', 'items are')} held, quarantined or in conflict")
        return found
