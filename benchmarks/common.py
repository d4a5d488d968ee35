"""What the measurements share: a bare model, and spaces to measure in."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.files.formats.folders import File
from memconsole.loading import load
from memconsole.ml.embedder import EMBEDDER
from memconsole.store import spaces
from memconsole.store.models import Space

BENCHMARK = Actor(ActorKind.SYSTEM, "benchmark")


@cache
def bare_model() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(EMBEDDER.fetch()))


def space_named(name: str) -> Space:
    return spaces.find_or_create(name, automatic_runs=False)


def import_texts(space: Space, texts: Sequence[str]) -> None:
    """As `memconsole import` does a JSON Lines file, so each note gets its source, entities and probes."""
    file = File("notes.jsonl", "".join(f"{json.dumps({'text': text})}\n" for text in texts).encode())
    load.store(space, load.read([file]), BENCHMARK)
    space.refresh_from_db()


def filled(name: str, texts: Sequence[str]) -> Space:
    """A data folder that is used again keeps its spaces."""
    space = space_named(name)
    if not space.revision:
        import_texts(space, texts)
    return space
