"""Queries that are no search: a memory's id, and a question about all that is known of the asker."""

import re
from collections.abc import Callable, Sequence
from uuid import UUID

import numpy as np

from memconsole.core.thresholds import OVERVIEW_COSINE, OVERVIEW_TERMS
from memconsole.core.vectors import Vector
from memconsole.text.keywords import keywords

_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_ONESELF = re.compile(r"\b(?:me|myself|I|user|your|all my|you (?:know|have|remember))\b", re.I)
_OVERVIEWS = (
    "What do you know about me?",
    "What do you remember about me?",
    "Tell me about myself.",
    "Who am I?",
    "What have I told you so far?",
    "What have you learned about me?",
    "Summarise everything that you have stored about me.",
    "What information do you have on me?",
    "Describe me.",
    "What is known about the user?",
    "What have you got on file about me?",
    "What do you remember so far?",
    "Show everything that you have saved.",
    "List all your memories.",
    "What have you got on me?",
    "Show me all that you have stored.",
    "Give me everything that you know.",
)


def ids_in(text: str) -> tuple[UUID, ...]:
    return tuple(map(UUID, _ID.findall(text)))


def overview(text: str, user: str, embed: Callable[[Sequence[str]], list[Vector]]) -> float:
    """How like "What do you know about me?" the text is, or 0 if it asks something else."""
    if len(keywords(text)) > OVERVIEW_TERMS:
        return 0.0
    text = re.sub(rf"\b{re.escape(user)}\W*$", "me?", text, flags=re.I) if user else text
    if not _ONESELF.search(text):
        return 0.0
    vector, *known = embed([text, *_OVERVIEWS])
    likeness = round(float((np.array(known) @ vector).max()), 6)
    return likeness if likeness >= OVERVIEW_COSINE else 0.0
