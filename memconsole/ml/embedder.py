"""Text to unit vectors."""

import gc
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from memconsole.core.text import digest
from memconsole.core.vectors import Vector
from memconsole.ml import onnx_embedder
from memconsole.ml.hub import choose, load_as
from memconsole.ml.serving import served

# Under torch the embedder is given up after each batch, which lets a recall in during a long import.
BATCH_CHARS = 2_000
REQUEST = 256  # texts


def _load(path: str) -> Any:
    model = load_as("SentenceTransformer", path).eval()
    gc.freeze()  # it stays for good, and a full collection would stall on the model libraries' objects
    return model


EMBEDDER = choose("embedder", "sentence-transformers/all-MiniLM-L6-v2", _load)


@lru_cache(maxsize=4_096)
def _place_for(key: str) -> list[Vector]:
    """Where a recent query's vector is kept. The key is a hash, so the cache holds no text."""
    return []


forget_queries = _place_for.cache_clear


def embed_query(query: str) -> tuple[Vector, bool]:
    """The vector, and whether it was known."""
    place = _place_for(digest(EMBEDDER.name, query))
    if not (was_known := bool(place)):
        place += embed([query])
    return place[0], was_known


def embed(texts: Sequence[str]) -> list[Vector]:
    requests = (list(texts[start : start + REQUEST]) for start in range(0, len(texts), REQUEST))
    return [vector for request in requests for vector in _embed(request)]


@served
def _embed(texts: list[str]) -> Vector:
    if graph := onnx_embedder.of(EMBEDDER.name):
        return graph.embed(texts)
    return np.array(EMBEDDER.in_batches(texts, list(map(len, texts)), BATCH_CHARS, _encode), dtype=np.float32)


def _encode(model: Any, texts: list[str]) -> Any:
    return model.encode(texts, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False)
