"""Plays the days one by one on a simulated clock: the day's writes and proposals, then the night's run."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from random import Random

from django.db import transaction

from consolidation import leases, runs, submit
from consolidation.models import Run, Trigger
from consolidation.tasks import SCHEDULER
from memconsole.core.errors import Conflict
from memconsole.core.notes import Note
from memconsole.core.operations import Operation
from memconsole.core.vocabulary import Actor, ActorKind, State
from memconsole.demo import routine
from memconsole.demo.incidents import INCIDENTS, PROPOSALS, Proposes
from memconsole.health import alerts
from memconsole.probes import from_queries, suite
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember
from memconsole.store import clock, spaces
from memconsole.store.models import Space
from reviews import thin

DAYS = 60
ASSISTANT = Actor(ActorKind.KEY, "demo assistant")
RECALLED = 3
TESTED_EVERY, TALKED_OF = 15, 3  # days
NIGHT = timedelta(hours=12)


def create(name: str) -> Space:
    if Space.objects.filter(name=name).exists():
        raise Conflict(f"There is already a space named {name}. `memconsole demo --space NAME` builds another.")
    with clock.simulated(clock.now() - timedelta(days=DAYS + 1)):
        return spaces.find_or_create(name, automatic_runs=False)


def replay(space: Space) -> Iterator[int]:
    """Yields each day's number when it is over."""
    known: list[str] = []
    for day in range(1, DAYS + 1):
        morning = space.created_at + timedelta(days=day)
        with clock.simulated(morning):
            if written := routine.lessons(day) + INCIDENTS.get(day, []):
                remember(space, [Note(event.text, **event.options) for event in written], ASSISTANT)
            if day in PROPOSALS:
                _propose(space, PROPOSALS[day])
            known += [event.query for event in written if event.query]
            for query in _queries(known, day):
                recall(space, query, k=RECALLED, reinforce=True, actor=ASSISTANT)
        with clock.simulated(morning + NIGHT):
            _here_and_now(partial(submit.consolidation, space, SCHEDULER, trigger=Trigger.SCHEDULE))
            from_queries.propose(spaces.as_it_is_now(space))
            thin.assess(space)
            if day % TESTED_EVERY == 0:
                suite.run_all(space)
            if day == DAYS:
                alerts.catch_up(space)
                Space.objects.filter(pk=space.pk).update(automatic_runs=True)
        yield day


def _queries(known: list[str], day: int) -> list[str]:
    """Returns a day's queries.

    As in life, the same few come up again and again, and an incident is asked about for some days.
    """
    dice = Random(day)
    usual = dice.choices(known, [1 / rank for rank in range(1, len(known) + 1)], k=dice.randint(2, 6))
    lately = [event for past in range(day - TALKED_OF + 1, day + 1) for event in INCIDENTS.get(past, [])]
    return usual + [event.query for event in lately if event.query]


def _propose(space: Space, event: Proposes) -> None:
    replaced = space.memories.filter(text__in=event.replaced, state=State.CURRENT).order_by("id")
    operation = Operation(event.op, [memory.id for memory in replaced], event.texts)
    _here_and_now(partial(submit.changeset, space, [operation], ASSISTANT, repair=event.repair))


def _here_and_now(submitted: Callable[[], Run]) -> None:
    """Claims the run before a worker can see it, since a worker would carry it out on the real clock."""
    with transaction.atomic():
        run = submitted()
        claimed = leases.claim(run.space_id, only=run)
    if claimed:
        runs.carry_out(claimed)
    runs.see_through(run, patience=0)
