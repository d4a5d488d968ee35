"""How a measurement says where it is, and hands in its result."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db import transaction

from consolidation import leases
from consolidation.models import RunStatus
from memconsole.evaluation.models import Measurement
from memconsole.store import clock
from memconsole.store.models import Space

Item = TypeVar("Item")


def steps(measurement: Measurement, stage: str, items: Sequence[Item]) -> Iterator[Item]:
    return (item for (item,) in batches(measurement, stage, items, size=1))


def batches(measurement: Measurement, stage: str, items: Sequence[Item], size: int = 100) -> Iterator[Sequence[Item]]:
    for done in range(0, len(items), size):
        leases.update(measurement, stage=stage, done=done, total=len(items))
        yield items[done : done + size]


@transaction.atomic
def finish(measurement: Measurement, space: Space, result: dict[str, Any], rows: Sequence[Any] = ()) -> None:
    """One that has lost its lease saves nothing. It replaces the earlier ones of its kind."""
    values = {"status": RunStatus.DONE, "stage": "", "finished_at": clock.now()}
    leases.update(measurement, **values, revision=space.revision, result=result)
    space.measurements.filter(kind=measurement.kind).exclude(pk=measurement.pk).delete()
    if rows:
        type(rows[0]).objects.bulk_create(rows)
