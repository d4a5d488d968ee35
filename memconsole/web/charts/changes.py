"""What enters and leaves, and how the probes and the gate are doing."""

from collections import Counter
from collections.abc import Callable
from datetime import date, datetime

from memconsole.core.text import plural
from memconsole.core.vocabulary import Actor
from memconsole.health import activity
from memconsole.store.models import Space
from memconsole.web.charts.common import Chart, bars, chart, line, link, percent, span


def _rows(space: Space, page: str, **filters: object) -> Callable[[date], str]:
    return lambda day: link(space, page, day=day, **filters)


def _no_rows(day: date) -> str:
    return ""


def _listed(totals: dict[str, Counter[date]]) -> str:
    largest = sorted(totals, key=lambda name: -totals[name].total())[:5]
    return ", ".join(f"{name} {totals[name].total():,}" for name in largest).capitalize() + "."


def per_day(space: Space, since: datetime, split: str) -> Chart:
    counted = dict(sorted(activity.changes(space, since, split).items(), key=lambda item: -item[1].total()))
    names = {value: Actor.parse(value).name if split == "actor" else value for value in counted}
    traces = [bars(names[value], days, _rows(space, "entries", **{split: value})) for value, days in counted.items()]
    finding = _listed({names[value]: days for value, days in counted.items()}) if counted else "Nothing changed."
    return chart(f"Changes by {split}", finding, traces, "changes a day", showlegend=True, **span(since))


def offered_and_kept(space: Space, since: datetime) -> Chart:
    counted = activity.intake(space, since)
    offered, kept = sum(days.total() for days in counted.values()), counted["stored"].total()
    traces = [
        bars(name, days, _rows(space, "entries", offer=name) if name in activity.OFFERS else _no_rows)
        for name, days in counted.items()
    ]
    finding = f"Of {plural(offered, 'note')} offered, {kept:,} ({percent(kept, offered):.0f}%) were new and kept."
    return chart("Offered and kept", finding, [t for t in traces if t.x], "notes a day", showlegend=True, **span(since))


def duplicate_share(space: Space, since: datetime) -> Chart:
    """Exact repeats fold as they are written, and reworded ones in a later run. So the share is a running one."""
    counted, later = activity.intake(space, since), activity.departures(space, since)["fold"]
    exact = counted["folded"] + counted["repeated"]
    offered, duplicates = counted["stored"] + exact, exact + later
    shares, so_far = {}, Counter[str]()
    for day in sorted({*offered, *duplicates}):
        so_far.update(offered=offered[day], duplicates=duplicates[day])
        shares[day] = min(percent(so_far["duplicates"], so_far["offered"]), 100)
    finding = (
        f"{exact.total():,} of {plural(offered.total(), 'note')} were exact repeats, and runs folded "
        f"{later.total():,} more without loss."
    )
    trace = line("Duplicates so far", shares, _rows(space, "entries", offer="duplicate"))
    return chart("Duplicate share", finding, [trace], "% of notes, so far", **span(since))


def merges_and_invalidations(space: Space, since: datetime) -> Chart:
    counted, sizes = activity.departures(space, since), activity.closing_sizes(space, since)
    traces = [
        bars(
            name,
            {day: percent(n, sizes[day] + n) for day, n in counted[name].items()},
            _rows(space, "deletions", why=name, show="all"),
        )
        for name in ("merged", "invalidated")
    ]
    merged, invalidated = counted["merged"].total(), counted["invalidated"].total()
    finding = f"{merged:,} merged into another memory, and {invalidated:,} invalidated by a newer fact."
    return chart("Merges and invalidations", finding, traces, "% of the store a day", **span(since))


def probes(space: Space, since: datetime) -> Chart:
    days = list(space.suite_days.filter(day__gte=since.date(), total__gt=0).order_by("day"))
    shares = {
        "Retained": {row.day: percent(row.passing, row.total) for row in days},
        "Surfaced": {row.day: percent(row.passing - row.faded, row.total) for row in days},
        "Coverage": {row.day: percent(row.durable - row.unprobed, row.durable) for row in days},
    }

    def if_latest(address: str) -> Callable[[date], str]:
        """Which probes had faded on an earlier day, and which memories had none, is not kept."""
        return lambda day: address if day == days[-1].day else ""

    traces = [
        line("Retained", shares["Retained"], lambda day: link(space, "probes", failing_on=day)),
        line("Surfaced", shares["Surfaced"], if_latest(link(space, "probes", show="faded")), line_dash="dot"),
        line("Coverage", shares["Coverage"], if_latest(link(space, "memories", only="unprobed"))),
    ]
    finding = "The probes have not run in this period."
    if days:
        retained, surfaced, covered = (by_day[days[-1].day] for by_day in shares.values())
        finding = (
            f"{retained:.1f}% pass, and {surfaced:.1f}% with decay on. "
            f"{covered:.0f}% of durable memories have a sound probe."
        )
    return chart("Probes", finding, traces, "%", yaxis_rangemode="normal", **span(since))


def gate_outcomes(space: Space, since: datetime) -> Chart:
    counted = activity.gate_outcomes(space, since)
    traces = [bars(outcome, days, _rows(space, "proposals", result=outcome)) for outcome, days in counted.items()]
    finding = _listed(counted) if counted else "Nothing went through the gate."
    return chart("Gate outcomes", finding, traces, "proposed changes a day", showlegend=True, **span(since))
