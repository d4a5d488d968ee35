"""A space's size, with its runs and alerts marked."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from memconsole.health import series
from memconsole.store import clock
from memconsole.store.commit import PLAIN
from memconsole.store.models import Changeset, Space
from memconsole.web.charts.common import Chart, Point, link, marks, trace

SPARKLINE_WIDTH, SPARKLINE_HEIGHT = 96, 24
ALERTS_MARKED = 200


def sizes(space: Space, since: datetime | None = None) -> Iterator[Chart]:
    """Charts the store's size, in memories and then in text."""
    ledger = series.size_over_time(space, since=since)
    raised = space.alerts.exclude(changeset=None).select_related("changeset").order_by("-at")
    alerts = list((raised.filter(at__gte=since) if since else raised)[:ALERTS_MARKED])
    yield Chart("Size", series.trend(space), _traces(space, ledger, alerts, "size", "memories"), "memories")
    finding = f"{space.chars:,} characters in the current memories."
    yield Chart("Text", finding, _traces(space, ledger, alerts, "chars", "characters"), "characters")


def _traces(space: Space, ledger: list[Changeset], alerts: list[Any], measure: str, unit: str) -> list[Any]:
    def point(after: Changeset, note: str) -> Point:
        return after.at, getattr(after, measure), link(space, "changeset", after.revision), after.revision, note

    if not ledger:
        return []
    hover = f"%{{y:,}} {unit} after revision %{{customdata[1]}} (%{{customdata[2]}})<extra></extra>"
    points = [point(changeset, changeset.reason) for changeset in ledger]
    # The line rises from the empty space and holds until now, with no marker at either end.
    empty = (min(space.created_at, ledger[0].at), 0, link(space, "ledger"), 0, "created")
    start, now = [empty] if ledger[0].revision == 1 else [], (clock.now(), *points[-1][1:])
    style = {"mode": "lines+markers", "line_shape": "hv", "fill": "tozeroy"}
    markers = [0] * len(start) + [4] * len(points) + [0]
    size = trace(unit.capitalize(), [*start, *points, now], hover, marker_size=markers, **style)
    gated = [point(changeset, changeset.reason) for changeset in ledger if changeset.reason not in PLAIN]
    raised = [point(alert.changeset, f"{alert.kind} alert") for alert in alerts]
    marked = (("Run or review", gated, marks("diamond", 7)), ("Alert", raised, marks("triangle-down", 13)))
    return [size, *(trace(name, shown, hover, **mark) for name, shown, mark in marked if shown)]


def sparkline(points: list[Changeset]) -> str:
    """The points of an SVG polyline."""
    sizes = [0, *(point.size for point in points)] if points else [0, 0]
    across, up = SPARKLINE_WIDTH / (len(sizes) - 1), (SPARKLINE_HEIGHT - 4) / (max(sizes) or 1)
    return " ".join(f"{i * across:.1f},{SPARKLINE_HEIGHT - 2 - size * up:.1f}" for i, size in enumerate(sizes))
