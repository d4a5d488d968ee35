"""Routes for measurements. For admins alone, because the survivors show an agent what no probe would notice."""

from datetime import datetime
from uuid import UUID

from django.http import HttpRequest
from ninja import Router

from consolidation.models import RunStatus
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Body, Json, key_of, one, open_space, page
from memconsole.core import limits
from memconsole.evaluation import measuring, reports
from memconsole.evaluation.models import MeasurementKind

router = Router()


class MeasurementIn(Body):
    kind: MeasurementKind
    sample: int = limits.MUTANTS
    seed: int = 0


class Measurement(replies.Reply):
    """Once it is done, it also has the figures of its kind."""

    id: UUID
    kind: MeasurementKind
    status: RunStatus
    summary: str
    """The finding, the present stage, or why it failed."""
    done: int
    total: int
    """Steps of the present stage."""
    finished_at: datetime | None


@router.post("/{space}/measurements", response=Measurement)
def start_measurement(request: HttpRequest, space: str, body: MeasurementIn) -> Json:
    """Queues it, or returns the same one if it is under way. `sample` is the number of mutants of each kind."""
    found, actor = open_space(request, space, KeyRole.ADMIN), key_of(request).actor
    return reports.report(measuring.start(found, body.kind, actor, sample=body.sample, seed=body.seed))


@router.get("/{space}/measurements", response=replies.Page[Measurement])
def list_measurements(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """The latest result of each kind, and any later attempt."""
    return page(open_space(request, space, KeyRole.ADMIN).measurements.all(), cursor, reports.report)


@router.get("/{space}/measurements/{measurement_id}", response=Measurement)
def get_measurement(request: HttpRequest, space: str, measurement_id: str) -> Json:
    """A measurement, with its `survivors` or `trials`. It is kept until the next of its kind is done."""
    return reports.in_full(one(open_space(request, space, KeyRole.ADMIN).measurements.all(), measurement_id))
