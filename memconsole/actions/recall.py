"""What an agent gets for a query."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import combinations
from typing import Any
from uuid import UUID

from django.db.models import Q

from memconsole.claims.contradiction import contradiction
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_time
from memconsole.core.ranking import Hit, newer_first, within_budget
from memconsole.core.text import clean
from memconsole.core.vocabulary import Actor, ActorKind, Mode, State
from memconsole.ml import cross_encoders, embedder
from memconsole.store import queries, search, strength, usage
from memconsole.store.entities import Aliases
from memconsole.store.models import Dispute, ExceptionLink, Space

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
    where: Q | None = None,
    actor: Actor = UNNAMED,
) -> list[Hit]:
    """`as_of` asks what was true at a time, and `revision` what the store held at a revision.

    `where` is a condition on the memories.
    """
    query = clean(query, "query", limits.QUERY_CHARS)
    if as_of and revision is not None:
        raise InvalidInput("Give as_of or revision, not both.")
    about_the_past = as_of or revision is not None
    vector, cache_hit = embedder.QUERIES.embed(query)
    asked = queries.ask(
        query,
        vector,
        Aliases(space),
        k=max(k, RERANKED) if rerank else k,
        scope=scope or ScopeKey(),
        as_of=as_of and check_time(as_of, "as_of"),
        fading=None if about_the_past else strength.fading(space),
        include_faded=include_faded,
    )
    hits = search.search(space, asked, revision=revision, where=where)
    if rerank:
        scores = cross_encoders.relevance(query, [hit.document.text for hit in hits])
        hits = sorted((replace(h, score=s) for h, s in zip(hits, scores, strict=True)), key=lambda hit: -hit.score)
        hits = newer_first(hits, replace(asked, k=k))
    hits = hits[:k]
    if not about_the_past and hits:
        if reinforce and space.mode == Mode.MANAGED:
            _report_contradictions(space, hits)
        hits = _with_exceptions(_with_disputes(space, hits))
    hits = within_budget(hits, budget)
    if reinforce:
        returned = [document for hit in hits for document in (hit.document, *hit.exceptions)]
        usage.log_recall(space, query, list({d.id: d for d in returned}.values()), actor, cache_hit=cache_hit)
    return hits


def described(hits: list[Hit]) -> list[dict[str, Any]]:
    """As every way in returns them."""
    return [
        {
            "id": str(hit.document.id),
            "text": hit.document.text,
            "score": hit.score,
            "strength": hit.strength,
            "observed_at": hit.document.observed_at,
            "disputed_with": list(map(str, hit.disputed_with)),
            "exceptions": [{"id": str(exception.id), "text": exception.text} for exception in hit.exceptions],
        }
        for hit in hits
    ]


def _report_contradictions(space: Space, hits: list[Hit]) -> None:
    """Marks the pair as disputed, which starts a run. The run settles it, confirms it or clears it."""
    pairs = ((older, hit.document) for hit in hits for older in hit.outdates)
    met = {(older.id, newer.id): how for older, newer in pairs if (how := contradiction(older.text, newer.text))}
    if not met:
        return
    ids = [memory_id for pair in met for memory_id in pair]
    known = [set(pair) for pair in space.disputes.filter(older__in=ids).values_list("older", "newer")]
    known += map(set, space.vetoes.filter(memory_ids__overlap=ids).values_list("memory_ids", flat=True))
    Dispute.objects.bulk_create(
        (
            Dispute(space=space, older_id=older, newer_id=newer, how=how, examined=False)
            for (older, newer), how in met.items()
            if not any({older, newer} <= group for group in known)
        ),
        ignore_conflicts=True,
    )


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


def _with_exceptions(hits: list[Hit]) -> list[Hit]:
    """A rule's exceptions come with it, whatever their own rank."""
    links = ExceptionLink.objects.filter(rule__in=[hit.document.id for hit in hits], exception__state=State.CURRENT)
    of_rule: dict[UUID, list[UUID]] = defaultdict(list)
    for rule, exception in links.order_by("-exception").values_list("rule", "exception"):
        of_rule[rule].append(exception)
    if not of_rule:
        return hits
    found = {d.id: d for d in search.documents_by_id([i for ids in of_rule.values() for i in ids])}
    return [
        replace(hit, exceptions=tuple(found[i] for i in of_rule[hit.document.id][: limits.EXCEPTIONS_PER_RESULT]))
        for hit in hits
    ]
