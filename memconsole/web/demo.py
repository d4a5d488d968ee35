"""The button that builds the demo, and its progress."""

from django.core.cache import cache
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from memconsole.access.pages import PageRequest
from memconsole.core.errors import Conflict, Forbidden
from memconsole.demo import replay, tasks

SPACE = "demo"


def build(request: PageRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise Forbidden("Only the console's owner can build the demo.")
    if request.method == "POST":
        space = replay.create(SPACE)
        cache.set(tasks.PROGRESS, 0, tasks.STALLED_SECONDS)
        tasks.build.delay(space.pk)
        return redirect("demo")
    day = cache.get(tasks.PROGRESS)
    if day is None:
        raise Conflict("No demo is being built. If one was cut short, `memconsole demo --space NAME` builds another.")
    if day < replay.DAYS:
        return render(request, "demo.html", {"day": day, "days": replay.DAYS})
    return HttpResponseClientRedirect(reverse("today", args=[SPACE])) if request.htmx else redirect("today", SPACE)
