"""The size of a space over time, from the ledger."""

from datetime import datetime, timedelta

from django.db.models import F

from memconsole.core.text import plural
from memconsole.store import clock
from memconsole.store.models import Changeset, Space

MAX_POINTS = 400
TREND_DAYS = 7
# A change of less than this share counts as level.
LEVEL = 0.02


def size_over_time(space: Space, points: int = MAX_POINTS, since: datetime | None = None) -> list[Changeset]:
    """Evenly spaced revisions, and those that lost the most, which thinning out must not hide."""
    earlier = space.changesets.filter(at__lt=since).order_by("at").last() if since else None
    first = earlier.revision if earlier else 1
    ledger, step = space.changesets.filter(revision__gte=first), max(space.revision - first, 0) // points + 1
    sampled = ledger.filter(revision__in=[first, *range(space.revision, first, -step)])
    losses = ledger.filter(left__gt=0).order_by(F("entered") - F("left"))[: points // 4] if step > 1 else []
    return sorted({*sampled, *losses}, key=lambda point: point.revision)


def trend(space: Space) -> str:
    """The size and where it is heading, in a sentence."""
    holds = f"This space holds {plural(space.size, 'memory', 'memories')}"
    before = space.changesets.filter(at__lte=clock.now() - timedelta(days=TREND_DAYS)).order_by("at").last()
    if not before:
        peak = max(space.changesets.order_by("-size").values_list("size", flat=True)[:1], default=0)
        return f"{holds}, {peak - space.size:,} fewer than at its largest." if peak > space.size else f"{holds}."
    changes = (space.size - before.size, before.size), (space.chars - before.chars, before.chars)
    if any(change < -LEVEL * was for change, was in changes):
        verdict = "is shrinking"
    else:
        verdict = "is growing" if any(change > LEVEL * was for change, was in changes) else "is on a plateau"
    (memories, _), (characters, _) = changes
    unit = "memory" if abs(memories) == 1 else "memories"
    return f"{holds} and {verdict}: {memories:+,} {unit} and {characters:+,} characters in {TREND_DAYS} days."
