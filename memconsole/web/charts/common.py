"""What every chart has: a finding in words, units, and behind each point the address of its rows."""

from collections.abc import Callable, Mapping, Sequence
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
NAMED = "<extra>%{fullData.name}</extra>"  # has a point's hover label name its series

Point = tuple[Any, ...]  # x, y, the address of its rows, and anything else that its hover label shows
Rows = Callable[[Any], str]  # the address of the rows behind a point in time


class Chart:
    """The figure is None if there is nothing to draw."""

    def __init__(self, title: str, finding: str, traces: Sequence[Any] = (), unit: str = "", **layout: Any) -> None:
        self.title, self.finding, self.slug, self.figure = title, finding, f"figure-{slugify(title)}", None
        if any(trace.x for trace in traces):
            _colour(traces)
            figure = go.Figure(traces, layout={"template": "none", "barmode": "stack", "showlegend": len(traces) > 1})
            figure.update_yaxes(title=unit, rangemode="tozero").update_xaxes(type="date")
            self.figure = figure.update_layout(**layout).to_dict()


def link(space: Space, page: str, *arguments: object, **filters: object) -> str:
    address = reverse(page, args=[space.name, *arguments])
    return f"{address}?{urlencode(filters, doseq=True)}" if filters else address


def _colour(traces: Sequence[Any]) -> None:
    """Names a colour of its own in each trace's `meta`."""
    free = list(COLOURS)
    for trace in traces:
        trace.meta = next((tone for tone, names in TONES.items() if trace.name in names and tone in free), None)
        if trace.meta:
            free.remove(trace.meta)
    for trace in traces:
        trace.meta = trace.meta or free.pop(0)


def over(period: TimeRange, title: str, finding: str, traces: Sequence[Any], unit: str, **layout: Any) -> Chart:
    """A chart whose time axis ends now, with room for the first and the last bar."""
    last, margin = period.start_of(clock.now()), 0.6 * period.step
    first = min(period.since, last - (FEWEST_STEPS - 1) * period.step)
    span = [(first - margin).isoformat(), max(last + margin, clock.now()).isoformat()]
    return Chart(title, finding, traces, unit, xaxis_range=span, **layout)


def rows_in(period: TimeRange, page: str, **filters: object) -> Rows:
    def address(step: datetime) -> str:
        return link(period.space, page, day=step.date(), **({"hour": step.hour} if period.is_hourly else {}), **filters)

    return address


def trace(name: str, points: Sequence[Point], hover: str, draw: Any = go.Scatter, **style: Any) -> Any:
    return draw(
        name=escape(name),  # Plotly reads HTML in a label, and an actor's name is a user's text
        x=[x.isoformat() if isinstance(x, date) else x for x, *_ in points],
        y=[y for _, y, *_ in points],
        customdata=[behind for _, _, *behind in points],
        hovertemplate=hover,
        **style,
    )


def bars(name: str, counts: Mapping[datetime, float], rows: Rows | None, period: TimeRange) -> go.Bar:
    points = [(step, round(count, 1), rows(step) if rows else "") for step, count in sorted(counts.items()) if count]
    width = 0.8 * period.step / timedelta(milliseconds=1)
    return trace(name, points, f"{_when(period)}: %{{y:,.4~g}}{NAMED}", go.Bar, width=width)


def line(name: str, values: Mapping[Any, float], rows: Rows, period: TimeRange | None, **style: Any) -> go.Scatter:
    points = [(step, round(value, 1), rows(step)) for step, value in sorted(values.items())]
    hover = f"{_when(period)}: %{{y:,.6~g}}{NAMED}"
    return trace(name, points, hover, mode="lines+markers", marker_size=5, cliponaxis=False, **style)


def marks(symbol: str, size: int) -> dict[str, Any]:
    """The style of points that no line joins."""
    return {"mode": "markers", "cliponaxis": False, "marker": {"size": size, "symbol": symbol}}


def _when(period: TimeRange | None) -> str:
    return "%{x|%e %b, %H:%M}" if period and period.is_hourly else "%{x|%e %b %Y}"


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0
