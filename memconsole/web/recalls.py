"""Trying a query, to see what an agent would get and to save it as a probe; and the log of real recalls."""

from datetime import UTC, datetime, time
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import render

from memconsole.access.pages import DayFilter, PageRequest, SearchFilter, choice_filter, filters_of, page_of
from memconsole.core import limits
from memconsole.core.vocabulary import MemoryType
from memconsole.recalling.context import context
from memconsole.recalling.recall import described, recall
from memconsole.store.models import Entry, Scope
from memconsole.store.models.choices import choices

LOGGED_PER_PAGE = 20


class RecallForm(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Query")
    faded = choice_filter("Ordinary recall", [("1", "Include faded")])
    type = choice_filter("Any type", choices(MemoryType))
    scope = forms.ModelChoiceField(Scope.objects.none(), required=False, empty_label="Any scope")
    as_of = forms.DateField(required=False, widget=forms.DateInput({"type": "date", "title": "As of"}), label="As of")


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


class LogFilters(DayFilter, SearchFilter):
    memory = forms.UUIDField(required=False, widget=forms.HiddenInput)


def log(request: PageRequest) -> HttpResponse:
    form = LogFilters(request.GET)
    filters = filters_of(form)
    logged = request.space.recall_log.filter(form.on_the_day("at"), query__icontains=filters.get("q", ""))
    logged = logged.filter(memory_ids__contains=[filters["memory"]]) if "memory" in filters else logged
    page = page_of(request, logged.order_by("-at"), LOGGED_PER_PAGE)
    origins = Prefetch("entries", Entry.objects.filter(previous_state="").select_related("changeset"), "origin")
    returned = {memory_id for row in page for memory_id in row.memory_ids}
    memories = request.space.memories.prefetch_related(origins).in_bulk(returned)
    rows = [(row, [memories[memory_id] for memory_id in row.memory_ids]) for row in page]
    return render(request, "recall_log.html", {"form": form, "page": page, "rows": rows})
