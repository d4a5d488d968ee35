"""The Evaluation page: a tab for each measurement, where a POST starts it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from memconsole.access.pages import PageRequest, done, page_of
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.vocabulary import State
from memconsole.evaluation import admission, measuring, mutation, reports, shapes
from memconsole.evaluation.labeller import MEANINGS, Shape
from memconsole.evaluation.models import Measurement, MeasurementKind, Mutant
from memconsole.ml.llm import Endpoint
from memconsole.store.models.choices import choices
from memconsole.web.charts import recalls

PER_PAGE = 20


class SampleForm(forms.Form):
    sample = forms.IntegerField(required=False, min_value=1, max_value=limits.MOST_MUTANTS)
    seed = forms.IntegerField(required=False, min_value=0, max_value=limits.SEED)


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
    match kind:
        case MeasurementKind.STRENGTH:
            context |= _strength(request, measured)
        case MeasurementKind.ATTRIBUTION:
            context["free"] = request.space.probes.filter(pk__in=report.get("free_probe_ids", [])).order_by("id")
        case MeasurementKind.ADMISSION:
            context |= _admission(request)
        case MeasurementKind.SHAPE if measured:
            context |= _shape(request, measured, report)
    return render(request, f"evaluation/{kind}.html", context | {"report": report})


def _strength(request: PageRequest, measured: Measurement | None) -> dict[str, Any]:
    defaults = {"sample": measured.sample if measured else limits.MUTANTS, "seed": measured.seed if measured else 0}
    page = page_of(request, reports.survivors(measured) if measured else [], PER_PAGE)
    return {"form": SampleForm(initial=defaults), "page": page, "survivors": list(map(reports.survivor, page))}


def _admission(request: PageRequest) -> dict[str, Any]:
    space, endpoint = request.space, Endpoint.configured()
    page = page_of(request, space.trials.select_related("memory", "run").order_by("-tried_at"), PER_PAGE)
    return {
        "endpoint": endpoint and endpoint.model,
        "is_ready": bool(endpoint and space.use_llm),
        "waiting": admission.waiting(space, endpoint.model if endpoint else "", retry=True).count(),
        "page": page,
        "trials": [(reports.trial(tried), tried.run) for tried in page],
    }


def _shape(request: PageRequest, measured: Measurement, report: reports.Json) -> dict[str, Any]:
    context = {"chart": recalls.mix(request.space, report), "left": shapes.unlabelled(measured, request.actor).count()}
    if (shape := request.GET.get("shape")) in list(Shape):
        notes = measured.shaped.filter(shape=shape).exclude(memory__state=State.ERASED).select_related("memory")
        context |= {"shape": shape, "page": page_of(request, notes.order_by("id"), PER_PAGE)}
    return context


def add_probe(request: PageRequest, mutant_id: int) -> HttpResponse:
    mutant = get_object_or_404(Mutant, pk=mutant_id, measurement__space=request.space, caught=False)
    mutation.add_probe(mutant, request.actor)
    if request.htmx:
        return render(request, "evaluation/_survivor.html", {"survivor": reports.survivor(mutant)})
    return redirect("strength", request.space.name)


def set_admission(request: PageRequest) -> HttpResponse:
    is_on = request.POST.get("admission") == "on"
    admission.set_policy(request.space, is_on)
    return done(request, f"Admission is {'on' if is_on else 'off'}.", "admission")


def label(request: PageRequest) -> HttpResponse:
    """Shows the text alone: no type, no tier, and nobody else's label."""
    measured, _ = measuring.latest(request.space, MeasurementKind.SHAPE)
    if not measured:
        return redirect("shape", request.space.name)
    if "undo" in request.POST:
        shapes.take_back(request.space, request.actor)
        return redirect("shape-label", request.space.name)
    if request.method == "POST":
        form = forms.Form(request.POST)
        form.fields["memory"] = forms.ModelChoiceField(shapes.blind_sample(measured))
        form.fields["shape"] = forms.ChoiceField(choices=choices(Shape))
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
