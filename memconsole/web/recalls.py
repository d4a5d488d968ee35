"""Trying a query, to see what an agent would get and to save it as a probe; and the log of real recalls."""

from datetime import UTC, datetime, time
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.db.models import Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render

from memconsole.access.models import MemberRole
from memconsole.access.pages import DayFilter, PageRequest, filters_of, page_of, space_page
from memconsole.core import limits
from memconsole.core.vocabulary import MemoryType
from memconsole.recalling.context import context
from memconsole.recalling.recall import described, recall
from memconsole.store import spaces
from memconsole.store.models import Entry, Scope, Space
from memconsole.store.models.choices import choices

LOGGED_PER_PAGE = 20


class RecallForm(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Query")
    faded = forms.ChoiceField(required=False, choices=[("", "Ordinary recall"), ("1", "Include faded")])
    type = forms.ChoiceField(required=False, choices=[("", "Any type"), *choices(MemoryType)])
    scope = forms.ModelChoiceField(Scope.objects.none(), required=False, empty_label="Any scope")
    as_of = forms.DateField(required=False, widget=forms.DateInput({"type": "date", "title": "As of"}), label="As of")


@space_page()
def try_query(request: PageRequest) -> HttpResponse:
    form, space = RecallForm(request.GET), request.space
    form.fields["scope"].queryset = space.scopes.named()  # type: ignore[attr-defined]
    filters = filters_of(form)
    query = filters.get("q", "")
    asked = {"question": query} | ({"scope": filters["scope"].pk} if "scope" in filters else {})
    shown: dict[str, Any] = {"form": form, "query": query, "asked": urlencode(asked)}
    if query:
        options: dict[str, Any] = {
            "k": space.probe_k,
            "budget": space.probe_budget,
            "include_faded": "faded" in filters,
            "scope": filters["scope"].key if "scope" in filters else None,
            "as_of": datetime.combine(filters["as_of"], time.max, UTC) if "as_of" in filters else None,
            "where": Q(type=filters["type"]) if "type" in filters else None,
        }
        hits = recall(space, query, **options)
        shown |= {"results": described(hits), "prompt": context(space, query, **options)}
    return render(request, "recall.html", shown)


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


@space_page(write=MemberRole.ADMIN)
def settings(request: PageRequest) -> HttpResponse:
    form = WeightsForm(request.POST or None, instance=Space.objects.get(pk=request.space.pk))
    if not form.is_valid():
        return render(request, "settings/recall.html", {"form": form})
    with spaces.locked(request.space) as space:
        Space.objects.filter(pk=space.pk).update(**form.cleaned_data)
        spaces.retest(space)
    messages.success(request, "Saved. The probes run again with these settings.")
    return redirect("recall-settings", space.name)


class LogFilters(DayFilter):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")
    memory = forms.UUIDField(required=False, widget=forms.HiddenInput)
    field_order = ["q"]


@space_page()
def log(request: PageRequest) -> HttpResponse:
    form = LogFilters(request.GET)
    filters = filters_of(form)
    logged = request.space.recall_log.filter(form.on_the_day("at"), query__icontains=filters.get("q", ""))
    logged = logged.filter(memory_ids__contains=[filters["memory"]]) if "memory" in filters else logged
    page = page_of(request, logged.order_by("-at"), LOGGED_PER_PAGE)
    origins = Prefetch("entries", Entry.objects.filter(previous_state="").select_related("changeset"), "origin")
    memories = request.space.memories.prefetch_related(origins).in_bulk(
        {memory_id for row in page for memory_id in row.memory_ids}
    )
    rows = [(row, [memories[memory_id] for memory_id in row.memory_ids]) for row in page]
    return render(request, "recall_log.html", {"form": form, "page": page, "rows": rows})
