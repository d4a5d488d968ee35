"""Note shape: the mix in a space, the blind sample that reviewers label, and how far they agree."""

from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import combinations
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import Actor, State
from memconsole.evaluation import progress
from memconsole.evaluation.labeller import Shape, shape_of
from memconsole.evaluation.models import Measurement, Shaped
from memconsole.evaluation.statistics import agreement
from memconsole.store.models import Memory, Space

LABELLED = 5_000
BLIND_SAMPLE = 100
LABELLER = "the labeller"


def measure(measurement: Measurement) -> None:
    space = measurement.space
    # A digest is a hash of the text, so its order is a random one that stays the same.
    current = space.memories.filter(state=State.CURRENT).order_by("digest", "id")
    sample = list(current.values_list("id", "text", "recalls")[:LABELLED])
    if not sample:
        raise Conflict("This space has no memory to label.")
    rows, recalls = [], Counter[str]()
    for batch in progress.batches(measurement, "Labelling notes", sample):
        for memory_id, text, times in batch:
            if shape := shape_of(text):
                rows.append(Shaped(measurement=measurement, memory_id=memory_id, shape=shape))
                recalls[shape] += times
    notes = Counter(row.shape for row in rows)
    result = {
        "notes": {shape: notes[shape] for shape in Shape},
        "recalls": {shape: recalls[shape] for shape in Shape},
        "unread": len(sample) - len(rows),
        "memories": space.size,
        "sampled": space.size > LABELLED,
    }
    progress.finish(measurement, space, result, rows)


def blind_sample(measurement: Measurement) -> QuerySet[Memory]:
    """Every reviewer gets the same notes in the same order, so that their labels overlap."""
    sample = measurement.shaped.order_by("id").values("memory")[:BLIND_SAMPLE]
    return Memory.objects.filter(pk__in=sample).exclude(state=State.ERASED).order_by("digest", "id")


def unlabelled(measurement: Measurement, reviewer: Actor) -> QuerySet[Memory]:
    own = measurement.space.labels.filter(reviewer=str(reviewer))
    return blind_sample(measurement).exclude(pk__in=own.values("memory"))


def label(memory: Memory, shape: Shape, reviewer: Actor) -> None:
    memory.space.labels.update_or_create(memory=memory, reviewer=str(reviewer), defaults={"shape": shape})


def take_back(space: Space, reviewer: Actor) -> None:
    if last := space.labels.filter(reviewer=str(reviewer)).order_by("id").last():
        last.delete()


def comparisons(space: Space) -> list[dict[str, Any]]:
    """Each reviewer with the labeller, and then with each other, on the notes that both have labelled.

    The table has what the first said, what the second said, and how often.
    """
    said: dict[str, dict[UUID, str]] = defaultdict(dict)
    machine: dict[UUID, str] = {}
    labels = space.labels.exclude(memory__state=State.ERASED).order_by("reviewer")
    for reviewer, memory_id, text, shape in labels.values_list("reviewer", "memory", "memory__text", "shape"):
        said[Actor.parse(reviewer).name][memory_id] = shape
        if memory_id not in machine and (own := shape_of(text)):
            machine[memory_id] = own
    sides = [(one, (LABELLER, machine)) for one in said.items()] + list(combinations(said.items(), 2))
    found = []
    for (first, ours), (second, theirs) in sides:
        if pairs := [(shape, theirs[memory_id]) for memory_id, shape in ours.items() if memory_id in theirs]:
            table = {row.value: {column.value: pairs.count((row, column)) for column in Shape} for row in Shape}
            found.append({"first": first, "second": second, "agreement": asdict(agreement(pairs)), "table": table})
    return found
