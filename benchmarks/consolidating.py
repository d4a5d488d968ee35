"""What a run costs: the memory of the whole stack, the console's speed meanwhile, and model calls."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from statistics import median, quantiles

import pages
import psutil
import server
from common import BENCHMARK, import_texts
from corpus import Corpus, untidied
from figures import Figure, seconds
from gating import untidy_space

from consolidation import runs, submit
from consolidation.models import Run, RunStatus
from memconsole.ml import entailment, judge
from memconsole.probes import suite
from memconsole.store.models import Space

NEW = 25
GIGABYTE = 10**9


def footprint(corpus: Corpus, size: int) -> Iterator[Figure]:
    """Call it with the workers running. The supervisor is this process, which holds Mem0 too, and is left out."""
    space, (_, cookie), facts = untidy_space(corpus, size), pages.signed_in(), corpus.facts(size)
    for read in (judge.score, entailment.read):
        read([("So that this model is loaded too.", "The model is loaded.")])
    run, peak, times = submit.consolidation(space, BENCHMARK), [0, 0], defaultdict(list)
    while not run.is_finished:
        peak = list(map(max, peak, _memory_in_use()))
        query = {"query": facts[len(times["recall"]) * 7 % size].question, "reinforce": False}
        times["recall"].append(seconds(server.call, "POST", f"{space.name}/recall", query))
        for page in ("", "memories/", "review/"):
            times["pages"].append(seconds(server.page, f"/spaces/{space.name}/{page}", cookie))
        time.sleep(1)
        run.refresh_from_db()
    _check(run)
    took, landed = (run.finished_at - run.created_at).total_seconds(), run.proposals.filter(outcome="landed").count()
    yield Figure(f"A first run over {size:,} memories", f"{took:.0f} s, in which {landed} operations landed")
    result = f"{peak[0] / GIGABYTE:.2f} GB; {peak[1] / GIGABYTE:.2f} GB if shared pages count in each process"
    yield Figure("The stack's peak memory meanwhile", result, "< 3.5 GB", peak[0] < 3.5 * GIGABYTE)
    for name, taken in times.items():
        slow = quantiles(taken, n=20)[-1]
        result = f"median {1000 * median(taken):.0f} ms, 95% within {1000 * slow:.0f} ms"
        yield Figure(f"{name.capitalize()} meanwhile", result, "95% within 1 s", slow <= 1)


def _memory_in_use() -> tuple[int, int]:
    """Proportional and resident set sizes."""
    sizes = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_full_info())
    return sum(size.pss for size in sizes), sum(size.rss for size in sizes)


def model_calls(corpus: Corpus, small: int, large: int) -> Iterator[Figure]:
    texts, calls = untidied(corpus.facts(large + 3 * NEW))[large:], {}
    for size in (small, large):
        space = untidy_space(corpus, size)
        _pass_over(space)
        for new in (texts[:NEW], texts[NEW:]):
            import_texts(space, new)
            calls[size, len(new)] = _consolidate(space)
    result = "; ".join(f"{calls[small, new]} and {calls[large, new]} for {new} new" for new in (NEW, 2 * NEW))
    is_level = all(calls[large, new] <= 1.5 * calls[small, new] for new in (NEW, 2 * NEW))
    yield Figure(f"A run's model calls, at {small:,} and {large:,} memories", result, "within 1.5×", is_level)
    again = _consolidate(space)
    yield Figure("Model calls of a run over an unchanged space", str(again), "0", not again)


def _pass_over(space: Space) -> None:
    """Records a run that has seen the space as it is, in place of a first run, which `footprint` times."""
    run = submit.consolidation(space, BENCHMARK)
    Run.objects.filter(id=run.id).update(status=RunStatus.DONE, revision=space.revision)
    Space.objects.filter(id=space.id).update(classified_revision=space.revision)


def _consolidate(space: Space) -> int:
    """After the suite, which a worker runs whenever the space has changed."""
    suite.run_all(space)
    return _check(runs.see_through(submit.consolidation(space, BENCHMARK), patience=0)).model_calls


def _check(run: Run) -> Run:
    if run.error:
        raise SystemExit(run.error)
    return run
