"""Pairs worth a closer look. Similarity only nominates; it never decides."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

import numpy as np

from memconsole.core.ranking import Document

NOMINEES = 8  # for each new memory

Pair = tuple[UUID, UUID]


def nominate(documents: Iterable[Document], new: set[UUID], cosine: float) -> list[Pair]:
    """Each new memory with its nearest neighbours in its scope, so the work grows with the new and not the store."""
    by_scope, pairs = defaultdict(list), []
    for document in documents:
        by_scope[document.scope].append(document)
    for group in by_scope.values():
        vectors = np.array([document.vector for document in group])
        for row, document in enumerate(group):
            if document.id in new:
                similarity = vectors @ document.vector
                close = np.flatnonzero(similarity >= cosine)
                closest = close[np.argsort(-similarity[close], kind="stable")][: NOMINEES + 1]
                pairs += [(document.id, group[other].id) for other in closest if other != row]
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))
