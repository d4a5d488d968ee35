"""A space's settings: its policy, how recall ranks, and its name."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from consolidation import runs
from memconsole.access.pages import PageRequest, done, refusals_on
from memconsole.core.vocabulary import State
from memconsole.erasure import deleting
from memconsole.health import sources
from memconsole.ml import local_llm
from memconsole.ml.llm import Endpoint
from memconsole.store import llm, spaces
from memconsole.store.models import Space


class PolicyForm(forms.ModelForm):
    OPTIONAL = ("recall_log_days", "conflict_policy", "llm_tokens")  # left empty, each stays as it is

    class Meta:
        model = Space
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
        fields = list(labels)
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


def policy(request: PageRequest) -> HttpResponse:
    form = PolicyForm(request.POST or None, instance=Space.objects.get(pk=request.space.pk))
    if form.is_valid():
        with spaces.locked(request.space) as space:
            retest = {"tested_revision": 0} if {"probe_k", "probe_budget"} & set(form.changed_data) else {}
            Space.objects.filter(pk=space.pk).update(**form.cleaned_data, **retest)
            spaces.void_audits(space)
        if not form.cleaned_data["automatic_runs"]:
            runs.cancel_automatic(space, request.actor)
        return done(request, "Settings saved.", "settings")
    writer = {"is_on": llm.writes_locally(request.space), "model": local_llm.MODEL, "cost": local_llm.COST}
    return render(request, "settings/policy.html", {"form": form, "writer": writer})


def local_writer(request: PageRequest) -> HttpResponse:
    is_on = "on" in request.POST
    Space.objects.filter(pk=request.space.pk).update(local_llm=is_on)
    told = "is on. It starts when there is a question to write" if is_on else "is off"
    return done(request, f"The local writer {told}.", "settings")


class WeightsForm(forms.ModelForm):
    class Meta:
        model = Space
        fields = ["keyword_weight", "recency_weight", "importance_weight", "rerank", "hop"]
        labels = {"rerank": "Rerank with a cross-encoder", "hop": "Follow one hop through a shared entity"}
        help_texts = {
            "keyword_weight": "From 0 to 1. Meaning has the rest.",
            "recency_weight": "The share of its score that a memory loses as it fades.",
            "importance_weight": "The share that a pinned or high-priority memory gains, and a low-priority one loses.",
            "rerank": "Better results, but every recall and every probe takes much longer.",
        }


def recall(request: PageRequest) -> HttpResponse:
    form = WeightsForm(request.POST or None, instance=Space.objects.get(pk=request.space.pk))
    if not form.is_valid():
        return render(request, "settings/recall.html", {"form": form})
    with spaces.locked(request.space) as space:
        Space.objects.filter(pk=space.pk).update(**form.cleaned_data)
        spaces.retest(space)
    return done(request, "Saved. The probes run again with these settings.", "recall-settings")


class NameForm(forms.Form):
    name = forms.CharField(help_text="Letters, digits, dots, dashes and underscores.")


class ConfirmationForm(forms.Form):
    confirm = forms.CharField(
        label="Type the space's name to delete it", widget=forms.TextInput(attrs={"autocomplete": "off"})
    )


def rename(request: PageRequest) -> HttpResponse:
    form = NameForm(request.POST or None, initial={"name": request.space.name})
    if form.is_valid():
        with refusals_on(form, "name"):
            request.space = spaces.rename(request.space, form.cleaned_data["name"])
            return done(request, f"This space is now named {request.space}.", "space-settings")
    return render(request, "settings/space.html", {"form": form})


def delete(request: PageRequest) -> HttpResponse:
    space, form = request.space, ConfirmationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form, "confirm"):
            deleting.delete_space(space, form.cleaned_data["confirm"])
            messages.success(request, f"{space} has been deleted, with all that it held.")
            return redirect("spaces")
    context = {
        "form": form,
        "earlier": space.memories.filter(state__in=set(State) - {State.CURRENT}).count(),
        "probes": space.probes.filter(active=True).count(),
        "keys": deleting.own_keys(space).filter(revoked_at=None).count(),
    }
    return render(request, "settings/delete.html", context)
