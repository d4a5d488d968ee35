"""What every chart has: a finding in words, units, and behind each point the address of its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import escape
from django.utils.text import slugify
from plotly import graph_objects as go

from memconsole.store import clock
from memconsole.store.models import Space

DAY_MS = 86_400_000
# Names from the stylesheet. Any other series takes the next colour of the theme.
TONES = {
    "accent": ("add", "stored", "recalls"),
    "good": ("landed", "passed", "approved"),
    "warn": ("update", "held", "quarantined"),
    "bad": ("delete", "refused", "failed", "error"),
    "muted": ("folded", "rejected"),
}


@dataclass(frozen=True)
class Chart:
    title: str
    finding: str
    figure: dict[str, Any] | None  # None if there is nothing to draw

    @property
    def slug(self) -> str:
        return f"figure-{slugify(self.title)}"


def link(space: Space, page: str, *arguments: object, **filters: object) -> str:
    address = reverse(page, args=[space.name, *arguments])
    return f"{address}?{urlencode(filters)}" if filters else address


def chart(title: str, finding: str, traces: Sequence[Any], unit: str, **layout: Any) -> Chart:
    if not any(trace.x for trace in traces):
        return Chart(title, finding, None)
    figure = go.Figure(traces, layout={"template": "none", "barmode": "stack", "showlegend": len(traces) > 1})
    figure.update_yaxes(title=unit, rangemode="tozero")
    figure.update_xaxes(type="date")
    return Chart(title, finding, figure.update_layout(**layout).to_dict())


def span(since: datetime) -> dict[str, Any]:
    """The layout of a time axis that ends now."""
    return {"xaxis_range": [since.isoformat(), (clock.now() + timedelta(hours=14)).isoformat()]}


def bars(name: str, counts: Mapping[date, float], rows: Callable[[date], str]) -> go.Bar:
    days = sorted(day for day, count in counts.items() if count)
    return go.Bar(
        **_points(name, days, counts, rows),
        width=0.8 * DAY_MS,
        meta=next((tone for tone, names in TONES.items() if name in names), None),
        hovertemplate="%{x|%e %b}: %{y:,.4~g}<extra>%{fullData.name}</extra>",
    )


def line(name: str, values: Mapping[date, float], rows: Callable[[date], str], **style: Any) -> go.Scatter:
    return go.Scatter(
        **_points(name, sorted(values), values, rows),
        **{"mode": "lines+markers", "marker_size": 5, "cliponaxis": False, **style},
        hovertemplate="%{x|%e %b %Y}: %{y:,.6~g}<extra>%{fullData.name}</extra>",
    )


def _points(name: str, days: list[date], values: Mapping[date, float], rows: Callable[[date], str]) -> dict[str, Any]:
    return {
        "name": escape(name),  # Plotly reads HTML in a label, and an actor's name is a user's text
        "x": [day.isoformat() for day in days],
        "y": [round(values[day], 1) for day in days],
        "customdata": [[rows(day)] for day in days],
    }


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0
