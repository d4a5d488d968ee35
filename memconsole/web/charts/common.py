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

from memconsole.health.periods import TimeRange
from memconsole.store import clock
from memconsole.store.models import Space

# Names from the stylesheet, in the order in which series take them. A chart has no more series than these.
COLOURS = ("accent", "teal", "pink", "amber", "green", "red", "brown", "grey")
# What a series of this name takes first.
TONES = {
    "accent": ("add", "stored", "recalls"),
    "green": ("landed", "passed", "approved"),
    "amber": ("update", "held", "quarantined"),
    "red": ("delete", "refused", "failed", "error", "Alert"),
    "grey": ("folded", "rejected", "others"),
}

# On a shorter axis one bar would fill the chart, and the ticks would fall between the steps.
FEWEST_STEPS = 4

Rows = Callable[[Any], str]  # the address of the rows behind a point in time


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
    return f"{address}?{urlencode(filters, doseq=True)}" if filters else address


def chart(title: str, finding: str, traces: Sequence[Any], unit: str, **layout: Any) -> Chart:
    if not any(trace.x for trace in traces):
        return Chart(title, finding, None)
    _colour(traces)
    figure = go.Figure(traces, layout={"template": "none", "barmode": "stack", "showlegend": len(traces) > 1})
    figure.update_yaxes(title=unit, rangemode="tozero")
    figure.update_xaxes(type="date")
    return Chart(title, finding, figure.update_layout(**layout).to_dict())


def _colour(traces: Sequence[Any]) -> None:
    """Names a colour of its own in each trace's `meta`."""
    free = list(COLOURS)
    for trace in traces:
        trace.meta = next((tone for tone, names in TONES.items() if trace.name in names and tone in free), None)
        if trace.meta:
            free.remove(trace.meta)
    for trace in traces:
        trace.meta = trace.meta or free.pop(0)


def span(period: TimeRange) -> dict[str, Any]:
    """The layout of a time axis that ends now, with room for the first and the last bar."""
    last, margin = period.start_of(clock.now()), 0.6 * period.step
    first = min(period.since, last - (FEWEST_STEPS - 1) * period.step)
    return {"xaxis_range": [(first - margin).isoformat(), max(last + margin, clock.now()).isoformat()]}


def rows_in(space: Space, period: TimeRange, page: str, **filters: object) -> Rows:
    def address(step: datetime) -> str:
        return link(space, page, day=step.date(), **({"hour": step.hour} if period.is_hourly else {}), **filters)

    return address


def bars(name: str, counts: Mapping[datetime, float], rows: Rows, period: TimeRange) -> go.Bar:
    steps = sorted(step for step, count in counts.items() if count)
    return go.Bar(
        **_points(name, steps, counts, rows),
        width=0.8 * period.step / timedelta(milliseconds=1),
        hovertemplate=f"{_when(period)}: %{{y:,.4~g}}<extra>%{{fullData.name}}</extra>",
    )


def line(
    name: str, values: Mapping[Any, float], rows: Rows, period: TimeRange | None = None, **style: Any
) -> go.Scatter:
    return go.Scatter(
        **_points(name, sorted(values), values, rows),
        **{"mode": "lines+markers", "marker_size": 5, "cliponaxis": False, **style},
        hovertemplate=f"{_when(period)}: %{{y:,.6~g}}<extra>%{{fullData.name}}</extra>",
    )


def _when(period: TimeRange | None) -> str:
    return "%{x|%e %b, %H:%M}" if period and period.is_hourly else "%{x|%e %b %Y}"


def _points(name: str, steps: Sequence[date], values: Mapping[Any, float], rows: Rows) -> dict[str, Any]:
    return {
        "name": escape(name),  # Plotly reads HTML in a label, and an actor's name is a user's text
        "x": [step.isoformat() for step in steps],
        "y": [round(values[step], 1) for step in steps],
        "customdata": [[rows(step)] for step in steps],
    }


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0
