"""The dashboard."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from memconsole.access.pages import PageRequest
from memconsole.health import activity, ageing, alerts
from memconsole.health.periods import TimeRange
from memconsole.store import figures, strength
from memconsole.web.charts import changes, decay, recalls, size
from memconsole.web.charts.common import Chart

TABS = {"size": "Size and changes", "decay": "Decay and use", "probes": "Probes and the gate", "recalls": "Recalls"}
PERIODS = {"30": "30 days", "90": "90 days", "365": "A year", "36500": "All time"}
DEFAULT_PERIOD = "90"
SHOWN = 6  # of each list
LISTS = {"fading": "Ages out next", "used": "Hit constantly", "unused": "Never used", "suggested": "Worth pinning"}


def _charts(tab: str, period: TimeRange) -> list[Chart]:
    if tab == "size":
        by_split = [changes.over_time(period, split) for split in activity.SPLITS]
        return [*size.sizes(period.space, period.since), *by_split, changes.offered_and_kept(period)]
    if tab == "decay":
        fading = strength.fading(period.space)
        return [decay.forecast(period.space), decay.curves(period.space, fading)] if fading else []
    if tab == "probes":
        charts = (changes.probes, changes.gate_outcomes, changes.duplicate_share, changes.merges_and_invalidations)
        return [chart(period) for chart in charts]
    return [*recalls.from_the_log(period), recalls.stale_facts(period)]


def dashboard(request: PageRequest, tab: str = "size") -> HttpResponse:
    if tab not in TABS:
        raise Http404
    space, days = request.space, request.GET["days"] if request.GET.get("days") in PERIODS else DEFAULT_PERIOD
    alerts.catch_up(space)
    period = TimeRange(space, int(days))
    context: dict[str, Any] = {"tab": tab, "tabs": TABS, "period": days, "periods": PERIODS}
    context |= {"charts": _charts(tab, period), "is_young": period.is_hourly}
    if tab == "decay":
        counted = figures.of(space, ageing.leaders)
        leaders = {only: (ids[:SHOWN], count) for only, (ids, count) in counted.items() if only in LISTS}
        shown = strength.current(space).in_bulk([i for ids, _ in leaders.values() for i in ids])
        context["lists"] = [
            (LISTS[only], only, [shown[i] for i in ids if i in shown], count) for only, (ids, count) in leaders.items()
        ]
    return render(request, "health/dashboard.html", context)
