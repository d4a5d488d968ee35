"""What the pages of a space share: their guard, their paging and their filters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, wraps
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django_htmx.middleware import HtmxDetails

from memconsole.access import people
from memconsole.access.models import MemberRole
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.vocabulary import Actor, Mode
from memconsole.store import spaces
from memconsole.store.models import Space

PER_PAGE = 50
COUNTED_AHEAD = 1_000

View = Callable[..., HttpResponse]


class PageRequest(HttpRequest):
    user: User
    htmx: HtmxDetails
    space: Space
    actor: Actor
    can_review: bool
    can_admin: bool
    can_change: bool  # memories, which in a mirror nobody can


def space_page(read: MemberRole = MemberRole.VIEWER, write: MemberRole = MemberRole.REVIEWER) -> Callable[[View], View]:
    """Turns the URL's `space` into `request.space`, for a person whose role there is enough."""
    ranks = list(MemberRole)

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, space: str, **rest: Any) -> HttpResponse:
            request.space = spaces.find(space, among=people.spaces_of(request.user))
            role, needed = people.role_in(request.user, request.space), write if request.method == "POST" else read
            request.actor = people.actor(request.user)
            request.can_review, request.can_admin = role != MemberRole.VIEWER, role == MemberRole.ADMIN
            request.can_change = request.can_review and request.space.mode == Mode.MANAGED
            if ranks.index(role) < ranks.index(needed):
                raise Forbidden(
                    f"This needs the role {needed} in {space}, and yours is {role}. An admin can change it."
                )
            return view(request, **rest)

        return guarded

    return decorate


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


class DayFilter(forms.Form):
    """For lists that a chart's point leads to."""

    day = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}), label="Day, in UTC")
    hour = forms.ChoiceField(required=False, choices=[("", "All day"), *((n, f"From {n:02}:00") for n in range(24))])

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
