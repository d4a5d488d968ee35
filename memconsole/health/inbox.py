"""What needs a person today, in one space and across several."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from memconsole.core.text import plural
from memconsole.core.vocabulary import Mode, State
from memconsole.health import alerts
from memconsole.health.models import Alert, AlertKind
from memconsole.store.models import Space
from reviews import queues
from reviews.items import Item
from reviews.today import Day

_OF_A_LOSS = (AlertKind.SHRINK, AlertKind.TURNOVER)


class Inbox:
    """The day's items and the open alerts, less those of a loss that is among the items."""

    def __init__(self, space: Space, day: Day) -> None:
        told = [one.cause.changeset_id for item in day.losses for one in item.all]
        raised = alerts.open_in(space).exclude(changeset__in=told).select_related("space", "changeset__run")
        self.space, self.day, self.alerts = space, day, list(raised.order_by("-at", "-id"))

    @property
    def count(self) -> int:
        """The alerts are answered together, and so count as one."""
        return len(self.day.items) + bool(self.alerts)

    def lost_memories(self) -> int:
        """How many memories a loss took, in whole or in part, that nobody has accepted and that are not back."""
        lost = {memory_id for item in self.day.losses for one in item.all for memory_id in one.memory_ids}
        for alert in self.alerts if self.space.mode == Mode.MANAGED else ():
            if alert.kind in _OF_A_LOSS:
                lost.update(alerts.not_back(alert).exclude(memory__state=State.ERASED).values_list("memory", flat=True))
        return len(lost)


@dataclass(frozen=True)
class InboxRow:
    """One thing to answer, in the inbox across spaces."""

    space: Space
    label: str
    title: str
    since: datetime
    item: Item | None = None
    is_urgent: bool = False


def across(inboxes: Sequence[Inbox]) -> list[InboxRow]:
    """Every space's losses, then their alerts, then their decisions by risk, and last their samples."""
    losses = [_row(one.space, item, is_urgent=True) for one in inboxes for item in one.day.losses]
    raised = [_alerts_row(one.space, one.alerts) for one in inboxes if one.alerts]
    decisions = [_row(one.space, item) for one in inboxes for item in one.day.decisions]
    samples = [_row(one.space, item) for one in inboxes for item in one.day.samples]
    risks = [queue.label for queue in queues.DECISIONS]
    return [*losses, *raised, *sorted(decisions, key=lambda row: risks.index(row.label)), *samples]


def _row(space: Space, item: Item, *, is_urgent: bool = False) -> InboxRow:
    return InboxRow(space, item.queue.label, item.title_of_all, item.since, item, is_urgent)


def _alerts_row(space: Space, raised: list[Alert]) -> InboxRow:
    leading = next((alert for alert in raised if alert.kind in _OF_A_LOSS), raised[0])
    others = f" And {plural(len(raised) - 1, 'other alert')}." if raised[1:] else ""
    return InboxRow(space, "Alert", leading.summary + others, leading.at, is_urgent=True)
