"""Recall over HTTP at several sizes, beside Mem0 and one bare embedding in the same runtime. No query repeats."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from time import perf_counter

import peer
import server
from common import filled
from corpus import Corpus, Fact
from figures import Figure

from memconsole.ml import onnx_embedder
from memconsole.ml.embedder import EMBEDDER

ROUNDS, ROUND, WARM_UP = 11, 20, 1  # the first round is left out, since it loads each space's index
SMALL = 10


def measure(corpus: Corpus, sizes: list[int]) -> Iterator[Figure]:
    """The first size is the base, and the last the largest."""
    onnx_embedder.fetch(EMBEDDER.name)
    facts, draw = corpus.facts(sizes[-1]), random.Random(0)
    for size in (SMALL, *sizes):
        filled(f"size-{size}", [fact.text for fact in facts[:size]])
    peer.add([fact.text for fact in facts[peer.size() : sizes[0]]])
    asked: dict[object, list[Fact]] = {}
    for size in sizes:  # the server remembers the vectors of queries, so no two spaces get the same one
        taken = {fact for others in asked.values() for fact in others}
        asked[size] = draw.sample([fact for fact in facts[:size] if fact not in taken], ROUNDS * ROUND)
    ways: dict[object, Callable[[str], list[str]]] = {size: partial(_recall, size) for size in sizes}
    ways |= {"bare": _embed, "Mem0": peer.search}

    times, found = defaultdict(list), Counter[object]()
    for turn in range(ROUNDS):
        for name, ask in ways.items():
            for fact in asked.get(name, asked[sizes[0]])[turn * ROUND : (turn + 1) * ROUND]:
                start = perf_counter()
                found[name] += fact.text in ask(fact.question)
                times[name].append(1000 * (perf_counter() - start))
    ms = {name: median(taken[WARM_UP * ROUND :]) for name, taken in times.items()}

    def shown(name: object) -> str:
        hits = found[name] / (ROUNDS * ROUND)
        return f"{ms[name]:.1f} ms, {ms[name] / ms['bare']:.1f} embeddings; {hits:.0%} in the top five"

    yield Figure("One bare embedding, in onnxruntime", f"{ms['bare']:.1f} ms")
    yield Figure(f"Mem0's search in process, {sizes[0]:,} memories", shown("Mem0"))
    targets = {
        sizes[0]: ("≤ Mem0's", ms["Mem0"]),
        10_000: (f"≤ 2× the time at {sizes[0]:,}", 2 * ms[sizes[0]]),
        100_000: (f"≤ 2× the time at {sizes[0]:,}", 2 * ms[sizes[0]]),
    }
    for size in sizes:
        target, most = targets.get(size, ("", ms[size]))
        yield Figure(f"Recall over HTTP, {size:,} memories", shown(size), target, ms[size] <= most)
    kept = sum(fact.text in _recall(SMALL, fact.question) for fact in facts[:SMALL])
    yield Figure(f"Recall in a space of {SMALL}, beside those", f"{kept} of {SMALL} found", "all", kept == SMALL)


def _recall(size: int, query: str) -> list[str]:
    return [row["text"] for row in server.call("POST", f"size-{size}/recall", {"query": query})["results"]]


def _embed(query: str) -> list[str]:
    onnx_embedder.of(EMBEDDER.name).embed([query])
    return []
