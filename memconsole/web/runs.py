"""Runs, and one run read like a pull request."""

from collections import Counter, defaultdict
from urllib.parse import urlencode
from uuid import UUID

from django.db.models import Case, Count, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from consolidation import explain, mirror, results, runs, submit, triggers
from consolidation.models import GateVerdict, Outcome, Proposal, Run, RunKind
from memconsole.access.pages import DayFilter, PageRequest, choice_filter, done, filters_of, page_of
from memconsole.changing import applying
from memconsole.core.text import plural
from memconsole.health import activity
from memconsole.store.models.choices import choices
from reviews import decisions, queues

PROPOSALS_PER_PAGE = STEPS_PER_PAGE = 25
STOPPED_SHOWN = 5


def listing(request: PageRequest) -> HttpResponse:
    form = DayFilter(request.GET)
    found = request.space.runs.filter(form.on_the_day("created_at") | form.on_the_day("changeset__at"))
    page = page_of(request, found.select_related("changeset", "erasure").order_by("-id"))
    outcomes: dict[UUID, Counter[str]] = defaultdict(Counter)
    proposed = Proposal.objects.filter(run__in=[run.id for run in page])
    for run_id, outcome, count in proposed.values_list("run", "outcome").annotate(Count("id")):
        outcomes[run_id][outcome] = count
    rows = [(run, explain.summary(run, outcomes[run.id]), outcomes[run.id]) for run in page]
    context = {"page": page, "rows": rows, "busy": any(not run.is_finished for run in page), "form": form}
    context["waits_for_a_yes"] = request.space.automatic_runs and triggers.waits_for_a_yes(request.space)
    return render(request, "runs/list.html", context)


class ProposalFilters(DayFilter):
    result = choice_filter("Any outcome", [*choices(Outcome), *choices(GateVerdict)])


def proposals(request: PageRequest) -> HttpResponse:
    """The proposed changes behind a bar of the chart of the gate's outcomes."""
    form = ProposalFilters(request.GET)
    found = activity.gated(request.space).filter(form.on_the_day("at")).select_related("run").order_by("-id")
    if result := filters_of(form).get("result"):
        found = found.filter(result=result)
    return render(request, "runs/proposals.html", {"form": form, "page": page_of(request, found)})


def start(request: PageRequest) -> HttpResponse:
    run = submit.consolidation(request.space, request.actor, dry_run="dry_run" in request.POST)
    return redirect("run", request.space.name, run.id)


def detail(request: PageRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(request.space.runs.select_related("changeset"), pk=run_id)
    if run.kind == RunKind.SNAPSHOT and (run.changeset or (run.dry_run and run.is_finished and not run.error)):
        return _snapshot(request, run)
    needs_attention = Case(When(outcome__in=(Outcome.LANDED, Outcome.WOULD_LAND), then=1), default=0)
    reported = run.proposals.exclude(report={}).select_related("reverts").order_by(needs_attention, "id")
    context = {
        "run": run,
        "summary": explain.summary(run),
        "page": page_of(request, reported, PROPOSALS_PER_PAGE),
        "can_apply": request.can_change and applying.can_apply(run),
        "edit_url": _edit_url(request, run),
        "can_overrule": request.can_review and any(submit.can_overrule(one, request.actor) for one in reported[:1]),
    }
    return render(request, "runs/detail.html", context | (_result(run) if run.result else {}))


def _result(run: Run) -> dict[str, object]:
    refused, saved = run.proposals.filter(outcome=Outcome.REFUSED).order_by("id"), results.saved(run.result)
    return {
        "done": results.done(run.result),
        "cleaned": sum(run.result["done"].values()),
        "saved": f"{saved:.0%} fewer" if saved > 0 else "none saved",
        "stopped": [
            (proposal.report["steps"][0]["reason"], objection.removeprefix("Coverage: ").removeprefix("Grounding: "))
            for proposal in refused[:STOPPED_SHOWN]
            for objection in explain.objections(proposal)[:1]
        ],
        "stopped_count": refused.count(),
        "held_count": run.proposals.filter(outcome__in=(Outcome.HELD, Outcome.WOULD_BE_HELD)).count(),
    }


def apply(request: PageRequest, run_id: UUID) -> HttpResponse:
    run = applying.apply(get_object_or_404(request.space.runs, pk=run_id), request.actor)
    return redirect("run", request.space.name, run.id)


def cancel(request: PageRequest, run_id: UUID) -> HttpResponse:
    runs.cancel(get_object_or_404(request.space.runs, pk=run_id), request.actor)
    return redirect("run", request.space.name, run_id)


def overrule(request: PageRequest, run_id: UUID) -> HttpResponse:
    proposal = get_object_or_404(Proposal, run__space=request.space, run=run_id, run__kind=RunKind.CHANGESET)
    run = decisions.overrule(proposal, request.actor, request.POST.get("reason", ""))
    return redirect("run", request.space.name, run.id)


def _snapshot(request: PageRequest, run: Run) -> HttpResponse:
    """One snapshot can hold thousands of memories, so its steps are paged, with the worst losses first."""
    report, is_open = run.proposals.get().report, queues.LOST.causes(request.space).filter(pk=run.pk).exists()
    context = {"run": run, "summary": explain.summary(run), "is_open": is_open, "regressions": report["regressions"]}
    return render(request, "runs/snapshot.html", context | {"page": page_of(request, report["steps"], STEPS_PER_PAGE)})


def accept_loss(request: PageRequest, run_id: UUID) -> HttpResponse:
    failing = mirror.failing_since(get_object_or_404(request.space.runs, pk=run_id))
    before = failing.count()
    decisions.decide(request.space, decisions.SeenItem(queues.LOST, run_id, ""), "accept", request.actor)
    retired = before - failing.count()
    left = " Those that are approved, or on a protected memory, are retired one by one." if retired < before else ""
    return done(request, f"The loss is accepted. Retired {plural(retired, 'probe')}.{left}", "run", run_id)


def _edit_url(request: PageRequest, run: Run) -> str:
    """Where the person who typed a change that did not land can take it up again."""
    is_own = run.kind == RunKind.CHANGESET and run.actor == str(request.actor) and not run.changeset
    operations = run.proposals.get().parsed_operations if is_own and run.is_finished else []
    if len(operations) != 1 or not operations[0].texts:
        return ""
    ids, space = operations[0].ids, request.space.name
    path = reverse("memory-merge", args=[space]) if len(ids) > 1 else reverse("memory-edit", args=[space, ids[0]])
    return f"{path}?{urlencode({'ids': ids, 'from': run.id}, doseq=True)}"
