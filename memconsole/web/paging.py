from __future__ import annotations

from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PER_PAGE = 50


def page_of(request: HttpRequest, rows: QuerySet[Any], per_page: int = PER_PAGE) -> Page[Any]:
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def filters_of(form: forms.Form) -> dict[str, Any]:
    """The filters that are set. One that makes no sense is left out, and the form shows its error."""
    form.is_valid()
    return {name: value for name, value in form.cleaned_data.items() if value}
