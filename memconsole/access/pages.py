"""What the pages of a space share: their guard, their paging and their filters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django_htmx.middleware import HtmxDetails

from memconsole.access import people
from memconsole.access.models import MemberRole
from memconsole.core import limits
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.vocabulary import Actor, Mode
from memconsole.store import spaces
from memconsole.store.models import Space

PER_PAGE = 50
COUNTED_AHEAD = 1_000

View = Callable[..., HttpResponseBase]
_VIEWER, _REVIEWER = MemberRole.VIEWER, MemberRole.REVIEWER


class PageRequest(HttpRequest):
    user: User
    htmx: HtmxDetails
    space: Space
    actor: Actor
    can_review: bool
    can_admin: bool
    can_change: bool  # memories, which in a mirror nobody can


def page(
    route: str, view: View, name: str, read: MemberRole = _VIEWER, write: MemberRole = _REVIEWER, **given: Any
) -> URLPattern:
    """Turns the URL's `space` into `request.space`, for a person whose role there is enough. A POST needs both."""
    rank = list(MemberRole).index

    def guarded(request: PageRequest, space: str, **rest: Any) -> HttpResponseBase:
        user, needed = request.user, max(read, write, key=rank) if request.method == "POST" else read
        request.space, request.actor = spaces.find(space, among=people.spaces_of(user)), people.actor(user)
        role = MemberRole.ADMIN if user.is_superuser else MemberRole(request.space.memberships.get(user=user).role)
        request.can_review, request.can_admin = role != _VIEWER, role == MemberRole.ADMIN
        request.can_change = request.can_review and request.space.mode == Mode.MANAGED
        if rank(role) < rank(needed):
            raise Forbidden(f"This needs the role {needed} in {space}, and yours is {role}. An admin can change it.")
        return view(request, **rest)

    return path(route, guarded, given, name=name)


def action(route: str, view: View, name: str, write: MemberRole = _REVIEWER) -> URLPattern:
    """A page that takes only a POST."""
    return page(route, require_POST(view), name, write=write)


def done(request: PageRequest, message: str, name: str, *arguments: object) -> HttpResponse:
    """Says what was done, on a page of the space."""
    messages.success(request, message)
    return redirect(name, request.space.name, *arguments)


class Pages(Paginator):
    """Counts only a little past the page that is wanted, so that a long list opens as quickly as a short one."""

    def __init__(self, rows: QuerySet[Any] | list[Any], per_page: int, wanted: int) -> None:
        super().__init__(rows, per_page)
        self._rows, self._limit = rows, (wanted - 1) * per_page + COUNTED_AHEAD

    @cached_property
    def count(self) -> int:
        rows = self._rows
        return len(rows) if isinstance(rows, list) else rows.order_by().values("pk")[: self._limit + 1].count()

    @property
    def total(self) -> str:
        is_cut = self.count > self._limit and not isinstance(self._rows, list)
        return f"over {self._limit:,}" if is_cut else f"{self.count:,}"


def page_of(request: HttpRequest, rows: QuerySet[Any] | list[Any], per_page: int = PER_PAGE) -> Page[Any]:
    number = request.GET.get("page", "")
    wanted = max(int(number), 1) if number.isdecimal() and len(number) < 10 else 1
    return Pages(rows, per_page, wanted).get_page(wanted)


def picked(rows: QuerySet[Any], ids: list[str]) -> QuerySet[Any]:
    """The rows with the ids that a request sent. None of them, if one is not among the rows."""
    try:
        return forms.ModelMultipleChoiceField(rows).clean(ids)
    except forms.ValidationError:
        return rows.none()


def choice_filter(unset: str, choices: Iterable[tuple[Any, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(required=False, choices=[("", unset), *choices])


class SearchFilter(forms.Form):
    q = forms.CharField(required=False, max_length=limits.QUERY_CHARS, label="Search")


class DayFilter(forms.Form):
    """For lists that a chart's point leads to."""

    day = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}), label="Day, in UTC")
    hour = choice_filter("All day", ((n, f"From {n:02}:00") for n in range(24)))

    def on_the_day(self, field: str) -> Q:
        """Returns the condition that the field lies on the chosen day, and in the chosen hour if there is one."""
        filters = filters_of(self)
        if "day" not in filters:
            return Q()
        hour = {f"{field}__hour": int(filters["hour"])} if "hour" in filters else {}
        return Q(**{f"{field}__date": filters["day"]}, **hour)


@contextmanager
def refusals_on(form: forms.Form, field: str) -> Iterator[None]:
    """Shows a refusal beside the field, so that what was typed is kept."""
    try:
        yield
    except (Conflict, InvalidInput) as error:
        form.add_error(field, str(error))


def filters_of(form: forms.Form) -> dict[str, Any]:
    """The filters that are set. One that makes no sense is left out, and the form shows its error."""
    form.is_valid()
    return {name: value for name, value in form.cleaned_data.items() if value}
