"""Text to unit vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from memconsole.core.ranking import Vector
from memconsole.ml.hub import Model

BATCH = 64


def _load(path: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(path)


EMBEDDER = Model("sentence-transformers/all-MiniLM-L6-v2", _load)


def embed(texts: Sequence[str]) -> list[Vector]:
    vectors: list[Vector] = []
    for start in range(0, len(texts), 4 * BATCH):  # lets a recall in between the batches of a long import
        with EMBEDDER.use() as model:
            batch = list(texts[start : start + 4 * BATCH])
            found = model.encode(batch, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False)
        vectors += list(found.astype(np.float32))
    return vectors
