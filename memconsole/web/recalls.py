"""Trying a query, to see what an agent would get and to save it as a probe; and the log of real recalls."""

from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from memconsole.access.pages import DayFilter, PageRequest, filters_of, page_of, space_page
from memconsole.actions.recall import recall
from memconsole.core import limits

LOGGED_PER_PAGE = 20


class Query(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Query")
    faded = forms.ChoiceField(required=False, choices=[("", "Ordinary recall"), ("1", "Include faded")])


@space_page()
def try_query(request: PageRequest) -> HttpResponse:
    form, space = Query(request.GET), request.space
    query, faded = filters_of(form).get("q", ""), "faded" in filters_of(form)
    hits = recall(space, query, k=space.probe_k, budget=space.probe_budget, include_faded=faded) if query else []
    return render(
        request, "recall.html", {"form": form, "query": query, "hits": hits, "asked": urlencode({"question": query})}
    )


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
    memories = request.space.memories.in_bulk({memory_id for row in page for memory_id in row.memory_ids})
    rows = [(row, [memories[memory_id] for memory_id in row.memory_ids]) for row in page]
    return render(request, "recall_log.html", {"form": form, "page": page, "rows": rows})
