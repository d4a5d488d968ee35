"""Gating one operation, beside a cold run of the suite that it is gated against.

Each is timed in a new process with the models loaded, so that the gate gains only from what is in the database.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import django
from common import BENCHMARK, filled
from corpus import Corpus, untidied
from figures import Figure, seconds

from consolidation import runs, submit
from memconsole.core.operations import Op, Operation
from memconsole.ml import embedder, judge
from memconsole.probes import suite
from memconsole.probes.models import Status
from memconsole.store import cache
from memconsole.store.models import Space

OPERATIONS = 3


def untidy_space(corpus: Corpus, size: int) -> Space:
    return filled(f"untidy-{size}", untidied(corpus.facts(size)))


def measure(corpus: Corpus, size: int) -> Iterator[Figure]:
    space = untidy_space(corpus, size)
    cache.drop(space, keeping=[])
    space.probes.update(status=Status.UNTESTED, result={})
    cold = _in_a_new_process(_test, space)
    gated = max(_in_a_new_process(_gate, space) for _ in range(OPERATIONS))
    yield Figure(
        f"Gating one rewrite against {suite.tally(space).total:,} probes",
        f"{gated:.1f} s (the slowest of {OPERATIONS}), against {cold:.0f} s for a cold run: {gated / cold:.2f}",
        "≤ 0.1",
        gated <= cold / 10,
    )


def _in_a_new_process(work: Callable[[Space], float], space: Space) -> float:
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as process:
        process.submit(_load_models).result()
        return process.submit(work, space).result()


def _load_models() -> None:
    embedder.embed(["One."])
    judge.score([("One.", "Two.")])


def _test(space: Space) -> float:
    return seconds(suite.run_all, space)


def _gate(space: Space) -> float:
    """Joins two memories, word for word. It goes through all three checks and is published."""
    sound = space.memories.filter(state="current", probes__status=Status.PASSING, probes__weak=False, origins=None)
    first, second = sound.distinct().order_by("id")[:2]
    operation = Operation(Op.REWRITE, [first.id, second.id], [f"{first.text}\n\n{second.text}"])
    run = submit.changeset(space, [operation], BENCHMARK)
    taken = seconds(runs.see_through, run, patience=0)
    if run.gate != "passed":
        raise SystemExit(f"The gate said {run.gate!r} of a faithful rewrite. {run.error}")
    return taken
