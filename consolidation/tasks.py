"""Celery's entry points. Their arguments are ids, and each is safe to lose or to deliver twice."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery import shared_task
from django.core.cache import cache
from django.db.models import F, Q
from redis.exceptions import RedisError

from consolidation import leases, runs, submit, triggers
from consolidation.models import UNFINISHED, Run, RunKind, RunStatus
from memconsole.core.errors import ModelUnavailable
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.ml import questions, turns
from memconsole.ml.embedder import EMBEDDER
from memconsole.probes import suite, writing
from memconsole.probes.models import AwaitingQuestion, Probe, Status
from memconsole.store import clock, locks
from memconsole.store.models import Dispute, Space

logger = logging.getLogger(__name__)

SCHEDULER = Actor(ActorKind.SYSTEM, "scheduler")
# How long a chore may wait for a worker, and how long one that lacks its model pauses.
CHORE_SECONDS = 300
# After a suite has run, its space rests this many times as long, so a busy space cannot take all of a worker.
SUITE_REST = 3
FEW_PROBES = 50  # fewer than this are cheaper to ask one by one than by loading the space
WORDING_SECONDS = 30
# An unchanged space is asked this often whether its schedule has come round.
SCHEDULE_SECONDS = 60
# Memories fade with no change to the store, so the probes also run this often.
RETEST_AFTER = timedelta(days=1)
# Present while beat and a worker are both alive.
HEARTBEAT = "heartbeat"


def are_running() -> bool:
    try:
        return bool(cache.get(HEARTBEAT))
    except RedisError:
        return False


@shared_task(name="consolidation.work")
def work(space_id: int) -> None:
    runs.work_through(space_id)
    run_probes.delay(space_id)


@shared_task(name="consolidation.tick")
def tick() -> None:
    """Finds whatever is waiting, from the database alone."""
    leases.release_expired()
    cache.set(HEARTBEAT, True, CHORE_SECONDS)
    met = set(Dispute.objects.filter(Dispute.OPEN, examined=False).values_list("space", flat=True))
    for space in Space.objects.filter(automatic_runs=True, embedder=EMBEDDER.name):
        is_news = space.pk in met or cache.add(f"considered:{space.pk}:{space.revision}", True, SCHEDULE_SECONDS)
        if is_news and (trigger := triggers.due(space)):
            submit.consolidation(space, SCHEDULER, trigger=trigger)
    running = Run.objects.filter(status=RunStatus.RUNNING).values("space")
    waiting = Run.objects.filter(status=RunStatus.QUEUED).exclude(space__in=running)
    for space_id in waiting.values_list("space", flat=True).distinct():
        work.delay(space_id)
    for space_id in Space.objects.filter(_needs_testing()).values_list("pk", flat=True):
        run_probes.apply_async((space_id,), expires=CHORE_SECONDS)


@shared_task(name="consolidation.run_probes")
def run_probes(space_id: int) -> None:
    space = Space.objects.filter(_needs_testing(), pk=space_id).first()
    with alone(f"probes:{space_id}", rest=SUITE_REST) as is_ours, turns.background():
        if space and is_ours:
            untested = list(
                space.probes.filter(active=True, status=Status.UNTESTED).select_related("scope")[:FEW_PROBES]
            )
            if space.tested_revision < space.revision or len(untested) in (0, FEW_PROBES):
                suite.run_all(space)
            else:
                suite.run_some(space, untested)


@shared_task(name="consolidation.word_questions")
def word_questions() -> None:
    """Works through the waiting memories for a while.

    It stands back for a space's runs, whose audits a new probe would void, and leaves the processor to a consolidation.
    """
    deadline = time.monotonic() + WORDING_SECONDS
    with alone("wording") as is_ours, turns.background():
        while is_ours and time.monotonic() < deadline and not cache.get("wording-paused"):
            busy = Run.objects.filter(status__in=UNFINISHED).values("space")
            is_needed_elsewhere = Run.objects.filter(status=RunStatus.RUNNING, kind=RunKind.CONSOLIDATION).exists()
            waiting = writing.awaiting_questions().exclude(memory__space__in=busy).first()
            if waiting and not is_needed_elsewhere:
                _word(waiting)
                continue
            questions.unload()  # also while it stands back, since a large run needs the memory
            return


def _word(waiting: AwaitingQuestion) -> None:
    try:
        writing.write_question(waiting)
    except ModelUnavailable as error:
        logger.warning("%s Wording questions pauses for %d minutes.", error, CHORE_SECONDS // 60)
        cache.set("wording-paused", True, CHORE_SECONDS)


def _needs_testing() -> Q:
    untested = Probe.objects.filter(active=True, status=Status.UNTESTED).values("space")
    has_aged = Q(revision__gt=0) & (Q(tested_at=None) | Q(tested_at__lt=clock.now() - RETEST_AFTER))
    return (Q(tested_revision__lt=F("revision")) | Q(pk__in=untested) | has_aged) & Q(embedder=EMBEDDER.name)


@contextmanager
def alone(chore: str, rest: float = 0) -> Iterator[bool]:
    """Only saves work: two workers at the same chore would reach the same result."""
    with locks.tried(chore) as is_free:
        is_ours, started = is_free and not cache.get(chore), time.monotonic()
        try:
            yield is_ours
        finally:
            if is_ours and rest:
                cache.set(chore, True, int(rest * (time.monotonic() - started)))
