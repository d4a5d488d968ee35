"""What an agent gets for a query."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_time
from memconsole.core.text import clean
from memconsole.core.vectors import Vector
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.engine.ask.ranking import Hit, returned
from memconsole.ml import classifier, embedder, reranker
from memconsole.store import asking, embedding, prepared, strength, usage
from memconsole.store.models import Space

SOURCES_SHOWN = 3
UNNAMED = Actor(ActorKind.SYSTEM, "caller")
_SOURCES = f"""
    SELECT wanted, ref, line, author FROM unnest({prepared.IDS}) AS wanted, LATERAL (
        SELECT source_id FROM store_evidence WHERE memory_id = wanted ORDER BY source_id DESC LIMIT {SOURCES_SHOWN}
    ) AS latest JOIN store_source ON store_source.id = source_id
"""


def recall(
    space: Space,
    query: str,
    *,
    k: int = 5,
    budget: int | None = None,
    scope: ScopeKey | None = None,
    as_of: datetime | None = None,
    revision: int | None = None,
    rerank: bool | None = None,
    hop: bool | None = None,
    reinforce: bool = False,
    include_faded: bool = False,
    include_wider: bool = False,
    where: Q | None = None,
    threshold: float = 0,
    actor: Actor = UNNAMED,
) -> list[Hit]:
    """`as_of` asks what was true at a time, and `revision` what the store held at a revision.

    `where` is a condition on the memories, and `threshold` the least score.
    """
    query = clean(query, "query", limits.RECALL_CHARS)
    if as_of and revision is not None:
        raise InvalidInput("Give as_of or revision, not both.")
    embedding.require_current(space)
    were_known = []

    def embed(texts: Sequence[str]) -> list[Vector]:
        found = [embedder.embed_query(text) for text in texts]
        were_known.append(all(is_known for _, is_known in found))
        return [vector for vector, _ in found]

    options = {
        "k": k,
        "budget": budget,
        "scope": scope or ScopeKey(),
        "as_of": as_of and check_time(as_of, "as_of"),
        "fading": None if as_of or revision is not None else strength.fading(space),
        "include_faded": include_faded,
        "include_wider": include_wider,
        "is_filtered": bool(where),
    }
    asker = asking.asker(space, embed, classifier.score, reranker.rerank, rerank=rerank, hop=hop)
    source = asking.Stored(space, revision, where, is_resident=True)
    (hits,) = asker.ask(source, asker.queries([(query, options)]), threshold=threshold)
    if reinforce:
        usage.log_recall(space, query, returned(hits), actor, cache_hit=were_known[0])
    return hits


def described(hits: list[Hit]) -> list[dict[str, Any]]:
    """Returns the hits as JSON objects, in the form that REST and MCP share."""
    sources = defaultdict(list)
    for memory_id, ref, line, author in prepared.run(_SOURCES, [hit.document.id for hit in hits]):
        sources[memory_id].append({"ref": ref, "line": line, "author": author})
    return [
        {
            "id": str(hit.document.id),
            "text": hit.document.text,
            "score": hit.score,
            "parts": {name: round(value, 4) for name, value in hit.parts.items()},
            "strength": hit.strength,
            "type": hit.document.life and hit.document.life.type,
            "scope": hit.document.scope.named(),
            "sources": sources[hit.document.id],
            "last_observed_at": hit.document.last_observed_at,
            "valid_until": hit.document.valid_until,
            "observed_at": hit.document.observed_at,
            "disputed_with": list(map(str, hit.disputed_with)),
            "exceptions": [{"id": str(exception.id), "text": exception.text} for exception in hit.exceptions],
        }
        for hit in hits
    ]
