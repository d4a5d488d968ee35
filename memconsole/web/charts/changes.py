"""What enters and leaves, and how the probes and the gate are doing."""

from collections import Counter
from datetime import datetime

from memconsole.access import names
from memconsole.core.text import plural
from memconsole.health import activity
from memconsole.health.periods import TimeRange
from memconsole.web import glossary
from memconsole.web.charts.common import COLOURS, Chart, Rows, bars, line, link, over, percent, rows_in

SHOWN_PERCENT = 10  # the chart of probes shows this much below 100% at least, so a level line does not look steep


def _listed(totals: list[tuple[str, int]]) -> str:
    told = ", ".join(f"{name} ({total:,})" for name, total in sorted(totals, key=lambda pair: -pair[1])[:5])
    return f"{told[0].upper()}{told[1:]}."


def over_time(period: TimeRange, split: str) -> Chart:
    """Past as many series as there are colours, the smallest are drawn as one."""
    counted = sorted(activity.from_the_ledger(period, f"by_{split}").items(), key=lambda item: -item[1].total())
    named = {value: names.of_actor(value) if split == "actor" else glossary.plainly(value) for value, _ in counted}
    own = counted if len(counted) <= len(COLOURS) else counted[: len(COLOURS) - 1]
    traces = [bars(named[value], counts, rows_in(period, "entries", **{split: value}), period) for value, counts in own]
    if others := sum((counts for _, counts in counted[len(own) :]), Counter[datetime]()):
        traces.append(bars("others", others, None, period))
    finding = _listed([(named[value], counts.total()) for value, counts in counted]) if counted else "Nothing changed."
    return over(period, f"Changes by {split}", finding, traces, f"changes {period.each}", showlegend=True)


def offered_and_kept(period: TimeRange) -> Chart:
    counted = activity.intake(period)
    offered, kept = sum(counts.total() for counts in counted.values()), counted["stored"].total()
    traces = [
        bars(name, counts, rows_in(period, "entries", offer=name) if name in activity.OFFERS else None, period)
        for name, counts in counted.items()
        if counts.total()
    ]
    finding = f"Of {plural(offered, 'note')} offered, {kept:,} ({percent(kept, offered):.0f}%) were new and kept."
    return over(period, "Offered and kept", finding, traces, f"notes {period.each}", showlegend=True)


def duplicate_share(period: TimeRange) -> Chart:
    """Exact repeats fold as they are written, and reworded ones in a later run. So the share is a running one."""
    counted, later = activity.intake(period), activity.departures(period)["fold"]
    exact = counted["folded"] + counted["repeated"]
    offered, duplicates = counted["stored"] + exact, exact + later
    shares, so_far = {}, Counter[str]()
    for step in sorted({*offered, *duplicates}):
        so_far.update(offered=offered[step], duplicates=duplicates[step])
        shares[step] = min(percent(so_far["duplicates"], so_far["offered"]), 100)
    finding = (
        f"{exact.total():,} of {plural(offered.total(), 'note')} were exact repeats, and runs folded "
        f"{later.total():,} more without loss."
    )
    running = line("Duplicates so far", shares, rows_in(period, "entries", offer="duplicate"), period)
    return over(period, "Duplicate share", finding, [running], "% of notes, so far")


def merges_and_invalidations(period: TimeRange) -> Chart:
    counted, sizes = activity.departures(period), activity.closing_sizes(period)
    traces = []
    for name in ("merged", "invalidated"):
        shares = {step: percent(n, sizes[step] + n) for step, n in counted[name].items()}
        traces.append(bars(name, shares, rows_in(period, "deletions", why=name, show="all"), period))
    merged, invalidated = counted["merged"].total(), counted["invalidated"].total()
    finding = f"{merged:,} merged into another memory, and {invalidated:,} invalidated by a newer fact."
    return over(period, "Merges and invalidations", finding, traces, f"% of the store {period.each}")


def probes(period: TimeRange) -> Chart:
    space = period.space
    rows = space.suite_days.filter(day__gte=period.since.date(), total__gt=0).order_by("day")
    days = {period.closing(row.day): row for row in rows}
    latest = max(days, default=None)
    passing = {at: percent(row.passing, row.total) for at, row in days.items()}
    surfaced = {at: percent(row.passing - row.faded, row.total) for at, row in days.items()}
    probed = {at: percent(row.durable - row.unprobed, row.durable) for at, row in days.items()}

    def if_latest(address: str) -> Rows:
        """Which probes had faded on an earlier day, and which memories had none, is not kept."""
        return lambda at: address if at == latest else ""

    traces = [
        line("Pass", passing, lambda at: link(space, "probes", failing_on=at.date()), period),
        line("Pass with decay on", surfaced, if_latest(link(space, "probes", show="faded")), period, line_dash="dot"),
        line("Memories with a probe", probed, if_latest(link(space, "memories", only="unprobed")), period),
    ]
    finding = "The probes have not run in this period."
    if latest:
        finding = (
            f"{passing[latest]:.1f}% of the probes pass, and {surfaced[latest]:.1f}% with decay on. "
            f"{probed[latest]:.0f}% of durable memories have a sound probe."
        )
    lowest = min([100 - SHOWN_PERCENT, *surfaced.values(), *probed.values()])
    return over(period, "Probes", finding, traces, "%", yaxis_range=[max(lowest - 2, 0), 100.5])


def gate_outcomes(period: TimeRange) -> Chart:
    counted = activity.gate_outcomes(period)
    traces = [bars(name, counts, rows_in(period, "proposals", result=name), period) for name, counts in counted.items()]
    totals = [(outcome, counts.total()) for outcome, counts in counted.items()]
    finding = _listed(totals) if counted else "Nothing went through the gate."
    return over(period, "Gate outcomes", finding, traces, f"proposed changes {period.each}", showlegend=True)
