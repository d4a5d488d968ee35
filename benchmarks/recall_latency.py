"""Median recall over HTTP, beside one bare embedding of the same query. No query repeats.

usage: python benchmarks/recall_latency.py [MEMORIES]
"""

import random
import sys
import time
from collections.abc import Callable
from itertools import product
from statistics import median

from sentence_transformers import SentenceTransformer
from server import Space

QUERIES, WARM_UP, BATCH, ROUND = 300, 30, 500, 30
PEOPLE = "Ana Bruno Chiara Dmitri Elif Farid Greta Hiro Ines Jonas Kofi Lena Mateo Noor Oskar Priya".split()
DEEDS = "repaired painted ordered photographed sold borrowed cleaned inspected measured returned".split()
THINGS = "bicycle violin greenhouse laptop canoe telescope oven tent piano camera trailer loom".split()
PLACES = "Porto Ghent Leeds Turin Graz Lyon Malmo Cork Brno Split Bergen Tartu".split()
REASONS = ("for a neighbour", "before the winter", "after the storm", "with some help", "on a day off")


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def main(size: int) -> None:
    draw = random.Random(0)
    facts = draw.sample(list(product(PEOPLE, DEEDS, THINGS, PLACES, REASONS)), size)
    texts = [f"{who} {deed} the {thing} in {place} {why}." for who, deed, thing, place, why in facts]
    asked = draw.sample(list(product(DEEDS, THINGS, PLACES)), WARM_UP + QUERIES)
    queries = [f"Who {deed} the {thing} in {place}?" for deed, thing, place in asked]

    space = Space("latency")
    for start in range(0, size, BATCH):  # not durable, so that no probes are being written while the clock runs
        notes = [{"text": text, "durable": False} for text in texts[start : start + BATCH]]
        space.call("POST", "/memories", {"memories": notes})
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")

    bare, served = [], []
    for start in range(0, len(queries), ROUND):  # in turns, so that both meet the same load
        batch = queries[start : start + ROUND]
        bare += [seconds(model.encode, query) for query in batch]
        served += [seconds(space.call, "POST", "/recall", {"query": query}) for query in batch]
    embedding, recall = (1000 * median(times[WARM_UP:]) for times in (bare, served))
    print(f"{size} memories: recall {recall:.1f} ms, embedding {embedding:.1f} ms, {recall / embedding:.2f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_500)
