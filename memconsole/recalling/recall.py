"""What an agent gets for a query."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any
from uuid import UUID

from django.db.models import Q

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import ScopeKey, check_time
from memconsole.core.text import clean
from memconsole.core.vocabulary import Actor, ActorKind, Mode
from memconsole.engine.ask.prompts import parts_of
from memconsole.engine.ask.ranking import Document, Hit, within_budget
from memconsole.engine.relate.contradiction import is_suspect
from memconsole.ml import embedder, reranker
from memconsole.recalling import lookups
from memconsole.store import embedding, prepared, resident, search, strength, usage
from memconsole.store.models import Dispute, Space
from memconsole.store.queries import Asker
from memconsole.text.split import facts

SOURCES_SHOWN = 3
SUSPECTED = "they seem to give different values for the same thing"
UNNAMED = Actor(ActorKind.SYSTEM, "caller")
_KIND = "CASE WHEN examined THEN 'dispute' ELSE 'suspicion' END"
_LINKS = f"""
    SELECT kind, ours, theirs FROM (
        SELECT {_KIND}, older_id, newer_id FROM store_dispute WHERE NOT both_kept AND NOT cleared
        UNION ALL SELECT {_KIND}, newer_id, older_id FROM store_dispute WHERE NOT both_kept AND NOT cleared
        UNION ALL SELECT 'exception', rule_id, exception_id FROM store_exceptionlink
    ) AS links (kind, ours, theirs) JOIN store_memory ON store_memory.id = theirs
    WHERE ours = ANY({prepared.IDS}) AND state = 'current' ORDER BY theirs DESC
"""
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
    about_the_past = as_of or revision is not None
    embedding.require_current(space)
    parts = parts_of(query)
    embedded = [embedder.QUERIES.embed(part) for part in parts]
    asker = Asker(space, reranker.rerank, rerank=rerank, hop=hop)
    ask = partial(
        asker.query,
        k=k,
        scope=scope or ScopeKey(),
        as_of=as_of and check_time(as_of, "as_of"),
        fading=None if about_the_past else strength.fading(space),
        include_faded=include_faded,
        include_wider=include_wider,
    )
    asked = [ask(part, vector) for part, (vector, _) in zip(parts, embedded, strict=True)]
    is_ordinary = revision is None and not where
    find = (
        partial(resident.find, space) if is_ordinary else partial(search.search, space, revision=revision, where=where)
    )
    hits = [] if about_the_past else lookups.by_id(space, asked[0], where) or lookups.overview(space, asked[0], where)
    hits = hits or _merged(asker.search(lambda queries: list(map(find, queries)), asked), list(parts.values()))[:k]
    hits = [hit for hit in hits if not threshold or hit.score >= threshold]
    if not about_the_past and hits:
        if reinforce and space.mode == Mode.MANAGED:
            _report_contradictions(space, hits, asker.aliases.unified)
        links = _links([hit.document.id for hit in hits])
        if links["dispute"]:
            hits = _with_newer_values(hits, links["dispute"], may_add=not where)[:k]
            links = _links([hit.document.id for hit in hits])
        hits = _with_exceptions(_marked(hits, links), links["exception"])
    hits = within_budget(hits, budget)
    if reinforce:
        returned = [document for hit in hits for document in (hit.document, *hit.exceptions)]
        cache_hit = all(is_known for _, is_known in embedded)
        usage.log_recall(space, query, list({d.id: d for d in returned}.values()), actor, cache_hit=cache_hit)
    return hits


def _merged(results: list[list[Hit]], weights: list[float]) -> list[Hit]:
    """The results of a long query's parts, each memory at its best."""
    if len(results) == 1:
        return results[0]
    weighed = [
        hit.scored(hit.score * weight, "part") for hits, weight in zip(results, weights, strict=True) for hit in hits
    ]
    best: dict[UUID, Hit] = {}
    for hit in sorted(weighed, key=lambda hit: -hit.score):
        best.setdefault(hit.document.id, hit)
    return list(best.values())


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


