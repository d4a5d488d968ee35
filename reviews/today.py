"""What a person is asked today: losses, then decisions, then a small sample of what happened in the last day."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from django.db.models import CharField, Value
from django.db.models.functions import MD5, Cast, Concat

from memconsole.probes.models import CHECKS, Status
from memconsole.store import clock, figures
from memconsole.store.models import Space
from reviews import queues
from reviews.items import Item, Queue

# Of each of the two samples: questions, and spot checks. With a minute for both, they fit beside a day's decisions.
SAMPLED = 3
SAMPLED_SHARE = 0.15  # of a small budget
# Samples come from this long, so a day on which nothing happened has none.
RECENT = timedelta(days=1)
# As many as one page of a queue, since all of them are shown, and a held one goes through the gate while they wait.
MOST_ALIKE = 50
# Like items are looked for among this many of each queue: the default budget, and some full groups.
LOOKED_AT = 200


@dataclass(frozen=True)
class Day:
    losses: list[Item]
    decisions: list[Item]
    samples: list[Item]
    decided: int
    has_more: bool  # decisions that are past the day's budget

    @property
    def items(self) -> list[Item]:
        return [*self.losses, *self.decisions, *self.samples]


def of(space: Space, counts: dict[Queue, int]) -> Day:
    """`counts` is what `queues.counts` gives. A loss is shown whatever is left of the budget."""
    decided = _decided_today(space)
    budget = max(space.daily_reviews - len(decided), 0)
    waiting = {queue: _grouped(queue.for_today(space, LOOKED_AT)) for queue in queues.DECISIONS if counts[queue]}
    decisions = _within(budget, waiting, decided)
    samples = [*_questions(space, decided), *_spot_checks(space, decided, decisions)]
    samples = samples[: max(budget - len(decisions), 0)]
    has_more = sum(map(len, waiting.values())) > len(decisions)
    return Day(_grouped(queues.LOST.for_today(space, None)), decisions, samples, len(decided), has_more)


def _decided_today(space: Space) -> list[str]:
    """The queue of each. Like items count once, and bulk actions and decisions on the probe pages not at all."""
    midnight = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    made = space.decisions.filter(at__gte=midnight, undone_at=None, in_bulk=False).exclude(queue=queues.PROBES.name)
    return list(made.values_list("queue", flat=True))


def _grouped(items: list[Item]) -> list[Item]:
    """The first of each kind, with the others as its `alike`."""
    kinds: dict[object, list[Item]] = defaultdict(list)
    for item in items:
        kinds[item.likeness or item.id].append(item)
    groups = [kind[start : start + MOST_ALIKE] for kind in kinds.values() for start in range(0, len(kind), MOST_ALIKE)]
    return [replace(first, alike=others) for first, *others in groups]


def _within(budget: int, waiting: dict[Queue, list[Item]], decided: list[str]) -> list[Item]:
    """Every queue gets one item a day, so that none is starved. The rest goes by risk. Urgent ones always show."""
    waiting = {queue: sorted(items, key=lambda item: not item.is_urgent) for queue, items in waiting.items()}
    shares = {queue: sum(item.is_urgent for item in items) for queue, items in waiting.items()}
    for queue, items in waiting.items():
        if items and not shares[queue] and queue.name not in decided and sum(shares.values()) < budget:
            shares[queue] = 1
    for queue, items in waiting.items():
        shares[queue] += min(len(items) - shares[queue], max(budget - sum(shares.values()), 0))
    return [item for queue, items in waiting.items() for item in items[: shares[queue]]]


def _wanted(space: Space, decided: list[str], *among: Queue) -> int:
    already = sum(decided.count(queue.name) for queue in among)
    return max(min(SAMPLED, round(SAMPLED_SHARE * space.daily_reviews)) - already, 0)


def recent_questions(space: Space) -> list[UUID]:
    """Probes that ask something, the most important first. A fill-in-the-blank leaves a person nothing to judge."""
    recent = space.probes.filter(active=True, weak=False, approved_by="", created_at__gt=clock.now() - RECENT)
    asking = recent.exclude(CHECKS).exclude(status=Status.FAILING)
    return list(asking.order_by("-memory__priority", "id").values_list("id", flat=True)[:LOOKED_AT])


def _questions(space: Space, decided: list[str]) -> list[Item]:
    among = (queues.PRIORITY, queues.NEW)
    wanted = _wanted(space, decided, *among)
    ids = figures.of(space, recent_questions) if wanted else []
    causes = [(queue, queue.causes(space).filter(pk__in=ids, approved_by="")[:wanted]) for queue in among if ids]
    return [queue.item(cause) for queue, found in causes for cause in found][:wanted]


def _spot_checks(space: Space, decided: list[str], decisions: list[Item]) -> list[Item]:
    shuffled = MD5(Concat(Cast("pk", CharField()), Value(str(clock.now().date()))))  # the same order all day
    wanted, picked = _wanted(space, decided, queues.REPAIRED, queues.AUTOMATIC), dict[UUID, Item]()
    for queue, most in ((queues.REPAIRED, int(queues.REPAIRED.name not in decided)), (queues.AUTOMATIC, wanted)):
        recent = queue.causes(space).filter(run__created_at__gt=clock.now() - RECENT).exclude(pk__in=picked)
        picked |= {cause.pk: queue.item(cause) for cause in recent.order_by(shuffled)[:most]}
    # Nobody is asked about one change twice.
    asked = {memory_id for item in decisions for one in item.all for memory_id in one.memory_ids}
    return [item for item in picked.values() if asked.isdisjoint(item.memory_ids)][:wanted]
