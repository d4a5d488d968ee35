"""A warm gate on a five-note merge, beside the bare model calls that it makes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any
from unittest.mock import patch

from common import BENCHMARK, filled, import_texts
from corpus import Corpus
from figures import Figure, seconds

from consolidation import runs, submit
from memconsole.core.operations import Op, Operation
from memconsole.ml import embedder, judge
from memconsole.probes import suite
from memconsole.store.models import Space

NOTES = (
    "{} boiler gets serviced every October",
    "{} boiler engineer is Halvard Moe, who prefers texts",
    "keep the {} boiler at 1.5 bar",
    "{} boiler manual: `docs/heating.pdf`",
    "never switch the {} boiler off in winter, except for repairs",
)
MERGED = (
    "Halvard Moe, who would rather be texted, is the engineer for the {0} boiler, which is serviced each October and "
    "whose manual is `docs/heating.pdf`. The {0} boiler should stay at 1.5 bar, and in winter it must not be turned "
    "off unless it is being repaired."
)
# Each merge is about another place, so that none is answered from the cache. The first one warms the models.
PLACES = ("library", "school", "clinic", "chapel", "museum", "depot")


def measure(corpus: Corpus, size: int) -> Iterator[Figure]:
    space = filled(f"merging-{os.getpid()}", [fact.text for fact in corpus.facts(size)])
    gated, bare, pairs = zip(*[_merge(space, place) for place in PLACES][1:], strict=True)
    ratio = median(taken / alone for taken, alone in zip(gated, bare, strict=True))
    yield Figure(
        f"A warm gate on a five-note merge, among {size:,} memories",
        f"{median(gated):.1f} s for {median(pairs):.0f} pairs; the model calls take {median(bare):.1f} s: {ratio:.2f}",
        "≤ 1.5",
        ratio <= 1.5,
    )


def _merge(space: Space, place: str) -> tuple[float, float, int]:
    """The gate's seconds, those of the same model calls made again with nothing between them, and how many pairs."""
    texts = [note.format(place) for note in NOTES]
    import_texts(space, texts)
    suite.run_all(space)
    ids = list(space.memories.filter(text__in=texts).values_list("id", flat=True))
    run = submit.changeset(space, [Operation(Op.REWRITE, ids, [MERGED.format(place)])], BENCHMARK)
    with _recorded(judge, "score") as judged, _recorded(embedder, "embed") as embedded:
        gated = seconds(runs.see_through, run, patience=0)
    if run.gate != "passed":
        raise SystemExit(f"The gate said {run.gate!r} of a faithful merge. {run.error}")
    bare = [seconds(judge.score, *call) for call in judged] + [seconds(embedder.embed, *call) for call in embedded]
    return gated, sum(bare), sum(len(pairs) for pairs, _ in judged)


@contextmanager
def _recorded(module: Any, name: str) -> Iterator[list[Any]]:
    calls, real = [], getattr(module, name)
    with patch.object(module, name, lambda *given: calls.append(given) or real(*given)):
        yield calls
