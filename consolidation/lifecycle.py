"""The life cycle that runs and measurements share: queued, claimed by one worker, then done or failed."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from celery import current_app
from django.db import connection, transaction
from kombu.exceptions import OperationalError

from consolidation import leases
from consolidation.models import UNFINISHED, Leased, Run
from memconsole.core.errors import UserError
from memconsole.store import outages

logger = logging.getLogger(__name__)

Job = TypeVar("Job", bound=Leased)


def wake_worker(task: str, argument: object) -> None:
    """Once the transaction has committed. If the message is lost, the next tick finds the job in the database."""

    def send() -> None:
        try:
            current_app.send_task(task, args=[argument], retry=False)
        except OperationalError:
            logger.warning("Redis cannot be reached. The job is saved, and will start when Redis is back.")

    transaction.on_commit(send)


def carry_out(job: Job, work: Callable[[Job], None], fail: Callable[[Job, str, Exception], None]) -> bool:
    """Takes a claimed job to its end. Returns False if it was handed to another worker, or is left for one.

    `fail` gets a message for people, and the error behind it.
    """
    with leases.heartbeat(job):
        try:
            work(job)
        except leases.LeaseLost:
            return False
        except UserError as error:
            fail(job, str(error), error)
        except Exception as error:
            if outages.is_outage(error):
                logger.warning("Job %s lost the database, and will start again.", job.pk)
                return False
            if outages.is_from_a_full_disk(error):
                fail(job, outages.FULL_DISK, error)
            else:
                logger.exception("Job %s failed", job.pk)
                fail(job, f"Unexpected {type(error).__name__}; the worker's log has the trace.", error)
    return True


def mark_failed(job: Leased, error: str, **values: object) -> bool:
    """Returns False if another worker has the job by now."""
    return bool(leases.held(job).update(**leases.failure(error) | values))


def end_early(run: Run, why: str, **values: object) -> bool:
    """Whoever has the run, it lands nothing. Returns False if it has just finished."""
    return bool(Run.objects.filter(pk=run.pk, status__in=UNFINISHED).update(**leases.failure(why), **values))


def see_through(
    job: Job,
    carry_out_here: Callable[[Job], object],
    *,
    patience: float,
    deadline: float | None = None,
    each_poll: Callable[[Job], None] | None = None,
) -> Job:
    """Waits until the job has finished, or for `deadline` seconds, and returns it as it then stands.

    If no worker has taken it after `patience` seconds, it is claimed and carried out in this process.
    """
    started = time.monotonic()
    while True:
        job.refresh_from_db()
        waited = time.monotonic() - started
        if job.is_finished or (deadline is not None and waited >= deadline):
            return job
        if each_poll:
            each_poll(job)
        if waited >= patience:
            leases.release_expired(type(job))
            if claimed := leases.claim(job.space_id, only=job):  # type: ignore[attr-defined]
                _for_at_most(deadline and deadline - waited, partial(carry_out_here, claimed))
                continue
        # Behind a long run, each poll is a claim that PostgreSQL refuses and logs, so they grow rarer.
        time.sleep(min(0.03 + waited / 20, 1))


def _for_at_most(seconds: float | None, work: Callable[[], object]) -> None:
    """After that long, the work goes on without the caller."""

    def apart() -> None:
        with closing(connection):
            work()

    if seconds is None:
        work()
    else:
        thread = threading.Thread(target=copy_context().run, args=[apart], daemon=True)
        thread.start()
        thread.join(seconds)
