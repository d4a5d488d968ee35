"""The open review items. Each is read from its cause, so there is one per cause, and it closes when the cause goes."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db.models import Case, Q, QuerySet, Value, When

from consolidation.models import Outcome, Proposal
from memconsole.core.vocabulary import Priority
from memconsole.probes.models import Probe, Status
from memconsole.store.models import Space


class Queue(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    PRIORITY = "priority"
    HELD = "held"


@dataclass(frozen=True)
class Item:
    id: UUID
    queue: str
    memory_ids: list[UUID]


def held(space: Space) -> QuerySet[Proposal]:
    return Proposal.objects.filter(run__space=space, outcome=Outcome.HELD)


def open_items(space: Space, *, after: UUID | None, limit: int) -> list[Item]:
    matters = Q(memory__protection__gt="") | Q(memory__priority=Priority.HIGH)
    queue = Case(
        When(approved_by="", changed_from__isnull=False, then=Value(Queue.CHANGED)),
        When(matters, then=Value(Queue.PRIORITY)),
        default=Value(Queue.NEW),
    )
    later = Q(pk__gt=after) if after else Q()
    probes = Probe.objects.filter(Q(approved_by="") | (matters & Q(status=Status.FAILING)), later)
    probes = probes.filter(space=space, active=True, as_of=None).annotate(queue=queue).order_by("pk")
    items = [
        Item(pk, name, [memory] if memory else [])
        for pk, name, memory in probes.values_list("pk", "queue", "memory")[:limit]
    ]
    items += [Item(p.id, Queue.HELD, p.memory_ids) for p in held(space).filter(later).order_by("pk")[:limit]]
    return sorted(items, key=lambda item: item.id)[:limit]
