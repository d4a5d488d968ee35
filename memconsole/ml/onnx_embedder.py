"""The default embedder as an ONNX graph. It gives torch's vectors sooner, and to many threads at once."""

import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from memconsole.core.vectors import Vector
from memconsole.ml.downloads import cached

logger = logging.getLogger(__name__)

ORIGINAL, EXPORT = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
MOST_TOKENS = 256  # as the original's settings have it
BATCH_TOKENS = 512  # larger batches were no quicker


class Graph:
    def __init__(self, tokenizer: Path, graph: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        # A lone batch, such as a query, waits on reading the weights, and two threads do that in 0.6 of the time.
        # Many batches are quicker with a core each.
        self._alone, self._one_of_many = _session(graph, threads=2), _session(graph, threads=1)

    def embed(self, texts: Sequence[str]) -> Vector:
        """A row for each text."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        batches = _of_equal_length(tokens)
        given = [np.array([tokens[position] for position in batch], dtype=np.int64) for batch in batches]
        if len(batches) == 1:
            return _run(self._alone, given[0])
        with ThreadPoolExecutor(os.cpu_count()) as cores:
            vectors = np.concatenate(list(cores.map(partial(_run, self._one_of_many), given)))
        return vectors[np.argsort(np.concatenate(batches))]


def _session(graph: Path, *, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # an idle thread leaves its core free
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(session: Any, ids: Any) -> Vector:
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    means = session.run(None, inputs)[0].mean(axis=1)
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), dtype=np.float32)


def _of_equal_length(tokens: list[list[int]]) -> list[list[int]]:
    """The texts' positions, in batches that need no padding."""
    batches = []
    for length in dict.fromkeys(map(len, tokens)):
        positions, size = [at for at, ids in enumerate(tokens) if len(ids) == length], BATCH_TOKENS // length
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches


_graph: Graph | None = None
_loading = threading.Lock()


def of(embedder: str) -> Graph | None:
    """The loaded graph. It is None for any other embedder, and until it has been downloaded."""
    global _graph
    if embedder != ORIGINAL:
        return None
    with _loading:
        if not _graph and (files := _on_disk()):
            _graph = Graph(*files)
    return _graph


def fetch(embedder: str) -> None:
    """torch stands in for the graph, so a download that fails is only logged."""
    if embedder != ORIGINAL or _on_disk():
        return
    from huggingface_hub import hf_hub_download

    try:
        for file in FILES:
            hf_hub_download(EXPORT, file)
    except Exception as error:
        logger.warning("Cannot download %s (%s). Embedding is slower without it.", EXPORT, type(error).__name__)


def _on_disk() -> list[Path]:
    found = [path for file in FILES if (path := cached(EXPORT, file))]
    return found if len(found) == len(FILES) else []
