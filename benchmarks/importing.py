"""Importing, beside bare batch embedding and Mem0. They take turns, so that all meet the same load."""

from collections.abc import Iterator
from uuid import uuid4

import peer
from common import bare_model, import_texts, space_named
from corpus import Corpus
from figures import Figure, seconds

ROUNDS, BATCH, PEER_BATCH, WARM_UP = 4, 1_000, 250, 20


def measure(corpus: Corpus) -> Iterator[Figure]:
    texts, space = [fact.text for fact in corpus.facts(ROUNDS * BATCH + WARM_UP)], space_named(f"import-{uuid4().hex}")
    bare_model().encode(texts[-WARM_UP:])
    import_texts(space, texts[-WARM_UP:])
    peer.size()
    bare = ours = theirs = 0.0
    for turn in range(ROUNDS):
        batch = texts[turn * BATCH : (turn + 1) * BATCH]
        bare += seconds(bare_model().encode, batch, batch_size=64) / BATCH / ROUNDS
        ours += seconds(import_texts, space, batch) / BATCH / ROUNDS
        theirs += seconds(peer.add, texts[turn * PEER_BATCH : (turn + 1) * PEER_BATCH]) / PEER_BATCH / ROUNDS
    rate = f"{1 / ours:.0f} notes a second"
    share, lead = bare / ours, theirs / ours
    yield Figure("Import, beside bare embedding", f"{rate} against {1 / bare:.0f}: {share:.2f}", "≥ 0.5", share >= 0.5)
    yield Figure("Import, beside Mem0", f"{rate} against {1 / theirs:.0f}: {lead:.1f}×", "≥ 5×", lead >= 5)
