"""The Evaluation page: a tab for each measurement, where a POST starts it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from memconsole.access.models import MemberRole
from memconsole.access.pages import PageRequest, page_of, space_page
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.vocabulary import State
from memconsole.evaluation import admission, measuring, mutation, reports, shapes
from memconsole.evaluation.labeller import MEANINGS, Shape
from memconsole.evaluation.models import Measurement, MeasurementKind, Mutant
from memconsole.ml.llm import Endpoint
from memconsole.store.models import Memory
from memconsole.store.models.choices import choices
from memconsole.web.charts import shape as charts

PER_PAGE = 20


class SampleForm(forms.Form):
    sample = forms.IntegerField(required=False, min_value=1, max_value=limits.MOST_MUTANTS)
    seed = forms.IntegerField(required=False, min_value=0, max_value=limits.SEED)


class LabelForm(forms.Form):
    memory = forms.ModelChoiceField(Memory.objects.none())
    shape = forms.ChoiceField(choices=choices(Shape))


@space_page()
def tab(request: PageRequest, kind: MeasurementKind) -> HttpResponse:
    if request.method == "POST":
        given = {name: value for name, value in _checked(SampleForm(request.POST)).items() if value is not None}
        measuring.start(request.space, kind, request.actor, **given)
        return redirect(kind.value, request.space.name)
    measured, attempt = measuring.latest(request.space, kind)
    context: dict[str, Any] = {"measured": measured, "attempt": attempt}
    context["progress"] = attempt and reports.report(attempt)
    context["busy"] = bool(attempt and not attempt.is_finished)
    if request.htmx and request.htmx.target == "progress":
        return render(request, "evaluation/_progress.html", context) if context["busy"] else HttpResponseClientRefresh()
    report = reports.report(measured) if measured else {}
    context |= {"report": report} | _CONTEXTS[kind](request, measured, report)
    return render(request, f"evaluation/{kind}.html", context)


def _strength(request: PageRequest, measured: Measurement | None, report: reports.Json) -> dict[str, Any]:
    defaults = {"sample": measured.sample if measured else limits.MUTANTS, "seed": measured.seed if measured else 0}
    page = page_of(request, reports.survivors(measured) if measured else [], PER_PAGE)
    return {"form": SampleForm(initial=defaults), "page": page, "survivors": list(map(reports.survivor, page))}


def _attribution(request: PageRequest, measured: Measurement | None, report: reports.Json) -> dict[str, Any]:
    return {"free": request.space.probes.filter(pk__in=report.get("free_probe_ids", [])).order_by("id")}


def _admission(request: PageRequest, measured: Measurement | None, report: reports.Json) -> dict[str, Any]:
    space, endpoint = request.space, Endpoint.configured()
    page = page_of(request, space.trials.select_related("memory", "run").order_by("-tried_at"), PER_PAGE)
    return {
        "endpoint": endpoint and endpoint.model,
        "is_ready": bool(endpoint and space.use_llm),
        "waiting": admission.waiting(space, endpoint.model if endpoint else "", retry=True).count(),
        "page": page,
        "trials": [(reports.trial(tried), tried.run) for tried in page],
    }


def _shape(request: PageRequest, measured: Measurement | None, report: reports.Json) -> dict[str, Any]:
    if not measured:
        return {}
    context = {"chart": charts.mix(request.space, report), "left": shapes.unlabelled(measured, request.actor).count()}
    if (shape := request.GET.get("shape")) in list(Shape):
        notes = measured.shaped.filter(shape=shape).exclude(memory__state=State.ERASED).select_related("memory")
        context |= {"shape": shape, "page": page_of(request, notes.order_by("id"), PER_PAGE)}
    return context


_CONTEXTS = {
    MeasurementKind.STRENGTH: _strength,
    MeasurementKind.ATTRIBUTION: _attribution,
    MeasurementKind.ADMISSION: _admission,
    MeasurementKind.SHAPE: _shape,
}


@require_POST
@space_page()
def add_probe(request: PageRequest, mutant_id: int) -> HttpResponse:
    mutant = get_object_or_404(Mutant, pk=mutant_id, measurement__space=request.space, caught=False)
    mutation.add_probe(mutant, request.actor)
    if request.htmx:
        return render(request, "evaluation/_survivor.html", {"survivor": reports.survivor(mutant)})
    return redirect("strength", request.space.name)


@require_POST
@space_page(write=MemberRole.ADMIN)
def set_admission(request: PageRequest) -> HttpResponse:
    is_on = request.POST.get("admission") == "on"
    admission.set_policy(request.space, is_on)
    messages.success(request, f"Admission is {'on' if is_on else 'off'}.")
    return redirect("admission", request.space.name)


@space_page(read=MemberRole.REVIEWER)
def label(request: PageRequest) -> HttpResponse:
    """Shows the text alone: no type, no tier, and nobody else's label."""
    measured, _ = measuring.latest(request.space, MeasurementKind.SHAPE)
    if not measured:
        return redirect("shape", request.space.name)
    if request.method == "POST":
        if "undo" in request.POST:
            shapes.take_back(request.space, request.actor)
        else:
            form = LabelForm(request.POST)
            form.fields["memory"].queryset = shapes.blind_sample(measured)  # type: ignore[attr-defined]
            given = _checked(form)
            shapes.label(given["memory"], Shape(given["shape"]), request.actor)
        return redirect("shape-label", request.space.name)
    left, total = shapes.unlabelled(measured, request.actor), shapes.blind_sample(measured).count()
    context = {"memory": left.first(), "done": total - left.count(), "total": total, "meanings": MEANINGS}
    return render(request, "evaluation/label.html", context)


def _checked(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise InvalidInput(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


urls = [
    path("evaluation/", tab, {"kind": MeasurementKind.STRENGTH}, name="strength"),
    path("evaluation/attribution/", tab, {"kind": MeasurementKind.ATTRIBUTION}, name="attribution"),
    path("evaluation/admission/", tab, {"kind": MeasurementKind.ADMISSION}, name="admission"),
    path("evaluation/admission/policy/", set_admission, name="admission-policy"),
    path("evaluation/shape/", tab, {"kind": MeasurementKind.SHAPE}, name="shape"),
    path("evaluation/shape/label/", label, name="shape-label"),
    path("evaluation/mutants/<int:mutant_id>/probe/", add_probe, name="mutant-probe"),
]
