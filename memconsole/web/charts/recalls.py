"""What the log of real recalls shows."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from plotly import graph_objects as go

from memconsole.core.text import plural
from memconsole.evaluation import statistics
from memconsole.health import activity
from memconsole.health.periods import TimeRange
from memconsole.store.models import Space
from memconsole.web.charts.common import NAMED, Chart, bars, line, link, marks, over, percent, rows_in, trace


def from_the_log(period: TimeRange) -> Iterator[Chart]:
    rows, steps = rows_in(period, "recall-log"), activity.recalls(period)
    total, hits, empty = (sum(row[name] for row in steps) for name in ("count", "hits", "empty"))

    counts = bars("recalls", {row["step"]: row["count"] for row in steps}, rows, period)
    finding = f"{plural(total, 'recall')}, of which {empty:,} returned nothing."
    yield over(period, "Real recalls", finding, [counts], f"recalls {period.each}")

    means = line("Mean", {row["step"]: row["mean_tokens"] for row in steps}, rows, period)
    tokens = sum(row["mean_tokens"] * row["count"] for row in steps) / max(total, 1)
    yield over(period, "Tokens per recall", f"{tokens:,.0f} on average.", [means], "tokens")

    rates = line("Hits", {row["step"]: percent(row["hits"], row["count"]) for row in steps}, rows, period)
    finding = f"{percent(hits, total):.0f}% of queries were asked before, and needed no model."
    yield over(period, "Cache hit rate", finding, [rates], "% of recalls")


def stale_facts(period: TimeRange) -> Chart:
    space, facts = period.space, activity.stale_facts(period.space, period.since)
    hours = {fact: round(fact.lasted.total_seconds() / 3600, 2) for fact in facts}
    traces = []
    for name, symbol, is_open in (("Superseded", "circle", False), ("Still disputed", "diamond", True)):
        if shown := [fact for fact in facts if fact.is_open == is_open]:
            points = [(fact.since, hours[fact], link(space, "memory", fact.memory_id)) for fact in shown]
            traces.append(trace(name, points, f"%{{y:,}} hours{NAMED}", **marks(symbol, 9)))
    finding = "No fact was superseded."
    if facts:
        finding = (
            f"A stale fact stayed recallable for a median {median(hours.values()):,.1f} hours after its successor "
            f"arrived. {plural(activity.times_served(space, facts), 'real recall')} returned one."
        )
    return over(period, "Stale facts", finding, traces, "hours", showlegend=True)


def mix(space: Space, report: dict[str, Any]) -> Chart:
    """The mix of note shapes, beside the mix that agents recall."""
    notes, recalls = report["notes"], report["recalls"]
    rows, traces = {shape: link(space, "shape", shape=shape) + "#notes" for shape in notes}, []
    for unit, counts in (("notes", notes), ("recalls", recalls)):
        if total := sum(counts.values()):
            points = [(shape, round(percent(counts[shape], total), 1), rows[shape], counts[shape]) for shape in notes]
            hover = f"%{{customdata[1]:,}} {unit} (%{{y}}%)<extra></extra>"
            traces.append(trace(unit.capitalize(), points, hover, go.Bar))
    finding = "No agent has recalled any of these notes yet."
    if any(recalls.values()):
        most = max(recalls, key=recalls.get)
        shares = [statistics.percent(counts[most], sum(counts.values())) for counts in (notes, recalls)]
        finding = f"{most.capitalize()} notes are {shares[0]} of the notes, and {shares[1]} of what agents recall."
    return Chart("The mix", finding, traces, "percent", barmode="group", xaxis_type="category")
