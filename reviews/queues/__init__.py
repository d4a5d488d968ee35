"""The queues, and reading items across them."""

from uuid import UUID

from memconsole.core.errors import NotFound
from memconsole.store import figures
from memconsole.store.models import Space
from reviews.items import Item, Queue
from reviews.queues.changes import Automatic, Held, Repaired
from reviews.queues.gaps import Gaps
from reviews.queues.losses import Lost
from reviews.queues.memories import Conflicts, Quarantine, Thin
from reviews.queues.probes import Changed, New, PriorityProbes, Probes

HELD, QUARANTINE, CONFLICTS, PRIORITY = Held(), Quarantine(), Conflicts(), PriorityProbes()
NEW, CHANGED, REPAIRED, THIN, GAPS = New(), Changed(), Repaired(), Thin(), Gaps()
AUTOMATIC = Automatic()  # only sampled, for Today
LOST = Lost()  # only in a mirror, and only for Today
PROBES = Probes()  # any probe, for decisions made on the probe pages

IN_TABS: tuple[Queue, ...] = (NEW, CHANGED, REPAIRED, THIN, PRIORITY, CONFLICTS, GAPS, HELD, QUARANTINE)
DECISIONS: tuple[Queue, ...] = (QUARANTINE, HELD, CONFLICTS, PRIORITY, CHANGED, GAPS, THIN)  # by risk
BY_RISK: tuple[Queue, ...] = (*DECISIONS, REPAIRED, NEW)


def named(name: str) -> Queue:
    for queue in (*IN_TABS, AUTOMATIC, LOST, PROBES):
        if queue.name == name:
            return queue
    raise NotFound(f"There is no queue named {name[:40]!r}.")


def counts(space: Space) -> dict[Queue, int]:
    """Counts each queue's items.

    Only the queues of probes and gaps grow with the store. The others are always counted afresh.
    """
    long = figures.of(space, long_counts)
    return {queue: long[queue.name] if queue.name in long else queue.causes(space).count() for queue in IN_TABS}


def long_counts(space: Space) -> dict[str, int]:
    return {queue.name: queue.causes(space).count() for queue in (NEW, PRIORITY, GAPS)}


def open_items(space: Space, *, after: UUID | None, limit: int) -> list[Item]:
    """Returns the open items in the order of their ids, for paging."""
    later = {"pk__gt": after} if after else {}
    found = (
        queue.item(cause) for queue in IN_TABS for cause in queue.causes(space).filter(**later).order_by("pk")[:limit]
    )
    return sorted(found, key=lambda item: item.id)[:limit]
