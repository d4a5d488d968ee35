"""Prometheus metrics. They are read from the database, so every web process gives the same ones."""

from collections import Counter
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from django.db.models import Count, Sum
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from consolidation.triggers import last_consolidation
from memconsole.health import alerts
from memconsole.health.models import AlertKind, Delivery
from memconsole.health.summary import Summary
from memconsole.store.models import Space

# Each metric's help, and its label beside `space`.
METRICS = {
    "memories": ("Current memories.",),
    "characters": ("Characters in the current memories.",),
    "probes": ("Active probes. Weak and faded ones also count as passing.", "status"),
    "open_reviews": ("Open review items.", "queue"),
    "open_alerts": ("Alerts that nobody has acknowledged.", "kind"),
    "undelivered_alerts": ("Alert messages that have not got through yet.",),
    "logged_recalls": ("Real recalls in the log.",),
    "last_consolidation_timestamp_seconds": ("When a consolidation last finished.",),
    "memories_entered_total": ("Memories that became current.",),
    "memories_left_total": ("Memories that stopped being current.",),
    "runs_total": ("Finished runs.", "status"),
}


def exposition(spaces: Iterable[Space]) -> bytes:
    families: dict[str, Any] = {}
    for name, (text, *labels) in METRICS.items():
        family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        families[name] = family(f"memconsole_{name}", text, labels=["space", *labels])
    for space in spaces:
        for name, value, *labels in _samples(space):
            families[name].add_metric([space.name, *labels], value)
    return generate_latest(SimpleNamespace(collect=families.values))


def _samples(space: Space) -> Iterator[tuple[str, float] | tuple[str, float, str]]:
    health = Summary(space)
    yield from (("memories", space.size), ("characters", space.chars), ("logged_recalls", space.recall_log.count()))
    yield from (("probes", count, status) for status, count in vars(health.probes).items() if status != "total")
    yield from (("open_reviews", count, queue.name) for queue, count in health.waiting.items())
    raised = Counter(alerts.open_in(space).values_list("kind", flat=True))
    yield from (("open_alerts", raised[kind], kind.value) for kind in AlertKind)
    yield "undelivered_alerts", Delivery.objects.filter(alert__space=space, sent_at=None).count()
    if (last := last_consolidation(space)) and last.finished_at:
        yield "last_consolidation_timestamp_seconds", last.finished_at.timestamp()
    moved = {f"memories_{way}_total": Sum(way, default=0) for way in ("entered", "left")}
    yield from space.changesets.aggregate(**moved).items()
    finished = space.runs.exclude(finished_at=None).values_list("status").annotate(n=Count("*"))
    yield from (("runs_total", count, status) for status, count in finished)
