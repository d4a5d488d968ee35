"""Text to unit vectors."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from memconsole.core.ranking import Vector
from memconsole.core.text import digest
from memconsole.ml import kernels
from memconsole.ml.hub import choose
from memconsole.ml.serving import served

# The embedder is given up after each batch, which lets a recall in during a long import.
BATCH = 32
REQUEST = 8 * BATCH


def _load(path: str) -> Any:
    from sentence_transformers import SentenceTransformer

    model = kernels.with_onednn(SentenceTransformer(path).eval())
    gc.freeze()  # it stays for good, and a full collection would stall on the model libraries' objects
    return model


EMBEDDER = choose("embedder", "sentence-transformers/all-MiniLM-L6-v2", _load)

# Each request has a new thread, for which torch would start threads and set up buffers all over again.
_QUERY_THREAD = ThreadPoolExecutor(1)


class QueryCache:
    """The vectors of recent queries. It is keyed by a hash, so it holds no text."""

    def __init__(self, size: int) -> None:
        self._vectors: OrderedDict[str, Vector] = OrderedDict()
        self._size, self._lock = size, threading.Lock()

    def embed(self, query: str) -> tuple[Vector, bool]:
        """The vector, and whether it was known."""
        key = digest(EMBEDDER.name, query)
        known = self._vectors.get(key)
        vector = _embed_query(query) if known is None else known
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
    """So that the first request does not wait for it."""
    with EMBEDDER.use():
        pass


@served
def _embed_query(text: str) -> Vector:
    return _QUERY_THREAD.submit(_embed_one, text).result()


def _embed_one(text: str) -> Vector:
    """As `embed`, without the bookkeeping for batches, which is felt on one short text."""
    with EMBEDDER.use() as model:
        import torch

        kernels.fit_to_queries(model)
        with torch.inference_mode():
            features = {
                name: v.to(model.device) if torch.is_tensor(v) else v for name, v in model.preprocess([text]).items()
            }
            vector = torch.nn.functional.normalize(model(features)["sentence_embedding"])[0]
        return vector.float().cpu().numpy()


def embed(texts: Sequence[str]) -> list[Vector]:
    requests = (list(texts[start : start + REQUEST]) for start in range(0, len(texts), REQUEST))
    return [vector for request in requests for vector in _embed(request)]


@served
def _embed(texts: list[str]) -> Any:
    by_length = np.argsort([len(text) for text in texts], kind="stable")  # a batch is padded to its longest text
    batches = []
    for start in range(0, len(texts), BATCH):
        with EMBEDDER.use() as model:
            batch = [texts[position] for position in by_length[start : start + BATCH]]
            batches.append(model.encode(batch, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False))
    return np.concatenate(batches).astype(np.float32)[np.argsort(by_length)]
