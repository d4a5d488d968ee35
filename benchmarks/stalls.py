"""Waiting behind other work, each as a multiple of the same thing done alone."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from statistics import median
from threading import Event

import server
from corpus import Corpus
from figures import Figure, seconds

RUN_SIZE, REPORT_SIZE, WRITERS = 40, 300, 4
ASKED_WAIT = 2  # seconds

_bays = count()


def measure(corpus: Corpus) -> Iterator[Figure]:
    notes = [{"text": fact.text} for fact in corpus.facts(REPORT_SIZE)]

    def filled(size: int) -> server.Space:
        space = server.Space("stalls")
        space.write(notes[:size])
        return space

    editing = filled(RUN_SIZE)
    editing.finish("/runs", {})  # loads the models
    _edit(editing)
    alone = seconds(filled(RUN_SIZE).finish, "/runs", {})
    starved = filled(RUN_SIZE)
    with _meanwhile(lambda: _edit(editing)):
        yield _ratio("A run while a gate is always at work", seconds(starved.finish, "/runs", {}), alone, 6)

    large = filled(REPORT_SIZE)
    _edit(large)
    idle = median(_edit(large) for _ in range(3))
    report = large.call("POST", "/runs", {"dry_run": True})
    waited = seconds(large.call, "GET", f"/runs/{report['id']}?wait={ASKED_WAIT}")
    behind = _edit(large)
    if large.call("GET", f"/runs/{report['id']}")["status"] == "done":
        yield Figure("The dry run", "ended before the edit did", "It lets the edit go first", False)
    yield _ratio("An edit behind its own space's dry run", behind, idle, 10)
    yield _ratio("A wait for that run, against the time asked for", waited, ASKED_WAIT, 1.5)

    statuses = set()
    with _meanwhile(*[lambda: statuses.add(large.status_of_a_write(f"Crate {next(_bays)} is empty."))] * WRITERS):
        write = seconds(editing.write, notes[-1:])
        deleting = seconds(large.delete)
    yield _ratio(f"Deleting a space under a run and {WRITERS} writers, against a write", deleting, write, 50)
    yield Figure("What those writers were answered", str(sorted(statuses)), "No 5xx", max(statuses) < 500)


def _edit(space: server.Space) -> float:
    bay = next(_bays)
    ids = space.write([{"text": f"Bay {bay} holds the ladders."}])
    rewrite = {"op": "rewrite", "ids": ids, "texts": [f"The ladders are kept in bay {bay}."]}
    return seconds(space.finish, "/changesets", {"operations": [rewrite]})


@contextmanager
def _meanwhile(*chores: Callable[[], object]) -> Iterator[None]:
    ended = Event()

    def repeat(chore: Callable[[], object]) -> None:
        while not ended.is_set():
            chore()

    with ThreadPoolExecutor(len(chores)) as threads:
        results = threads.map(repeat, chores)
        try:
            yield
        finally:
            ended.set()
        list(results)


def _ratio(what: str, busy: float, idle: float, most: float) -> Figure:
    return Figure(what, f"{busy:.1f} s against {idle:.2f}: {busy / idle:.1f}×", f"≤ {most}×", busy <= most * idle)
