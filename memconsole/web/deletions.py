"""What left, restoring it, and erasing."""

from datetime import timedelta
from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from consolidation import submit
from memconsole.access import names
from memconsole.access.pages import DayFilter, PageRequest, filters_of, page_of, space_page
from memconsole.core import limits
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
    "": "Still removed",
    "recent": "Removed in the last 7 days",
    "bare": "Removed in the last 7 days, and not replaced",
    "all": "Every removal, even if undone",
}


class DeletionFilters(DayFilter):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")
    why = forms.ChoiceField(required=False, choices=[("", "For any reason"), *((k, v[0]) for k, v in WHY.items())])
    show = forms.ChoiceField(required=False, choices=list(SHOWN.items()))
    field_order = ["q", "why", "show"]


@space_page()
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


@require_POST
@space_page()
def restore(request: PageRequest, memory_id: UUID) -> HttpResponse:
    """Restores the chosen memories.

    If that takes their successors out of the store, the person is shown those first.
    """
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


@require_POST
@space_page()
def restore_many(request: PageRequest) -> HttpResponse:
    """Some rows, or all of one revision. One with a successor only if confirmed, since that may have to leave."""
    chosen, out = filters_of(DeletionSelection(request.POST)), deletions.still_out(request.space)
    which = Q(changeset__revision=chosen["revision"]) if "revision" in chosen else Q(pk__in=chosen.get("ids", []))
    run = submit.restore_all(
        request.space, out.filter(which if "confirmed" in request.POST else which & Q(successors=[])), request.actor
    )
    return redirect("run", request.space.name, run.id)
