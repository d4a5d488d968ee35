"""Prometheus metrics. They are read from the database, so every web process gives the same ones."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.db.models import Count, Sum
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from consolidation.proposers.combined import last_consolidation
from memconsole.health import alerts
from memconsole.health.models import AlertKind, Delivery
from memconsole.health.summary import Summary
from memconsole.store.models import Space

# Each metric's help, and its label beside `space`.
GAUGES = {
    "memories": ("Current memories.", ""),
    "characters": ("Characters in the current memories.", ""),
    "probes": ("Active probes. Weak and faded ones also count as passing.", "status"),
    "open_reviews": ("Open review items.", "queue"),
    "open_alerts": ("Alerts that nobody has acknowledged.", "kind"),
    "undelivered_alerts": ("Alert messages that have not got through yet.", ""),
    "logged_recalls": ("Real recalls in the log.", ""),
    "last_consolidation_timestamp_seconds": ("When a consolidation last finished.", ""),
}
COUNTERS = {
    "memories_entered": ("Memories that became current.", ""),
    "memories_left": ("Memories that stopped being current.", ""),
    "runs": ("Finished runs.", "status"),
}


def exposition(spaces: Iterable[Space]) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Spaces(spaces))
    return generate_latest(registry)


class _Spaces(Collector):
    def __init__(self, spaces: Iterable[Space]) -> None:
        self.spaces = spaces

    def collect(self) -> Iterable[Metric]:
        families: dict[str, GaugeMetricFamily | CounterMetricFamily] = {}
        for family, metrics in ((GaugeMetricFamily, GAUGES), (CounterMetricFamily, COUNTERS)):
            for name, (text, label) in metrics.items():
                families[name] = family(f"memconsole_{name}", text, labels=["space", *filter(None, [label])])
        for space in self.spaces:
            for name, value, *labels in _samples(space):
                families[name].add_metric([space.name, *labels], value)
        return families.values()


def _samples(space: Space) -> Iterator[tuple[str, float] | tuple[str, float, str]]:
    health = Summary.of(space)
    yield from (("memories", space.size), ("characters", space.chars), ("logged_recalls", space.recall_log.count()))
    yield from (("probes", count, status) for status, count in vars(health.probes).items() if status != "total")
    yield from (("open_reviews", count, queue.name) for queue, count in health.waiting.items())
    raised = Counter(alerts.open_in(space).values_list("kind", flat=True))
    yield from (("open_alerts", raised[kind], kind.value) for kind in AlertKind)
    yield "undelivered_alerts", Delivery.objects.filter(alert__space=space, sent_at=None).count()
    if (last := last_consolidation(space)) and last.finished_at:
        yield "last_consolidation_timestamp_seconds", last.finished_at.timestamp()
    moved = space.changesets.aggregate(memories_entered=Sum("entered", default=0), memories_left=Sum("left", default=0))
    yield from moved.items()
    finished = space.runs.exclude(finished_at=None).values_list("status").annotate(n=Count("*"))
    yield from (("runs", count, status) for status, count in finished)
