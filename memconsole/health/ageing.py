"""What is fading, what is much used and what is never used."""

from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import TruncDate

from memconsole.access.pages import COUNTED_AHEAD
from memconsole.store import clock, strength
from memconsole.store.models import Memory, Space

MUCH_USED = 10  # recalls
FORECAST_DAYS = 730
LEADERS = COUNTED_AHEAD + 1  # enough for the first page of a list, and its count
# A memory younger than this has not had its chance to be recalled.
UNUSED_AFTER = timedelta(days=7)
DECISION = r"\m(decided|agreed (to|that|on)|chose|settled on|ruled out|decision( is|:|\*))"  # in PostgreSQL's syntax


def fading_next(space: Space) -> QuerySet[Any]:
    return strength.current(space).filter(fades_at__gt=clock.now()).order_by("fades_at", "id")


def faded(space: Space) -> QuerySet[Memory]:
    return strength.current(space).filter(fades_at__lte=clock.now()).order_by("-fades_at", "id")


def most_used(space: Space) -> QuerySet[Memory]:
    return strength.current(space).filter(recalls__gt=0).order_by("-recalls", "id")


def never_used(space: Space) -> QuerySet[Memory]:
    return strength.current(space).filter(recalls=0, written_at__lt=clock.now() - UNUSED_AFTER).order_by("id")


def worth_pinning(space: Space) -> QuerySet[Memory]:
    """Decisions are seldom recalled until they matter, and what is much used would be missed most."""
    worth = Q(text__iregex=DECISION) | Q(recalls__gte=MUCH_USED)
    return strength.current(space).filter(worth, protection="").order_by("-recalls", "-id")


LISTS = {"faded": faded, "fading": fading_next, "used": most_used, "unused": never_used, "suggested": worth_pinning}


def leaders(space: Space) -> dict[str, tuple[list[UUID], int]]:
    """The first few of each list, and its length."""
    return {
        name: (list(found(space).values_list("id", flat=True)[:LEADERS]), found(space).count())
        for name, found in LISTS.items()
    }


def forecast(space: Space) -> list[tuple[date, int]]:
    """How many memories ordinary recall could still return on each day that some fade, if none were used again."""
    today = clock.now().date()
    horizon = today + timedelta(days=FORECAST_DAYS)
    ending = fading_next(space).values_list(TruncDate("fades_at")).annotate(n=Count("*")).order_by()
    points = [(today, space.size - faded(space).count())]
    for day, count in sorted(ending):
        if day <= horizon:
            points.append((day, points[-1][1] - count))
    return [*points, (horizon, points[-1][1])]
