"""Text to unit vectors."""

import gc
import os
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from memconsole.core.ranking import Vector
from memconsole.core.text import digest
from memconsole.ml import kernels
from memconsole.ml.hub import Model

BATCH = 64


def _load(path: str) -> Any:
    from sentence_transformers import SentenceTransformer

    model = kernels.with_onednn(SentenceTransformer(path).eval())
    gc.freeze()  # it stays for good, and a full collection would stall on the model libraries' objects
    return model


EMBEDDER = Model(os.environ.get("MEMCONSOLE_EMBEDDER") or "sentence-transformers/all-MiniLM-L6-v2", _load)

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
        vector = _QUERY_THREAD.submit(_embed_one, query).result() if known is None else known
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
    vectors: list[Vector] = []
    for start in range(0, len(texts), 4 * BATCH):  # lets a recall in between the batches of a long import
        with EMBEDDER.use() as model:
            batch = list(texts[start : start + 4 * BATCH])
            found = model.encode(batch, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False)
        vectors += list(found.astype(np.float32))
    return vectors
