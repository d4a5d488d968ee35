"""Charts as Plotly figures. static/charts.js gives them the page's colours and makes their points links."""

from typing import Any

from django.urls import reverse
from plotly import graph_objects as go

from memconsole.health.series import Point
from memconsole.store import clock
from memconsole.store.commit import PLAIN
from memconsole.store.models import Space

SPARKLINE_WIDTH, SPARKLINE_HEIGHT = 96, 24


def size_chart(space: Space, points: list[Point]) -> dict[str, Any]:
    def trace(shown: list[Point], **style: Any) -> go.Scatter:
        return go.Scatter(
            x=[point.at.isoformat() for point in shown],
            y=[point.size for point in shown],
            customdata=[[reverse("changeset", args=[space.name, p.revision]), p.revision, p.reason] for p in shown],
            hovertemplate="%{y:,} memories after revision %{customdata[1]} (%{customdata[2]})<extra></extra>",
            **style,
        )

    size = trace(points, name="Current memories", mode="lines+markers", line_shape="hv", fill="tozeroy", marker_size=4)
    if points:  # the line rises from the empty space
        size.x, size.y = (space.created_at.isoformat(), *size.x), (0, *size.y)
        size.customdata = [[reverse("ledger", args=[space.name]), 0, "created"], *size.customdata]
        size.x, size.y = (*size.x, clock.now().isoformat()), (*size.y, points[-1].size)  # and holds until now
        size.customdata = [*size.customdata, size.customdata[-1]]
        size.marker.size = [0, *[4] * len(points), 0]
    gated = [point for point in points if point.reason not in PLAIN]
    runs = trace(gated, name="Run or review", mode="markers", marker={"size": 7, "symbol": "diamond"})
    figure = go.Figure([size, runs], layout={"template": "none"})
    figure.update_yaxes(title="memories", rangemode="tozero", tickformat=",d")
    figure.update_xaxes(type="date", title="UTC")
    return figure.to_dict()


def sparkline(points: list[Point]) -> str:
    """The points of an SVG polyline."""
    sizes = [0, *(point.size for point in points)] if points else [0, 0]
    across, up = SPARKLINE_WIDTH / (len(sizes) - 1), (SPARKLINE_HEIGHT - 4) / (max(sizes) or 1)
    return " ".join(f"{i * across:.1f},{SPARKLINE_HEIGHT - 2 - size * up:.1f}" for i, size in enumerate(sizes))
