"""What an agent gets for a query."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import combinations

from django.db.models import Q

from memconsole.claims.keywords import keywords
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_time
from memconsole.core.ranking import Hit, Query, within_budget
from memconsole.core.text import clean
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.ml import cross_encoders, embedder
from memconsole.store import search, strength, usage
from memconsole.store.models import Dispute, Space

RERANKED = 30
UNNAMED = Actor(ActorKind.SYSTEM, "caller")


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
    include_faded: bool = False,
    actor: Actor = UNNAMED,
) -> list[Hit]:
    """`as_of` asks what was true at a time, and `revision` what the store held at a revision."""
    query = clean(query, "query", limits.QUERY_CHARS)
    if as_of and revision is not None:
        raise InvalidInput("Give as_of or revision, not both.")
    about_the_past = as_of or revision is not None
    vector, cache_hit = embedder.QUERIES.embed(query)
    asked = Query(
        keywords(query),
        vector,
        k=max(k, RERANKED) if rerank else k,
        scope=scope or ScopeKey(),
        as_of=as_of and check_time(as_of, "as_of"),
        fading=None if about_the_past else strength.fading(space),
        include_faded=include_faded,
    )
    hits = search.search(space, asked, revision=revision)
    if rerank:
        scores = cross_encoders.relevance(query, [hit.document.text for hit in hits])
        hits = sorted((replace(h, score=s) for h, s in zip(hits, scores, strict=True)), key=lambda hit: -hit.score)
    hits = within_budget(hits[:k], budget)
    hits = hits if about_the_past else _with_disputes(space, hits)
    if reinforce:
        usage.log_recall(space, query, [hit.document for hit in hits], actor, cache_hit=cache_hit)
    return hits


def _with_disputes(space: Space, hits: list[Hit]) -> list[Hit]:
    """Marks disputed results and puts the newer first. The set stays as it is, so it is still what probes test."""
    ids, rivals = [hit.document.id for hit in hits], defaultdict(list)
    disputes = space.disputes.filter(Dispute.OPEN, Q(older__in=ids) | Q(newer__in=ids))
    for older, newer in disputes.values_list("older", "newer"):
        rivals[older].append(newer)
        rivals[newer].append(older)
    hits = [replace(hit, disputed_with=tuple(rivals[hit.document.id])) for hit in hits]
    for first, second in combinations(range(len(hits)), 2):
        a, b = hits[first].document, hits[second].document
        if b.id in rivals[a.id] and b.last_observed_at > a.last_observed_at:
            hits[first], hits[second] = hits[second], hits[first]
    return hits
