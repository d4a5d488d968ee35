"""Queries that are no search: a memory's id, and a question about all that is known of the asker."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from uuid import UUID

import numpy as np

from memconsole.core.errors import ModelUnavailable
from memconsole.core.thresholds import AN_ACT, OVERVIEW_COSINE
from memconsole.core.vectors import Vector
from memconsole.ml.classifier import Act

Classify = Callable[[Sequence[tuple[str, str]]], list[list[list[float]]]]

_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
# They only nominate a query for the classifier, which most need not wait for.
_OVERVIEWS = (
    "What do you know about me?",
    "Who am I?",
    "List everything that you have stored in your memory.",
    "What have I told you so far?",
    "Show me my profile and your notes on me.",
)


def ids_in(text: str) -> tuple[UUID, ...]:
    return tuple(map(UUID, _ID.findall(text)))


class Overviews:
    def __init__(self, embed: Callable[[Sequence[str]], list[Vector]], classify: Classify) -> None:
        self._embed, self._classify, self._examples = embed, classify, np.array(embed(_OVERVIEWS))

    def odds(self, text: str, vector: Vector, user: str = "") -> float:
        """How surely the text asks for all that is known of the asker, or 0 if it asks something else."""
        if user and (of_me := re.sub(rf"\b{re.escape(user)}\W*$", "me?", text, flags=re.I)) != text:
            text, (vector,) = of_me, self._embed([of_me])
        if (self._examples @ vector).max() >= OVERVIEW_COSINE:
            with suppress(ModelUnavailable):  # a search is then better than no answer
                ((*_, acts, _),) = self._classify([(text, "")])
                return odds if (odds := acts[list(Act).index(Act.OVERVIEW)]) >= AN_ACT else 0.0
        return 0.0
