"""A space's size, with its runs and alerts marked."""

from datetime import datetime
from typing import Any

from plotly import graph_objects as go

from memconsole.health import series
from memconsole.health.series import Point
from memconsole.store import clock
from memconsole.store.commit import PLAIN
from memconsole.store.models import Space
from memconsole.web.charts.common import Chart, chart, link

SPARKLINE_WIDTH, SPARKLINE_HEIGHT = 96, 24
ALERTS_MARKED = 200


def sizes(space: Space, since: datetime | None = None) -> tuple[Chart, Chart]:
    """Charts the store's size, in memories and in text."""
    points, text = series.size_over_time(space, since=since), f"{space.chars:,} characters in the current memories."
    raised = space.alerts.exclude(changeset=None).select_related("changeset").order_by("-at")
    alerts = list((raised.filter(at__gte=since) if since else raised)[:ALERTS_MARKED])
    return (
        chart("Size", series.trend(space), _traces(space, points, alerts, "size", "memories"), "memories"),
        chart("Text", text, _traces(space, points, alerts, "chars", "characters"), "characters"),
    )


def _traces(space: Space, points: list[Point], alerts: list[Any], measure: str, unit: str) -> list[go.Scatter]:
    def trace(shown: list[Any], notes: list[str], **style: Any) -> go.Scatter:
        return go.Scatter(
            x=[point.at.isoformat() for point in shown],
            y=[getattr(point, measure) for point in shown],
            customdata=[
                [link(space, "changeset", p.revision), p.revision, n] for p, n in zip(shown, notes, strict=True)
            ],
            hovertemplate=f"%{{y:,}} {unit} after revision %{{customdata[1]}} (%{{customdata[2]}})<extra></extra>",
            **style,
        )

    if not points:
        return []
    reasons = [point.reason for point in points]
    size = trace(points, reasons, name=unit.capitalize(), mode="lines+markers", line_shape="hv", fill="tozeroy")
    size.x, size.y = (*size.x, clock.now().isoformat()), (*size.y, size.y[-1])  # it holds until now
    size.customdata, size.marker.size = [*size.customdata, size.customdata[-1]], [*[4] * len(points), 0]
    if points[0].revision == 1:  # and rises from the empty space
        size.x, size.y = (min(space.created_at, points[0].at).isoformat(), *size.x), (0, *size.y)
        size.customdata = [[link(space, "ledger"), 0, "created"], *size.customdata]
        size.marker.size = [0, *size.marker.size]
    gated = [point for point in points if point.reason not in PLAIN]
    marks = {"mode": "markers", "cliponaxis": False}
    runs = trace(
        gated, [p.reason for p in gated], name="Run or review", **marks, marker={"size": 7, "symbol": "diamond"}
    )
    kinds = [f"{alert.kind} alert" for alert in alerts]
    warning = {"size": 13, "symbol": "triangle-down"}
    raised = trace([alert.changeset for alert in alerts], kinds, name="Alert", **marks, marker=warning)
    return [trace for trace in (size, runs, raised) if trace.x]


def sparkline(points: list[Point]) -> str:
    """The points of an SVG polyline."""
    sizes = [0, *(point.size for point in points)] if points else [0, 0]
    across, up = SPARKLINE_WIDTH / (len(sizes) - 1), (SPARKLINE_HEIGHT - 4) / (max(sizes) or 1)
    return " ".join(f"{i * across:.1f},{SPARKLINE_HEIGHT - 2 - size * up:.1f}" for i, size in enumerate(sizes))
