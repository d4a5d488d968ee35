"""What left, restoring it, and erasing."""

from datetime import timedelta
from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from consolidation import submit
from memconsole.access import names
from memconsole.access.pages import DayFilter, PageRequest, SearchFilter, choice_filter, filters_of, page_of
from memconsole.core.vocabulary import BY_POLICY, LOSSLESS, Reason, State
from memconsole.health import deletions, series
from memconsole.store import clock, undo
from memconsole.store.models import Entry, Memory
from memconsole.store.models.ledger import LEFT

WHY = {
    "merged": ("Merged, with no loss", LOSSLESS),
    "rolled-up": ("Rolled up as routine", (Reason.ROLL_UP,)),
    "invalidated": ("Invalidated by a newer fact", (Reason.UPDATE,)),
    "forgotten": ("Forgotten on request", (Reason.FORGET, Reason.REVERT)),
    "policy": ("Removed by the retention policy", BY_POLICY),
    "snapshot": ("Gone from a snapshot", (Reason.SNAPSHOT,)),
    "erased": ("Erased", (Reason.ERASE,)),
}
SHOWN = {
    "recent": "Removed in the last 7 days",
    "bare": "Removed in the last 7 days, and not replaced",
    "all": "Every removal, even if undone",
}


class DeletionFilters(SearchFilter, DayFilter):
    why = choice_filter("For any reason", ((name, label) for name, (label, _) in WHY.items()))
    show = choice_filter("Still removed", SHOWN.items())
    field_order = ["q", "why", "show"]


def listing(request: PageRequest) -> HttpResponse:
    form, out = DeletionFilters(request.GET), deletions.still_out(request.space)
    recent = out.filter(changeset__at__gt=clock.now() - timedelta(days=series.TREND_DAYS))
    lists = {"": out, "recent": recent, "bare": recent.filter(successors=[]), "all": deletions.entries(request.space)}
    filters = filters_of(form)
    found = lists[filters.get("show", "")]
    if "q" in filters:
        by_them = Q(changeset__actor__icontains=filters["q"]) | Q(changeset__actor__in=names.keys_named(filters["q"]))
        found = found.filter(Q(memory__text__icontains=filters["q"]) | by_them)
    if "why" in filters:
        found = found.filter(reason__in=WHY[filters["why"]][1])
    page = page_of(request, found.filter(form.on_the_day("changeset__at")).order_by("-id"))
    context = {"form": form, "page": page, "rows": deletions.described(page), "filters": filters}
    context |= {"recent": recent.count(), "without_heir": lists["bare"].count()}
    return render(request, "deletions/list.html", context)


def restore(request: PageRequest, memory_id: UUID) -> HttpResponse:
    """If that takes its successors out of the store, the person is shown those first."""
    memory = get_object_or_404(request.space.memories, pk=memory_id)
    if "confirmed" not in request.POST and (displaced := _displaced_by(memory)):
        return render(request, "deletions/restore.html", {"memory": memory, "displaced": displaced})
    return redirect("run", request.space.name, submit.restore(memory, request.actor).id)


def _displaced_by(memory: Memory) -> list[Memory]:
    if memory.state != State.SUPERSEDED:
        return []
    left = memory.entries.filter(LEFT).latest("id")
    exits = undo.inverse(left.changeset, [memory.id]).exits
    return list(Memory.objects.filter(pk__in=[leaving.memory_id for leaving in exits]))


class DeletionSelection(forms.Form):
    ids = forms.ModelMultipleChoiceField(Entry.objects.all(), required=False)
    revision = forms.IntegerField(required=False, min_value=1, max_value=2**62)


def restore_many(request: PageRequest) -> HttpResponse:
    """Some rows, or all of one revision. One with a successor only if confirmed, since that may have to leave."""
    chosen, out = filters_of(DeletionSelection(request.POST)), deletions.still_out(request.space)
    which = Q(changeset__revision=chosen["revision"]) if "revision" in chosen else Q(pk__in=chosen.get("ids", []))
    which &= Q() if "confirmed" in request.POST else Q(successors=[])
    return redirect("run", request.space.name, submit.restore_all(request.space, out.filter(which), request.actor).id)
