"""What the log of real recalls shows."""

from datetime import date, datetime
from statistics import median

from plotly import graph_objects as go

from memconsole.core.text import plural
from memconsole.health import activity
from memconsole.store.models import Space
from memconsole.web.charts.common import Chart, bars, chart, line, link, percent, span


def from_the_log(space: Space, since: datetime) -> list[Chart]:
    def rows(day: date) -> str:
        return link(space, "recall-log", day=day)

    days = activity.recalls(space, since)
    total, hits, empty = (sum(row[name] for row in days) for name in ("count", "hits", "empty"))
    tokens = sum(row["mean_tokens"] * row["count"] for row in days) / max(total, 1)
    return [
        chart(
            "Real recalls",
            f"{plural(total, 'recall')}, of which {empty:,} returned nothing.",
            [bars("recalls", {row["day"]: row["count"] for row in days}, rows)],
            "recalls a day",
            **span(since),
        ),
        chart(
            "Tokens per recall",
            f"{tokens:,.0f} on average.",
            [line("Mean", {row["day"]: row["mean_tokens"] for row in days}, rows)],
            "tokens",
            **span(since),
        ),
        chart(
            "Cache hit rate",
            f"{percent(hits, total):.0f}% of queries were asked before, and needed no model.",
            [line("Hits", {row["day"]: percent(row["hits"], row["count"]) for row in days}, rows)],
            "% of recalls",
            **span(since),
        ),
    ]


def stale_facts(space: Space, since: datetime) -> Chart:
    facts = activity.stale_facts(space, since)
    hours = {fact: round(fact.lasted.total_seconds() / 3600, 2) for fact in facts}
    traces = [
        go.Scatter(
            name=name,
            x=[fact.since.isoformat() for fact in shown],
            y=[hours[fact] for fact in shown],
            mode="markers",
            marker={"size": 9, "symbol": symbol},
            cliponaxis=False,
            customdata=[[link(space, "memory", fact.memory_id)] for fact in shown],
            hovertemplate="%{y:,} hours<extra>%{fullData.name}</extra>",
        )
        for name, symbol, is_open in (("Superseded", "circle", False), ("Still disputed", "diamond", True))
        if (shown := [fact for fact in facts if fact.is_open == is_open])
    ]
    finding = "No fact was superseded."
    if facts:
        finding = (
            f"A stale fact stayed recallable for a median {median(hours.values()):,.1f} hours after its successor "
            f"arrived. {plural(activity.times_served(space, facts), 'real recall')} returned one."
        )
    return chart("Stale facts", finding, traces, "hours", showlegend=True, **span(since))
