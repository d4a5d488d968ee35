"""A measurement, from the request to its end. Its state is in PostgreSQL, under the same leases as a run's."""

import logging
import time
from collections.abc import Callable

from celery import current_app
from django import db
from django.db import transaction
from kombu.exceptions import OperationalError

from consolidation import leases
from consolidation.models import UNFINISHED, RunStatus
from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput, UserError
from memconsole.core.vocabulary import Actor
from memconsole.evaluation import admission, attribution, mutation, shapes
from memconsole.evaluation.models import Kind, Measurement
from memconsole.store import clock, spaces
from memconsole.store.models import Space

logger = logging.getLogger(__name__)

_MEASURES: dict[str, Callable[[Measurement], None]] = {
    Kind.STRENGTH: mutation.measure,
    Kind.ATTRIBUTION: attribution.measure,
    Kind.ADMISSION: admission.measure,
    Kind.SHAPE: shapes.measure,
}


def start(space: Space, kind: Kind, actor: Actor, *, sample: int = limits.MUTANTS, seed: int = 0) -> Measurement:
    """Returns at once. If the same measurement is already under way, that one is returned."""
    if not 1 <= sample <= limits.MOST_MUTANTS:
        raise InvalidInput(f"sample is from 1 to {limits.MOST_MUTANTS} mutants of each kind.")
    if not 0 <= seed <= limits.SEED:
        raise InvalidInput(f"seed is from 0 to {limits.SEED:,}.")
    with spaces.locked(space) as locked:
        if kind == Kind.ADMISSION:
            admission.llm_for(locked)
        if under_way := locked.measurements.filter(kind=kind, status__in=UNFINISHED).first():
            if (under_way.sample, under_way.seed) != (sample, seed):
                raise Conflict("It is being measured with another sample or seed. Wait for that to end.")
            return under_way
        locked.measurements.filter(kind=kind, status=RunStatus.FAILED).delete()
        measurement = locked.measurements.create(kind=kind, actor=str(actor), sample=sample, seed=seed)
        transaction.on_commit(lambda: _wake_worker(measurement))
    return measurement


def latest(space: Space, kind: Kind) -> tuple[Measurement | None, Measurement | None]:
    """The last result, and any later attempt that is under way or has failed."""
    found = {m.status == RunStatus.DONE: m for m in space.measurements.filter(kind=kind).order_by("id")}
    return found.get(True), found.get(False)


def carry_out(queued: Measurement) -> None:
    """Does nothing if another worker has it. A second attempt starts again, from the cached results of the first."""
    if not (measurement := leases.claim(queued.space_id, only=queued)):
        return
    with leases.heartbeat(measurement):
        try:
            leases.update(measurement, stage="Reading the space", done=0, total=0)
            _MEASURES[measurement.kind](measurement)
        except (leases.LeaseLost, db.OperationalError):  # its lease is gone or will run out, and it starts again
            return
        except UserError as error:
            _fail(measurement, str(error))
        except Exception as error:
            logger.exception("Measurement %s failed", measurement.id)
            _fail(measurement, f"Unexpected {type(error).__name__}; the worker's log has the trace.")


def see_through(measurement: Measurement, *, patience: float, each_poll: Callable[[Measurement], None]) -> None:
    """Waits for its end. If no worker has taken it after `patience` seconds, carries it out here."""
    started = time.monotonic()
    while not measurement.is_finished:
        each_poll(measurement)
        if time.monotonic() - started >= patience:
            leases.release_expired(Measurement)
            carry_out(measurement)
        time.sleep(0.1)
        measurement.refresh_from_db()


def _fail(measurement: Measurement, error: str) -> None:
    leases.held(measurement).update(status=RunStatus.FAILED, stage="", error=error, finished_at=clock.now())


def _wake_worker(measurement: Measurement) -> None:
    try:
        current_app.send_task("evaluation.measure", args=[str(measurement.pk)], retry=False)
    except OperationalError:
        logger.warning("Redis cannot be reached. The measurement is saved, and will start when Redis is back.")
