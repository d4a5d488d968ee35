"""What an agent gets for a query."""

from datetime import datetime

from django.db import transaction
from django.db.models import F

from memconsole.claims.keywords import keywords
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_time
from memconsole.core.ranking import Hit, Query, within_budget
from memconsole.core.text import clean
from memconsole.ml import cross_encoders, embedder
from memconsole.store import clock, search
from memconsole.store.models import Memory, Space

RERANKED = 30


def recall(
    space: Space,
    query: str,
    *,
    k: int = 5,
    budget: int | None = None,
    scope: ScopeKey | None = None,
    as_of: datetime | None = None,
    revision: int | None = None,
    rerank: bool = False,
    reinforce: bool = False,
) -> list[Hit]:
    """`as_of` asks what was true at a time, and `revision` what the store held at a revision."""
    query = clean(query, "query", limits.QUERY_CHARS)
    if as_of and revision is not None:
        raise InvalidInput("Give as_of or revision, not both.")
    asked = Query(
        keywords(query),
        embedder.embed([query])[0],
        k=max(k, RERANKED) if rerank else k,
        scope=scope or ScopeKey(),
        as_of=as_of and check_time(as_of, "as_of"),
    )
    hits = search.search(space, asked, revision=revision)
    if rerank:
        scores = cross_encoders.relevance(query, [hit.document.text for hit in hits])
        hits = sorted(map(Hit, (hit.document for hit in hits), scores), key=lambda hit: -hit.score)
    hits = within_budget(hits[:k], budget)
    if reinforce and hits:
        # A row that a changeset holds is skipped: a recall never waits, and its count is only a count.
        free = Memory.objects.filter(pk__in=[hit.document.id for hit in hits]).select_for_update(
            skip_locked=True, no_key=True
        )
        with transaction.atomic():
            Memory.objects.filter(pk__in=list(free.values_list("pk", flat=True))).update(
                recalls=F("recalls") + 1, last_recalled_at=clock.now()
            )
    return hits