def _report_contradictions(space: Space, hits: list[Hit], unified: Callable[[str], str]) -> None:
    """Marks the pair as disputed, which starts a run. The run settles it, confirms it or clears it."""
    pairs = ((older, hit.document) for hit in hits for older in hit.outdates)
    met = [(older.id, newer.id) for older, newer in pairs if is_suspect(unified(older.text), unified(newer.text))]
    if not met:
        return
    ids = [memory_id for pair in met for memory_id in pair]
    known = [set(pair) for pair in space.disputes.filter(older__in=ids).values_list("older", "newer")]
    known += map(set, space.vetoes.filter(memory_ids__overlap=ids).values_list("memory_ids", flat=True))
    Dispute.objects.bulk_create(
        (
            Dispute(space=space, older_id=older, newer_id=newer, how=SUSPECTED, examined=False)
            for older, newer in met
            if not any({older, newer} <= group for group in known)
        ),
        ignore_conflicts=True,
    )


def _links(ids: list[UUID]) -> dict[str, dict[UUID, list[UUID]]]:
    """For each kind of link, the current memories at the other end from each of these."""
    links: dict[str, dict[UUID, list[UUID]]] = defaultdict(lambda: defaultdict(list))
    for kind, ours, theirs in prepared.run(_LINKS, ids):
        links[kind][ours].append(theirs)
    return links


def _marked(hits: list[Hit], links: dict[str, dict[UUID, list[UUID]]]) -> list[Hit]:
    disputed, suspected = links["dispute"], links["suspicion"]
    return [replace(hit, disputed_with=(*disputed[hit.document.id], *suspected[hit.document.id])) for hit in hits]


def _with_newer_values(hits: list[Hit], rivals: dict[UUID, list[UUID]], *, may_add: bool) -> list[Hit]:
    """What a run found to outdate a result comes just before it, even if the query has only the old value's words.

    A longer note may be wanted for another of its claims, so nothing is added for one.
    """
    found, placed = {hit.document.id: hit for hit in hits}, dict[UUID, Hit]()
    for hit in hits:
        is_one_claim = len(facts(hit.document.text)) == 1
        for newer in _later_than(hit.document, rivals[hit.document.id]):
            if newer.id in found or (may_add and is_one_claim):
                placed.setdefault(newer.id, found.get(newer.id, Hit(newer, 0)).scored(hit.score, "newer"))
        placed.setdefault(hit.document.id, hit)
    return list(placed.values())


def _later_than(document: Document, rivals: list[UUID]) -> list[Document]:
    """The memories that outdate it, and those that outdate them in turn, the latest first."""
    later: dict[UUID, Document] = {}
    frontier = {document: rivals} if rivals else {}
    while frontier:
        unseen = set(chain.from_iterable(frontier.values())) - later.keys()
        stored = {one.id: one for one in search.current_by_id(unseen)}
        newer = {
            stored[i]
            for older, ids in frontier.items()
            for i in ids
            if i in stored and stored[i].last_observed_at > older.last_observed_at
        }
        later |= {one.id: one for one in newer}
        onward = _links([one.id for one in newer])["dispute"] if newer else {}
        frontier = {one: onward[one.id] for one in newer}
    return sorted(later.values(), key=lambda one: (one.last_observed_at, one.id), reverse=True)


def _with_exceptions(hits: list[Hit], of_rule: dict[UUID, list[UUID]]) -> list[Hit]:
    """A rule's exceptions come with it, whatever their own rank."""
    if not of_rule:
        return hits
    found = {one.id: one for one in search.documents_by_id(chain.from_iterable(of_rule.values()))}
    return [
        replace(hit, exceptions=tuple(found[i] for i in of_rule[hit.document.id][: limits.EXCEPTIONS_PER_RESULT]))
        for hit in hits
    ]
