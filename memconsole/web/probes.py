"""Browsing, writing, trying, approving and editing probes."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memconsole.access.pages import PageRequest, SearchFilter, choice_filter, done, filters_of, page_of, picked
from memconsole.core.errors import Conflict, NotFound
from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import State
from memconsole.probes import questions, suite, writing
from memconsole.probes.forms import ProbeForm
from memconsole.probes.models import CHECKS, FAILING_FIRST, SEARCHED, Probe, ProbeKind, Status, StatusChange
from memconsole.store import figures
from memconsole.store.llm import writes_locally
from memconsole.store.models.choices import choices
from memconsole.store.spaces import scope_of
from reviews import decisions, queues
from reviews.items import EDIT
from reviews.views import parse_seen

SHOWN = {
    "all": ("All probes", Q()),
    "questions": ("Real questions", ~CHECKS),
    "checks": ("Automatic checks", CHECKS),
    "failing": ("Failing", Q(status=Status.FAILING)),
    "failed": ("Has failed", Q(pk__in=StatusChange.objects.filter(status=Status.FAILING).values("probe"))),
    "faded": ("Faded", suite.FADED),
    "weak": ("Weak", Q(weak=True)),
    "unapproved": ("Not approved", Q(approved_by="")),
    "approved": ("Approved", ~Q(approved_by="")),
    "past": ("About the past", Q(as_of__isnull=False)),
}


class ProbeFilters(SearchFilter):
    show = choice_filter("Questions and failures", ((name, label) for name, (label, _) in SHOWN.items()))
    kind = choice_filter("Any kind", choices(ProbeKind))
    failing_on = forms.DateField(required=False, widget=forms.HiddenInput)


def listing(request: PageRequest) -> HttpResponse:
    form = ProbeFilters(request.GET)
    filters = filters_of(form)
    probes = request.space.probes.filter(active=True)
    if not filters:  # a blank that passes leaves a person nothing to judge
        probes = probes.filter(~CHECKS | Q(status=Status.FAILING))
    if "failing_on" in filters:
        probes = suite.failing_on(request.space, filters["failing_on"])
    if "show" in filters:
        probes = probes.filter(SHOWN[filters["show"]][1])
    if "kind" in filters:
        probes = probes.filter(kind=filters["kind"])
    if "q" in filters:
        probes = probes.alias(searched=SEARCHED).filter(searched__icontains=filters["q"])
    context = {
        "form": form,
        "is_filtered": bool(filters),
        "page": page_of(request, probes.select_related("memory").order_by(*FAILING_FIRST)),
        "tally": figures.of(request.space, suite.tally),
        **figures.of(request.space, suite.coverage),
        "questions": figures.of(request.space, questions.progress),
        "is_writing": writes_locally(request.space),
    }
    return render(request, "probes/list.html", context)


def detail(request: PageRequest, probe_id: UUID) -> HttpResponse:
    probe = get_object_or_404(request.space.probes.select_related("memory", "scope"), pk=probe_id)
    form = ProbeForm(request.POST or None, probe)
    if is_valid := form.is_valid():
        try:
            return _saved(request, _decide(request, EDIT))
        except Conflict as conflict:
            form.add_error(None, f"{conflict} Your text is kept below; save again to replace theirs.")
    # Until the person has been warned of another's change, the form stands for what they first saw.
    seen = "" if is_valid else request.POST.get("seen", "")
    context = {"probe": probe, "form": form, "seen": seen, "revisions": probe.revisions.order_by("-number")}
    return render(request, "probes/detail.html", context)


def approve(request: PageRequest) -> HttpResponse:
    probe = _decide(request, "approve")
    if request.htmx:
        return render(request, "probes/_row.html", {"probe": probe})
    return redirect("probe", request.space.name, probe.id)


def retire(request: PageRequest) -> HttpResponse:
    return redirect("probe", request.space.name, _decide(request, "reject").id)


def _decide(request: PageRequest, verdict: str) -> Probe:
    seen = replace(parse_seen(request.POST.get("seen", "")), queue=queues.PROBES)
    decision = decisions.decide(request.space, seen, verdict, request.actor, data=request.POST)
    assert decision.probe
    return decision.probe


def _saved(request: PageRequest, probe: Probe) -> HttpResponse:
    return done(
        request, f"Saved and approved. It {'passes' if probe.status == Status.PASSING else 'fails'}.", "probe", probe.id
    )


def new(request: PageRequest) -> HttpResponse:
    """The address may name a `memory`, a `question`, a `scope`, and what to `expect`: it, its absence, or nothing."""
    probe, expect = _blank(request), request.GET.get("expect")
    initial = {"questions": request.GET.get("question", ""), "kind": ProbeKind.FACT}
    if expect == "nothing":
        initial["kind"] = ProbeKind.ABSTENTION
    elif probe.memory:
        claim = writing.claims_with(initial["questions"], probe.memory.text)[0]
        initial |= {"fails_if": claim.text} if expect == "absent" else {"claims": claim.text, "context": claim.context}
    form = ProbeForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return render(request, "probes/new.html", {"form": form, "memory": probe.memory, "scope": probe.scope})
    if not form.content.claims:  # it guards against a memory, and does not protect it
        probe.memory = None
    decisions.write_probe(probe, form.content, request.actor)
    return _saved(request, probe)


def try_out(request: PageRequest) -> HttpResponse:
    """Runs the form as it stands, for the `probe`, `memory` or `scope` that the address names."""
    stored = _named(request, "probe", request.space.probes.all())
    form = ProbeForm(request.POST, stored)
    if not form.is_valid():
        return render(request, "probes/_trial.html", {"form": form})
    result, weak = suite.try_out(form.content.fill(stored or _blank(request), request.actor))
    return render(request, "probes/_trial.html", {"result": result.to_json(), "weak": weak})


def _blank(request: PageRequest) -> Probe:
    memory = _named(request, "memory", request.space.memories.filter(state=State.CURRENT))
    named = _named(request, "scope", request.space.scopes.all())
    is_about_the_query = request.GET.get("expect") == "absent" and named
    scope = memory.scope if memory and not is_about_the_query else named or scope_of(request.space, ScopeKey())
    return Probe(space=request.space, memory=memory, scope=scope)


def _named(request: PageRequest, parameter: str, rows: QuerySet[Any]) -> Any:
    row = picked(rows, request.GET.getlist(parameter)).first()
    if request.GET.get(parameter) and not row:
        raise NotFound(f"That {parameter} is not current in this space.")
    return row
