"""The day's sample: as much as the budget allows, highest risk first."""

from django.db.models import CharField, Value
from django.db.models.functions import MD5, Cast, Concat

from memconsole.store import clock
from memconsole.store.models import Space
from reviews import queues
from reviews.items import Item, Queue

SPOT_CHECKS = 3
SPOT_CHECK_SHARE = 0.15  # of a small budget


def decided_today(space: Space) -> list[str]:
    """The queue of each. Bulk actions and decisions on the probe pages are not part of the day's sample."""
    midnight = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    made = space.decisions.filter(at__gte=midnight, undone_at=None, in_bulk=False).exclude(queue=queues.PROBES.name)
    return list(made.values_list("queue", flat=True))


def items(space: Space, counts: dict[Queue, int], decided: list[str] | None = None) -> list[Item]:
    """`decided` saves a caller who has `decided_today` the query."""
    decided = decided_today(space) if decided is None else decided
    left = max(space.daily_reviews - len(decided), 0)
    wanted = min(SPOT_CHECKS, round(SPOT_CHECK_SHARE * space.daily_reviews)) - decided.count(queues.AUTOMATIC.name)
    shuffled = MD5(Concat(Cast("pk", CharField()), Value(str(clock.now().date()))))  # the same order all day
    spot_checks = list(queues.AUTOMATIC.causes(space).order_by(shuffled)[: max(min(wanted, left), 0)])
    shares = _shares(left - len(spot_checks), counts, decided)
    sample = [queue.item(cause) for queue, share in shares.items() if share for cause in queue.causes(space)[:share]]
    # Nobody is asked about one change twice.
    asked = {memory_id for item in sample if item.queue is queues.CHANGED for memory_id in item.memory_ids}
    return sample + [queues.AUTOMATIC.item(cause) for cause in spot_checks if asked.isdisjoint(cause.memory_ids)]


def _shares(budget: int, counts: dict[Queue, int], decided: list[str]) -> dict[Queue, int]:
    """Every queue gets one item a day, so that none is starved. The rest goes by risk."""
    shares = dict.fromkeys(queues.BY_RISK, 0)
    for by_risk in (False, True):
        for queue in queues.BY_RISK:
            most = counts[queue] - shares[queue] if by_risk else min(counts[queue], int(queue.name not in decided))
            shares[queue] += min(most, budget - sum(shares.values()))
    return shares
