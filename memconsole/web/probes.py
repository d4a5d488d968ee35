"""Browsing, approving and editing probes."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Case, Q, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from memconsole.access.pages import PageRequest, space_page
from memconsole.core import limits
from memconsole.core.errors import Conflict
from memconsole.health import summary
from memconsole.probes import editing, suite
from memconsole.probes.forms import ProbeForm
from memconsole.probes.models import ProbeKind, Status
from memconsole.store.models.choices import choices
from memconsole.web.paging import filters_of, page_of

SHOWN = {
    "failing": ("Failing", Q(status=Status.FAILING)),
    "weak": ("Weak", Q(weak=True)),
    "unapproved": ("Not approved", Q(approved_by="")),
    "approved": ("Approved", ~Q(approved_by="")),
    "past": ("About the past", Q(as_of__isnull=False)),
}


class Filters(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")
    show = forms.ChoiceField(required=False, choices=[("", "All probes"), *((k, v[0]) for k, v in SHOWN.items())])
    kind = forms.ChoiceField(required=False, choices=[("", "Any kind"), *choices(ProbeKind)])


@space_page()
def listing(request: PageRequest) -> HttpResponse:
    form = Filters(request.GET)
    filters = filters_of(form)
    probes = request.space.probes.filter(active=True)
    if "show" in filters:
        probes = probes.filter(SHOWN[filters["show"]][1])
    if "kind" in filters:
        probes = probes.filter(kind=filters["kind"])
    if "q" in filters:
        probes = probes.filter(Q(questions__icontains=filters["q"]) | Q(answer__icontains=filters["q"]))
    context = {
        "form": form,
        "page": page_of(request, probes.order_by(Case(When(status=Status.FAILING, then=0), default=1), "-id")),
        "tally": suite.tally(request.space),
        "unprobed": summary.unprobed(request.space).count(),
    }
    return render(request, "probes/list.html", context)


@space_page()
def detail(request: PageRequest, probe_id: UUID) -> HttpResponse:
    probe = get_object_or_404(request.space.probes.select_related("memory", "scope"), pk=probe_id)
    form = ProbeForm(request.POST or None, probe)
    if form.is_valid():
        try:
            editing.revise(probe, form.content, shown=form.cleaned_data["number"], person=request.actor)
        except Conflict as conflict:
            form.add_error(None, f"{conflict} Your text is kept below; save again to replace theirs.")
            form.data = {**request.POST.dict(), "number": probe.number}
        else:
            suite.run_some(request.space, [probe])
            messages.success(
                request, f"Saved and approved. It {'passes' if probe.status == Status.PASSING else 'fails'}."
            )
            return redirect("probe", request.space.name, probe.id)
    context = {
        "probe": probe,
        "form": form,
        "revisions": probe.revisions.order_by("-number"),
        "history": list(probe.history.order_by("-id")[:12])[::-1],
    }
    return render(request, "probes/detail.html", context)


@require_POST
@space_page()
def approve(request: PageRequest, probe_id: UUID) -> HttpResponse:
    probe = get_object_or_404(request.space.probes, pk=probe_id)
    shown = request.POST.get("number", "")
    editing.approve(probe, shown=int(shown) if shown.isdecimal() else 0, person=request.actor)
    if request.htmx:
        return render(request, "probes/_row.html", {"probe": probe})
    return redirect("probe", request.space.name, probe.id)
