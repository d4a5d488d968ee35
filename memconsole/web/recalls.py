"""Trying a query, to see what an agent would get and to save it as a probe."""

from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from memconsole.access.pages import PageRequest, filters_of, space_page
from memconsole.actions.recall import recall
from memconsole.core import limits


class Query(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Query")


@space_page()
def try_query(request: PageRequest) -> HttpResponse:
    form, space = Query(request.GET), request.space
    query = filters_of(form).get("q", "")
    hits = recall(space, query, k=space.probe_k, budget=space.probe_budget) if query else []
    return render(
        request, "recall.html", {"form": form, "query": query, "hits": hits, "asked": urlencode({"question": query})}
    )
