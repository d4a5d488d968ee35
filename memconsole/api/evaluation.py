"""Routes for measurements. For admins alone, because the survivors show an agent what no probe would notice."""

from datetime import datetime
from uuid import UUID

from consolidation.models import RunStatus
from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, one, page
from memconsole.core import limits
from memconsole.evaluation import measuring, reports
from memconsole.evaluation.models import MeasurementKind
from memconsole.schemas.inputs import Body

router = SpaceRouter()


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


@router.route("POST", "/measurements", KeyRole.ADMIN, Measurement)
def start_measurement(caller: Caller, body: MeasurementIn) -> Json:
    """Queues it, or returns the same one if it is under way. `sample` is the number of mutants of each kind."""
    return reports.report(measuring.start(caller.space, actor=caller.actor, **dict(body)))


@router.route("GET", "/measurements", KeyRole.ADMIN, replies.Page[Measurement])
def list_measurements(caller: Caller, cursor: str | None = None) -> Json:
    """The latest result of each kind, and any later attempt."""
    return page(caller.space.measurements, cursor, reports.report)


@router.route("GET", "/measurements/{measurement_id}", KeyRole.ADMIN, Measurement)
def get_measurement(caller: Caller, measurement_id: str) -> Json:
    """A measurement, with its `survivors` or `trials`. It is kept until the next of its kind is done."""
    return reports.in_full(one(caller.space.measurements, measurement_id))
