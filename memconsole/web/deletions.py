"""What left, restoring it, and erasing."""

from datetime import timedelta
from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from consolidation import explain, submit
from consolidation.models import ErasurePolicy
from memconsole.access.models import Role
from memconsole.access.pages import DayFilter, PageRequest, filters_of, page_of, space_page
from memconsole.actions.erasure.erase import erase
from memconsole.actions.erasure.reach import Reach, Target
from memconsole.core import limits
from memconsole.core.text import digest
from memconsole.core.vocabulary import BY_POLICY, LOSSLESS, Reason
from memconsole.health import deletions, series
from memconsole.store import clock, figures
from memconsole.store.models.choices import choices

WHY = {
    "merged": ("Merged, with no loss", LOSSLESS),
    "invalidated": ("Invalidated by a newer fact", (Reason.UPDATE,)),
    "forgotten": ("Forgotten on request", (Reason.FORGET, Reason.REVERT)),
    "policy": ("Removed by the retention policy", BY_POLICY),
    "snapshot": ("Gone from a snapshot", (Reason.SNAPSHOT,)),
    "erased": ("Erased", (Reason.ERASE,)),
}
SHOWN = 30


class Filters(DayFilter):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")
    why = forms.ChoiceField(required=False, choices=[("", "For any reason"), *((k, v[0]) for k, v in WHY.items())])
    field_order = ["q", "why"]


@space_page()
def listing(request: PageRequest) -> HttpResponse:
    form, everything = Filters(request.GET), deletions.entries(request.space)
    filters, found = filters_of(form), everything
    if "q" in filters:
        found = found.filter(Q(memory__text__icontains=filters["q"]) | Q(changeset__actor__icontains=filters["q"]))
    if "why" in filters:
        found = found.filter(reason__in=WHY[filters["why"]][1])
    page = page_of(request, found.filter(form.on_the_day("changeset__at")).order_by("-id"))
    recent = everything.filter(changeset__at__gt=clock.now() - timedelta(days=series.TREND_DAYS))
    context = {"form": form, "page": page, "rows": deletions.described(page), "filters": filters}
    context |= {"recent": recent.count(), "without_heir": recent.filter(successors=[]).count()}
    return render(request, "deletions/list.html", context)


@require_POST
@space_page()
def restore(request: PageRequest, memory_id: UUID) -> HttpResponse:
    run = submit.restore(get_object_or_404(request.space.memories, pk=memory_id), request.actor)
    return redirect("run", request.space.name, run.id)


class Subject(forms.Form):
    entity = forms.CharField(
        required=False,
        min_length=2,
        max_length=limits.NAME_CHARS,
        label="A person, company or other name",
        help_text="Whole words, in any letter case. It also matches scopes, tags and sources.",
    )


class Confirmation(forms.Form):
    policy = forms.ChoiceField(choices=choices(ErasurePolicy), label="Under which policy?")
    typed = forms.CharField(label="Type the space's name to confirm")


@space_page(read=Role.ADMIN, write=Role.ADMIN)
def erasure(request: PageRequest, memory_id: UUID | None = None) -> HttpResponse:
    """Every step is a POST, so that the name to erase is in no address, history or proxy log."""
    space, subject = request.space, Subject(request.POST or None)
    if memory_id:
        memory = get_object_or_404(space.memories, pk=memory_id)
        if request.method != "POST" and space.size >= figures.LARGE:
            return render(request, "deletions/searching.html", {"memory": memory})
        target = Target(memory.id)
    elif "everything" in request.POST:
        target = Target()
    elif subject.is_valid() and subject.cleaned_data["entity"]:
        target = Target(names=(subject.cleaned_data["entity"],))
    else:
        return render(request, "deletions/subject.html", {"form": subject})
    reach, form = Reach(space, target), Confirmation(request.POST if "seen" in request.POST else None)
    seen = digest(*map(str, sorted(reach.ids)))
    if form.is_valid() and form.cleaned_data["typed"] != space.name:
        form.add_error("typed", f"That is not {space}.")
    if form.is_valid() and request.POST["seen"] != seen:
        form.add_error(None, "It now reaches other memories than you were shown. Look again, and confirm.")
    if form.is_valid():
        run = erase(space, target, request.actor, ErasurePolicy(form.cleaned_data["policy"]))
        return redirect("run", space.name, run.id)
    context = {"form": form, "reach": reach, "seen": seen, "counts": explain.reach(reach.counts), "shown": SHOWN}
    return render(request, "deletions/erase.html", context | {"memories": reach.memories[:SHOWN]})
