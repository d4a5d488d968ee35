"""The inbox with the list of spaces, and a space's overview and settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from consolidation import runs
from memconsole.access import people
from memconsole.access.models import MemberRole
from memconsole.access.pages import PageRequest, page_of, space_page
from memconsole.health import alerts, inbox, series, sources
from memconsole.health.inbox import Inbox
from memconsole.health.summary import Summary
from memconsole.linking import cleanups
from memconsole.ml import local_llm
from memconsole.ml.llm import Endpoint
from memconsole.probes import suite
from memconsole.store import figures, llm, spaces
from memconsole.store.models import Space
from memconsole.web import watching
from memconsole.web.charts import size

SPARKLINE_POINTS = 40
RECENT = 8
OPEN_ALERTS = 3
INBOX_ROWS = 12  # what fits above the spaces on a laptop's screen


def listing(request: PageRequest) -> HttpResponse:
    """The first page: one inbox for all of a person's spaces, and the spaces, with those that need them first."""
    summaries = {space: Summary.of(space) for space in people.spaces_of(request.user).order_by("name")}
    inboxes = [Inbox.beside(health) for health in summaries.values()]
    page = page_of(request, sorted(inboxes, key=lambda one: not one.count))
    rows = [
        (summaries[one.space], one.count, size.sparkline(series.size_over_time(one.space, SPARKLINE_POINTS)))
        for one in page
    ]
    waiting = inbox.across(inboxes)
    needy = [row.space for row in waiting] + [health.space for health in summaries.values() if health.concerns]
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


@space_page()
def overview(request: PageRequest) -> HttpResponse:
    space, health = request.space, Summary.of(request.space)
    context = {
        "health": health,
        "inbox": Inbox.beside(health),
        "watched": request.can_admin and sources.of(space),
        "hunks": len(cleanups.read(space).hunks) if sources.of(space) else 0,
        **figures.of(space, suite.coverage),
        "chart": size.sizes(space)[0],
        "alerts": alerts.open_in(space).select_related("changeset__run").order_by("-at")[:OPEN_ALERTS],
        "changesets": space.changesets.order_by("-revision")[:RECENT],
    }
    return render(request, "spaces/overview.html", context)


class PolicyForm(forms.ModelForm):
    OPTIONAL = ("recall_log_days", "conflict_policy", "llm_tokens")  # left empty, each stays as it is

    class Meta:
        model = Space
        fields = [
            "automatic_runs",
            "run_every_hours",
            "run_after_writes",
            "topic_threshold",
            "conflict_policy",
            "use_llm",
            "llm_tokens",
            "auto_accept",
            "file_tokens",
            "probe_k",
            "probe_budget",
            "daily_reviews",
            "recall_log_days",
        ]
        labels = {
            "automatic_runs": "Start runs automatically",
            "run_every_hours": "Every (hours)",
            "run_after_writes": "After this many new memories",
            "topic_threshold": "When one topic gains this many",
            "conflict_policy": "When two memories plainly conflict, which wins?",
            "use_llm": "Let runs use the LLM",
            "llm_tokens": "LLM tokens a run",
            "auto_accept": "Accept what is shortened overnight",
            "file_tokens": "Size budget of a file (tokens)",
            "probe_k": "Results that a probe sees",
            "probe_budget": "Tokens that a probe sees",
            "daily_reviews": "Review items a day",
            "recall_log_days": "Days that real recalls stay in the log",
        }
        help_texts = {
            "automatic_runs": "Also as soon as a write names what it replaces, or reuses a key.",
            "run_every_hours": "Skipped if nothing has changed since the last run.",
            "topic_threshold": "Counts similar memories written since the last run.",
            "conflict_policy": "The newer, the better sourced or the more confident; or a person is asked each time.",
            "use_llm": "Memory then goes to its provider, on your quota. It only proposes; the gate decides.",
            "auto_accept": "Otherwise it waits for a yes. Archiving always does.",
            "file_tokens": "A clean-up moves a larger file's last sections out. If empty, it is what the host loads.",
            "probe_k": "Set both to what your agent asks of recall, so that probes test what it really gets.",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in self.OPTIONAL:
            self.fields[name].required = False
        if not sources.of(self.instance):
            del self.fields["file_tokens"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given["use_llm"] and "use_llm" in self.changed_data and not Endpoint.configured():
            self.add_error(
                "use_llm", "Set MEMCONSOLE_LLM_COMMAND, or MEMCONSOLE_LLM_URL and _MODEL, and restart memconsole."
            )
        return given | {name: given.get(name) or getattr(self.instance, name) for name in self.OPTIONAL}


@space_page(write=MemberRole.ADMIN)
def settings(request: PageRequest) -> HttpResponse:
    form = PolicyForm(request.POST or None, instance=Space.objects.get(pk=request.space.pk))
    if form.is_valid():
        with spaces.locked(request.space) as space:
            retest = {"tested_revision": 0} if {"probe_k", "probe_budget"} & set(form.changed_data) else {}
            Space.objects.filter(pk=space.pk).update(**form.cleaned_data, **retest)
            spaces.void_audits(space)
        if not form.cleaned_data["automatic_runs"]:
            runs.cancel_automatic(space, request.actor)
        messages.success(request, "Settings saved.")
        return redirect("settings", space.name)
    writer = {"is_on": llm.writes_locally(request.space), "model": local_llm.MODEL, "cost": local_llm.COST}
    return render(request, "settings/policy.html", {"form": form, "writer": writer})


@require_POST
@space_page(write=MemberRole.ADMIN)
def local_writer(request: PageRequest) -> HttpResponse:
    is_on = "on" in request.POST
    Space.objects.filter(pk=request.space.pk).update(local_llm=is_on)
    told = "is on. It starts when there is a question to write" if is_on else "is off"
    messages.success(request, f"The local writer {told}.")
    return redirect("settings", request.space.name)
