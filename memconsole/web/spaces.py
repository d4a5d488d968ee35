"""The inbox with the list of spaces, and a space's overview."""

from django.http import HttpResponse
from django.shortcuts import render

from memconsole.access import people
from memconsole.access.pages import PageRequest, page_of
from memconsole.health import alerts, inbox, series, sources
from memconsole.health.summary import Summary
from memconsole.linking import cleanups
from memconsole.probes import suite
from memconsole.store import figures
from memconsole.store.models import Space
from memconsole.web import watching
from memconsole.web.charts import size

SPARKLINE_POINTS = 40
RECENT = 8
OPEN_ALERTS = 3
INBOX_ROWS = 12  # what fits above the spaces on a laptop's screen


def listing(request: PageRequest) -> HttpResponse:
    """The first page: one inbox for all of a person's spaces, and the spaces, with those that need them first."""
    summaries = [Summary(space) for space in people.spaces_of(request.user).order_by("name")]
    page = page_of(request, sorted(summaries, key=lambda health: not health.inbox.count))
    rows = [(health, size.sparkline(series.size_over_time(health.space, SPARKLINE_POINTS))) for health in page]
    waiting = inbox.across([health.inbox for health in summaries])
    needy = [row.space for row in waiting] + [health.space for health in summaries if health.concerns]
    shown = waiting if "all" in request.GET else waiting[:INBOX_ROWS]
    context = {
        "page": page,
        "rows": rows,
        "inbox": shown,
        "not_shown": len(waiting) - len(shown),
        "needy": list(dict.fromkeys(needy)),
        "has_demo": Space.objects.filter(name="demo").exists(),
        "can_watch": watching.is_offered(request),
    }
    if context["can_watch"] and not rows:
        offers = watching.offers()
        context |= {"offers": offers[: watching.OFFERED_FIRST], "more_offers": len(offers[watching.OFFERED_FIRST :])}
    return render(request, "spaces/list.html", context)


def overview(request: PageRequest) -> HttpResponse:
    space = request.space
    context = {
        "health": Summary(space),
        "watched": request.can_admin and sources.of(space),
        "hunks": len(cleanups.read(space).hunks) if sources.of(space) else 0,
        **figures.of(space, suite.coverage),
        "chart": next(size.sizes(space)),
        "alerts": alerts.open_in(space).select_related("changeset__run").order_by("-at")[:OPEN_ALERTS],
        "changesets": space.changesets.order_by("-revision")[:RECENT],
    }
    return render(request, "spaces/overview.html", context)
