"""The vectors that a memory is found by."""

from collections.abc import Callable, Sequence
from datetime import datetime
from uuid import UUID

import numpy as np

from memconsole.core.notes import ScopeKey
from memconsole.core.vectors import Embedding, Vector
from memconsole.engine.ask.ranking import Document
from memconsole.text.keywords import index_terms
from memconsole.text.split import split

# The default embedder reads 256 tokens, which dense notes fill at about this length. Past it, each sentence is
# embedded too.
LONG_CHARS = 700


def document(note_id: UUID, text: str, scope: ScopeKey, at: datetime, embedding: Embedding) -> Document:
    """A note that is in no store."""
    return Document(note_id, text, scope, index_terms(text), embedding.whole, at, at, sentences=embedding.sentences)


def embeddings(texts: Sequence[str], embed: Callable[[Sequence[str]], list[Vector]]) -> dict[str, Embedding]:
    sentences = {text: [claim.text for claim in split(text)] for text in texts if len(text) > LONG_CHARS}
    wanted = list(dict.fromkeys([*texts, *(sentence for found in sentences.values() for sentence in found)]))
    vectors = dict(zip(wanted, embed(wanted), strict=True))
    stacked = {text: np.array([vectors[sentence] for sentence in found]) for text, found in sentences.items()}
    return {text: Embedding(vectors[text], stacked.get(text)) for text in texts}
