import numpy as np

from memconsole.core.notes import ScopeKey
from memconsole.engine.ask import index
from memconsole.engine.ask.ranking import Document
from memconsole.store import clock


def test_a_large_index_gives_each_row_its_own_similarity(monkeypatch):
    monkeypatch.setattr(index, "_SHARED_OUT_FROM", 2)
    vectors, now = np.random.default_rng(0).normal(size=(7, 4)).astype(np.float32), clock.now()
    held = index.Index()
    held.update([Document(clock.new_id(), "", ScopeKey(), frozenset(), vector, now, now) for vector in vectors])
    assert np.allclose(held.similarities([vectors[0]]), [vectors @ vectors[0]], atol=1e-6)
