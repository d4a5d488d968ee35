"""The dashboard."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render

from memconsole.access.pages import PageRequest, filters_of
from memconsole.health import activity, ageing, alerts
from memconsole.health.periods import TimeRange
from memconsole.store import figures, strength
from memconsole.store.models import Space
from memconsole.web.charts import changes, decay, recalls, size
from memconsole.web.charts.common import Chart

PERIODS = {"30": "30 days", "90": "90 days", "365": "A year", "36500": "All time"}
DEFAULT_PERIOD = "90"
SHOWN = 6  # of each list
LISTS = {"fading": "Ages out next", "used": "Hit constantly", "unused": "Never used", "suggested": "Worth pinning"}


class PeriodForm(forms.Form):
    days = forms.ChoiceField(required=False, choices=list(PERIODS.items()))


def _size(space: Space, period: TimeRange) -> list[Chart]:
    by_split = [changes.over_time(space, period, split) for split in activity.SPLITS]
    return [*size.sizes(space, period.since), *by_split, changes.offered_and_kept(space, period)]


def _decay(space: Space, period: TimeRange) -> list[Chart]:
    fading = strength.fading(space)
    return [decay.forecast(space), decay.curves(space, fading)] if fading else []


def _probes(space: Space, period: TimeRange) -> list[Chart]:
    charts = (changes.probes, changes.gate_outcomes, changes.duplicate_share, changes.merges_and_invalidations)
    return [chart(space, period) for chart in charts]


def _recalls(space: Space, period: TimeRange) -> list[Chart]:
    return [*recalls.from_the_log(space, period), recalls.stale_facts(space, period)]


TABS: dict[str, tuple[str, Callable[[Space, TimeRange], list[Chart]]]] = {
    "size": ("Size and changes", _size),
    "decay": ("Decay and use", _decay),
    "probes": ("Probes and the gate", _probes),
    "recalls": ("Recalls", _recalls),
}


def dashboard(request: PageRequest, tab: str = "size") -> HttpResponse:
    if tab not in TABS:
        raise Http404
    space, days = request.space, filters_of(PeriodForm(request.GET)).get("days", DEFAULT_PERIOD)
    alerts.catch_up(space)
    period = TimeRange.of(space, int(days))
    context: dict[str, Any] = {"tab": tab, "tabs": TABS, "period": days, "periods": PERIODS}
    context |= {"charts": TABS[tab][1](space, period), "is_young": period.is_hourly}
    if tab == "decay":
        counted = figures.of(space, ageing.leaders)
        leaders = {only: (ids[:SHOWN], count) for only, (ids, count) in counted.items() if only in LISTS}
        shown = strength.current(space).in_bulk([i for ids, _ in leaders.values() for i in ids])
        context["lists"] = [
            (LISTS[only], only, [shown[i] for i in ids if i in shown], count) for only, (ids, count) in leaders.items()
        ]
    return render(request, "health/dashboard.html", context)
