"""A query as long as a prompt, as the few short ones that stand for it."""

import re

from memconsole.core.thresholds import BACKGROUND
from memconsole.text.scaffolding import without_scaffolding

# The embedder reads about twice this much, but one question in so many words no longer decides the result.
SHORT_CHARS = 500
QUESTIONS, PASSAGES = 4, 6

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def parts_of(query: str) -> dict[str, float]:
    """The parts in which a query is asked, with their weights. The one likeliest to be the request comes first."""
    if len(query) <= SHORT_CHARS:
        return {query: 1.0}
    spoken = without_scaffolding(query, by_tool=False) or query
    if len(spoken) <= SHORT_CHARS:
        return {spoken: 1.0}
    sentences = [piece.strip() for piece in _SENTENCE_END.split(spoken) if piece.strip()]
    questions = [sentence[-SHORT_CHARS:] for sentence in reversed(sentences) if sentence.endswith(("?", "？"))]
    ends = [sentences[-1][-SHORT_CHARS:], sentences[0][:SHORT_CHARS]]
    starts = range(0, len(spoken), max(SHORT_CHARS, len(spoken) // PASSAGES + 1))
    weights = dict.fromkeys(questions[:QUESTIONS], 1.0)
    for end in ends:
        weights.setdefault(end, BACKGROUND if questions else 1.0)
    for start in starts:
        weights.setdefault(spoken[start : start + SHORT_CHARS], BACKGROUND)
    return weights
