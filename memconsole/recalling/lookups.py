"""Queries that are no search: a memory's id, and a question about all that is known of the asker."""

import re
from functools import cache
from uuid import UUID

import numpy as np
from django.db.models import Case, Q, QuerySet, When

from memconsole.core import speakers
from memconsole.core.vectors import Vector
from memconsole.core.vocabulary import State
from memconsole.engine.ask.ranking import Hit, Query
from memconsole.ml import embedder
from memconsole.store import search
from memconsole.store.models import Memory, Space
from memconsole.store.writes import heirs_of
from memconsole.text.keywords import keywords

_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_ONESELF = re.compile(r"\b(?:me|myself|I|user)\b", re.I)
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
)
# Other wordings of these scored from 0.75, and "What do you know about my diet?" and its like up to 0.66.
OVERVIEW_COSINE, OVERVIEW_TERMS = 0.72, 4
# Some of the first memories may have faded, or be somebody else's words.
READ_PER_RESULT = 10


def by_id(space: Space, query: Query, where: Q | None) -> list[Hit]:
    """The memories whose ids it has. For one that was replaced, what took its place."""
    ids = [UUID(found) for found in _ID.findall(query.text)[: query.k]]
    if not ids:
        return []
    named = space.memories.filter(pk__in=ids).order_by("id")
    current = []
    for memory in named:
        heirs = [memory] if memory.is_current else heirs_of(memory)[0]
        current += [heir.id for heir in heirs]
    found = _visible(space, query, where).filter(pk__in=current).values_list("id", flat=True)
    return [Hit(document, 1.0, parts={"id": 1.0}) for document in search.documents_by_id(found)]


def overview(space: Space, query: Query, where: Q | None) -> list[Hit]:
    """Answers "What do you know about me?" with the scope's protected, durable and latest memories, or else nothing."""
    likeness = _likeness_to_an_overview(query)
    if likeness < OVERVIEW_COSINE:
        return []
    order = (Case(When(protection="", then=1), default=0), "-priority", "-tier", "-last_observed_at", "-id")
    ids = list(_visible(space, query, where).order_by(*order).values_list("id", flat=True)[: READ_PER_RESULT * query.k])
    documents = sorted(search.documents_by_id(ids), key=lambda document: ids.index(document.id))
    own = [one for one in documents if not query.hides(one) and not speakers.is_borrowed(speakers.of_memory(one.text))]
    return [Hit(document, likeness, parts={"overview": likeness}) for document in own[: query.k]]


def _likeness_to_an_overview(query: Query) -> float:
    text, vector = query.text, query.vector
    if len(keywords(text)) > OVERVIEW_TERMS:
        return 0.0
    by_name = rf"\b{re.escape(query.scope.user)}\W*$"
    if query.scope.user and re.search(by_name, text, re.I):
        text = re.sub(by_name, "me?", text, flags=re.I)
        vector, _ = embedder.QUERIES.embed(text)
    return round(float((_overviews(embedder.EMBEDDER.name) @ vector).max()), 6) if _ONESELF.search(text) else 0.0


@cache
def _overviews(embedder_name: str) -> Vector:
    return np.array(embedder.embed(_OVERVIEWS))


def _visible(space: Space, query: Query, where: Q | None) -> QuerySet[Memory]:
    in_scope = search.in_scope(query.scope, wider=query.include_wider)
    return space.memories.filter(in_scope, where or Q(), state=State.CURRENT)
