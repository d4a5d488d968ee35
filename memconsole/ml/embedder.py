"""Text to unit vectors."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from memconsole.core.text import digest
from memconsole.core.vectors import Vector
from memconsole.ml import onnx_embedder
from memconsole.ml.hub import choose, load_as
from memconsole.ml.serving import served
from memconsole.ml.turns import batches_by_length

# Under torch the embedder is given up after each batch, which lets a recall in during a long import.
BATCH_CHARS = 2_000
REQUEST = 256  # texts


def _load(path: str) -> Any:
    model = load_as("SentenceTransformer", path).eval()
    gc.freeze()  # it stays for good, and a full collection would stall on the model libraries' objects
    return model


EMBEDDER = choose("embedder", "sentence-transformers/all-MiniLM-L6-v2", _load)


class QueryCache:
    """The vectors of recent queries. It is keyed by a hash, so it holds no text."""

    def __init__(self, size: int) -> None:
        self._vectors: OrderedDict[str, Vector] = OrderedDict()
        self._size, self._lock = size, threading.Lock()

    def embed(self, query: str) -> tuple[Vector, bool]:
        """The vector, and whether it was known."""
        key = digest(EMBEDDER.name, query)
        known = self._vectors.get(key)
        vector = embed([query])[0] if known is None else known
        with self._lock:
            self._vectors[key] = vector
            self._vectors.move_to_end(key)
            if len(self._vectors) > self._size:
                self._vectors.popitem(last=False)
        return vector, known is not None

    def clear(self) -> None:
        with self._lock:
            self._vectors.clear()


QUERIES = QueryCache(4_096)


def load_now() -> None:
    """Loads the embedder in this process, so that the first request does not wait for it."""
    _embed_here(["Loading."])


def embed(texts: Sequence[str]) -> list[Vector]:
    requests = (list(texts[start : start + REQUEST]) for start in range(0, len(texts), REQUEST))
    return [vector for request in requests for vector in _embed(request)]


@served
def _embed(texts: list[str]) -> Any:
    return _embed_here(texts)


def _embed_here(texts: list[str]) -> Vector:
    graph = onnx_embedder.of(EMBEDDER.name)
    return graph.embed(texts) if graph else _embed_with_torch(texts)


def _embed_with_torch(texts: list[str]) -> Vector:
    vectors: dict[int, Vector] = {}
    for batch in batches_by_length([len(text) for text in texts], BATCH_CHARS):
        with EMBEDDER.use() as model:
            given = [texts[position] for position in batch]
            found = model.encode(given, batch_size=len(given), normalize_embeddings=True, show_progress_bar=False)
        vectors.update(zip(batch, found, strict=True))
    return np.array([vectors[position] for position in range(len(texts))], dtype=np.float32)
