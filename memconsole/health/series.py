"""The size of a space over time, from the ledger."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F

from memconsole.store import clock
from memconsole.store.models import Space

MAX_POINTS = 400
TREND_DAYS = 7
# A change of less than this share counts as level.
LEVEL = 0.02


@dataclass(frozen=True)
class Point:
    changeset_id: UUID
    revision: int
    at: datetime
    reason: str
    size: int
    chars: int


def size_over_time(space: Space, points: int = MAX_POINTS) -> list[Point]:
    """Evenly spaced revisions, and those that lost the most, which thinning out must not hide."""
    ledger = space.changesets.values_list("id", "revision", "at", "reason", "size", "chars")
    step = -(-space.revision // points) or 1
    sampled = ledger.filter(revision__in=[1, *range(space.revision, 0, -step)])
    losses = ledger.filter(left__gt=0).order_by(F("entered") - F("left"))[: points // 4] if step > 1 else []
    return sorted({Point(*row) for row in (*sampled, *losses)}, key=lambda point: point.revision)


def trend(space: Space) -> str:
    before = space.changesets.filter(at__lte=clock.now() - timedelta(days=TREND_DAYS)).order_by("at").last()
    if not before:
        peak = max(space.changesets.order_by("-size").values_list("size", flat=True)[:1], default=0)
        below = f", down from {peak:,} at its largest" if peak > space.size else ""
        return f"It has {space.size:,} now{below}, and less than {TREND_DAYS} days of history."
    change = space.size - before.size
    if abs(change) <= LEVEL * before.size:
        return f"Level: {change:+,} in {TREND_DAYS} days, to {space.size:,}."
    return f"{'Growing' if change > 0 else 'Shrinking'}: {change:+,} in {TREND_DAYS} days, to {space.size:,}."
