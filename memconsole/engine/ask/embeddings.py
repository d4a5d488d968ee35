"""The vectors that a memory is found by."""

from collections.abc import Callable, Sequence

import numpy as np

from memconsole.core.vectors import Embedding, Vector
from memconsole.text.split import split

# The default embedder reads 256 tokens, which dense notes fill at about this length. Past it, each sentence is
# embedded too.
LONG_CHARS = 700


def embeddings(texts: Sequence[str], embed: Callable[[Sequence[str]], list[Vector]]) -> dict[str, Embedding]:
    sentences = {text: [claim.text for claim in split(text)] for text in texts if len(text) > LONG_CHARS}
    wanted = list(dict.fromkeys([*texts, *(sentence for found in sentences.values() for sentence in found)]))
    vectors = dict(zip(wanted, embed(wanted), strict=True))
    stacked = {text: np.array([vectors[sentence] for sentence in found]) for text, found in sentences.items()}
    return {text: Embedding(vectors[text], stacked.get(text)) for text in texts}
