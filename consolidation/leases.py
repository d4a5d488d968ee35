"""Who is working on a run. It is all in PostgreSQL, so a lost Redis or a killed worker loses nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Case, F, QuerySet, When
from django.db.models.functions import Now

from consolidation.models import Leased, Run, RunKind, RunStatus, Snapshot
from memconsole.store import clock, locks

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 5
# Only a worker that hangs is waited for that long. One that dies loses its lock, which it takes within this of a claim.
LOCK_TAKEN_WITHIN = timedelta(seconds=3)
# A run that takes its worker down with it this often is not tried again.
MAX_ATTEMPTS = 3


class LeaseLost(Exception):
    """The run was handed to another worker."""


def in_turn(space_id: int) -> QuerySet[Run]:
    """The queued runs by age, but the consolidations last, since nobody is waiting for those."""
    queued = Run.objects.filter(space=space_id, status=RunStatus.QUEUED)
    return queued.order_by(Case(When(kind=RunKind.CONSOLIDATION, then=1), default=0), "id")


def claim(space_id: int, only: Leased | None = None) -> Any:
    """The space's next run, unless one is running. Of any workers that race for it, one wins."""
    rows: Any = (type(only) if only else Run)._default_manager
    queued = rows.filter(pk=only.pk, status=RunStatus.QUEUED) if only else in_turn(space_id)
    with suppress(IntegrityError), transaction.atomic():
        if run := queued.select_for_update(no_key=True).first():
            queued.filter(pk=run.pk).update(
                status=RunStatus.RUNNING, attempts=F("attempts") + 1, lease_until=Now() + LEASE
            )
            return rows.select_related("space").get(pk=run.pk)
    return None


def held(run: Leased) -> QuerySet[Any]:
    """The run's row, as long as this attempt still has it."""
    return type(run)._default_manager.filter(pk=run.pk, status=RunStatus.RUNNING, attempts=run.attempts)


def update(run: Leased, **values: object) -> None:
    if not held(run).update(**values):
        raise LeaseLost


def failure(error: str) -> dict[str, object]:
    """The values of a job that has just failed."""
    return {"status": RunStatus.FAILED, "stage": "", "error": error, "finished_at": clock.now()}


@contextmanager
def heartbeat(run: Leased) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):  # the next beat may get through
                held(run).update(lease_until=Now() + LEASE)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        with locks.shared(f"lease:{run.pk}"):
            yield
    finally:
        finished.set()


def release_expired(work: type[Leased] = Run) -> None:
    running = work._default_manager.filter(status=RunStatus.RUNNING)
    expired = running.filter(lease_until__lt=Now()) | _without_a_worker(running)
    given_up = failure(f"Its worker stopped {MAX_ATTEMPTS} times while running it. Nothing was changed.")
    expired.filter(attempts__gte=MAX_ATTEMPTS).update(**given_up)
    Snapshot.objects.filter(run__status=RunStatus.FAILED).delete()
    expired.update(status=RunStatus.QUEUED, stage="Its worker stopped; waiting to start again")


def _without_a_worker(running: QuerySet[Any]) -> QuerySet[Any]:
    settled = running.filter(lease_until__lt=Now() + LEASE - LOCK_TAKEN_WITHIN).values_list("pk", "lease_until")
    dead = {pk: lease for pk, lease in settled if not locks.is_held(f"lease:{pk}")}
    return running.filter(pk__in=dead, lease_until__in=dead.values())  # unless it has been claimed anew meanwhile
