"""Mem0 in this process: no LLM, the same embedder, its default local store, and no telemetry."""

import atexit
import os
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from memconsole.ml.embedder import EMBEDDER, embed

_FOLDER = TemporaryDirectory()
USER = "benchmark"


@cache
def _memory() -> Any:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": _FOLDER.name}
    from mem0 import Memory

    store = {"path": f"{_FOLDER.name}/vectors", "embedding_model_dims": len(embed(["size"])[0])}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": str(EMBEDDER.fetch())}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
            "history_db_path": f"{_FOLDER.name}/history.db",
        }
    )
    atexit.register(memory.vector_store.client.close)
    return memory


def add(texts: list[str]) -> None:
    _memory().add([{"role": "user", "content": text} for text in texts], user_id=USER, infer=False)


def size() -> int:
    return len(_memory().get_all(filters={"user_id": USER}, top_k=10**6)["results"])


def search(query: str) -> list[str]:
    return [row["memory"] for row in _memory().search(query, filters={"user_id": USER}, top_k=5)["results"]]
