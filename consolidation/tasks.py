"""Celery's entry points. Their arguments are ids, and each is safe to lose or to deliver twice."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import BoundedSemaphore

from celery import shared_task
from django.core.cache import cache
from django.db.models import F, Q, QuerySet
from redis.exceptions import RedisError

from consolidation import leases, runs, submit, triggers
from consolidation.models import UNFINISHED, Run, RunKind, RunStatus, Trigger
from memconsole.core.errors import ModelUnavailable
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.launcher.processes import LONG_JOBS
from memconsole.ml import turns
from memconsole.ml.embedder import EMBEDDER
from memconsole.ml.local_llm import LocalEndpoint
from memconsole.probes import baselines, from_llm, from_queries, questions, suite
from memconsole.probes.models import Probe, Status
from memconsole.store import clock, locks, protection, spaces
from memconsole.store.cache import Models
from memconsole.store.llm import Llm, writes_locally
from memconsole.store.models import Space

logger = logging.getLogger(__name__)

SCHEDULER = Actor(ActorKind.SYSTEM, "scheduler")
# How long a chore may wait for a worker, and how long one that lacks its model pauses.
CHORE_SECONDS = 300
# After a suite has run, its space rests this many times as long, so a busy space cannot take all of a worker.
SUITE_REST = 3
# Starting the local model and having it read its examples takes half a minute, so a space's turn is long.
WORDING_SECONDS = 600
QUERIES_SECONDS = 600  # between two looks at a space's recall log
# An unchanged space is asked this often whether its schedule has come round.
SCHEDULE_SECONDS = 60
# Present while beat and a worker are both alive.
HEARTBEAT = "heartbeat"

_LONG_RUNS, _SUITES, _READINGS = BoundedSemaphore(LONG_JOBS), BoundedSemaphore(LONG_JOBS), BoundedSemaphore(1)


def are_running() -> bool:
    try:
        return bool(cache.get(HEARTBEAT))
    except RedisError:
        return False


@shared_task(name="consolidation.work")
def work(space_id: int) -> None:
    runs.work_through(space_id, lambda: _room_among(_LONG_RUNS))
    run_probes.delay(space_id)


@shared_task(name="consolidation.tick")
def tick() -> None:
    """Finds whatever is waiting, from the database alone."""
    leases.release_expired()
    cache.set(HEARTBEAT, True, CHORE_SECONDS)
    for space in Space.objects.filter(automatic_runs=True, embedder=EMBEDDER.name):
        is_news = cache.add(f"considered:{space.pk}:{space.revision}", True, SCHEDULE_SECONDS)
        if is_news and (trigger := triggers.due(space)):
            submit.consolidation(space, SCHEDULER, trigger=trigger)
    running = Run.objects.filter(status=RunStatus.RUNNING).values("space")
    waiting = Run.objects.filter(status=RunStatus.QUEUED).exclude(space__in=running)
    for space_id in waiting.values_list("space", flat=True).distinct():
        work.delay(space_id)
    for space_id in Space.objects.filter(_needs_testing()).values_list("pk", flat=True):
        run_probes.apply_async((space_id,), expires=CHORE_SECONDS)
    for space_id in _with_unread_writes().values_list("pk", flat=True):
        read_writes.apply_async((space_id,), expires=CHORE_SECONDS)


@shared_task(name="consolidation.read_writes")
def read_writes(space_id: int) -> None:
    """Has the classifier read what is new: for a conflict, which starts a run, and for what is to be protected."""
    with _room_among(_READINGS) as has_room, alone(f"reading:{space_id}") as is_ours, turns.background():
        if has_room and is_ours and (space := _with_unread_writes().filter(pk=space_id).first()):
            models = Models(space)
            try:
                if triggers.is_contradicted(models) and spaces.as_it_is_now(space).automatic_runs:
                    submit.consolidation(space, SCHEDULER, trigger=Trigger.CONTRADICTION)
                protection.catch_up(models)
            except ModelUnavailable as error:
                logger.warning("%s Reading new memories pauses for %d minutes.", error, CHORE_SECONDS // 60)
                cache.set(f"reading:{space_id}", True, CHORE_SECONDS)


def _with_unread_writes() -> QuerySet[Space]:
    return Space.objects.filter(classified_revision__lt=F("revision"), embedder=EMBEDDER.name)


@shared_task(name="consolidation.run_probes")
def run_probes(space_id: int) -> None:
    space = Space.objects.filter(_needs_testing(), pk=space_id).first()
    with _room_among(_SUITES) as has_room:
        if not space or not has_room:
            return
        with alone(f"probes:{space_id}", rest=SUITE_REST) as is_ours, turns.background():
            if is_ours:
                suite.bring_up_to_date(space)


@shared_task(name="consolidation.word_questions")
def word_questions() -> None:
    """Gives memories real questions, from the agents' own queries and by the local model.

    It stands back for a space's runs, whose audits a new probe would void, and leaves the processor to a consolidation.
    """
    with alone("wording") as is_ours, turns.background():
        for space in Space.objects.filter(embedder=EMBEDDER.name).order_by("?") if is_ours else ():
            try:
                _word(space)
            except ModelUnavailable as error:
                logger.warning("%s Writing questions pauses for %d minutes.", error, CHORE_SECONDS // 60)
                cache.set(f"wording:{space.pk}", True, CHORE_SECONDS)


def _word(space: Space) -> None:
    deadline = time.monotonic() + WORDING_SECONDS
    in_the_way = Run.objects.filter(
        Q(space=space) | Q(kind=RunKind.CONSOLIDATION) | Q(repair=True), status__in=UNFINISHED
    )
    has_work = writes_locally(space) or not cache.get(f"queries:{space.pk}")
    if not has_work or cache.get(f"wording:{space.pk}") or in_the_way.exists():
        return
    if cache.add(f"queries:{space.pk}", True, QUERIES_SECONDS):
        from_queries.propose(space)
    llm = Llm(space, LocalEndpoint()) if writes_locally(space) and not Llm.of(space) else None
    if llm and questions.untried(space).exists():
        with closing(llm):
            from_llm.write(llm, Models(space), must_stop=lambda: time.monotonic() > deadline or in_the_way.exists())
        if llm.is_down:
            raise ModelUnavailable(f"The local model is of no use: {llm.outage}.")


def _needs_testing() -> Q:
    untested = Probe.objects.filter(active=True, status=Status.UNTESTED).values("space")
    has_aged = Q(revision__gt=0) & (Q(tested_at=None) | Q(tested_at__lt=clock.now() - baselines.IN_FULL_AFTER))
    return (Q(tested_revision__lt=F("revision")) | Q(pk__in=untested) | has_aged) & Q(embedder=EMBEDDER.name)


@contextmanager
def _room_among(jobs: BoundedSemaphore) -> Iterator[bool]:
    has_room = jobs.acquire(blocking=False)
    try:
        yield has_room
    finally:
        if has_room:
            jobs.release()


@contextmanager
def alone(chore: str, rest: float = 0) -> Iterator[bool]:
    """Lets one worker at a time do a chore. That only saves work, since two would reach the same result."""
    with locks.tried(chore) as is_free:
        is_ours, started = is_free and not cache.get(chore), time.monotonic()
        try:
            yield is_ours
        finally:
            if is_ours and rest:
                cache.set(chore, True, int(rest * (time.monotonic() - started)))
