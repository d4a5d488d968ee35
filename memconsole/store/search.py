"""Reading a space for the ranking: a shortlist from PostgreSQL for one query, or all of it for many."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache, reduce
from operator import add
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection, transaction
from django.db.models import Avg, Case, Count, F, FloatField, Func, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from pgvector.django import MaxInnerProduct

from memconsole.core.decay import Life
from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import State
from memconsole.engine.ask import ranking
from memconsole.engine.ask.ranking import Corpus, Document, Hit, Query
from memconsole.store import clock, prepared, strength
from memconsole.store.models import Entry, IndexEntry, Space
from memconsole.store.models.memories import LIFE

_DOCUMENTS = f"""
    SELECT m.id, m.text, s.user, s.agent, s.project, i.terms, vector_send(i.vector), i.sentences,
        m.observed_at, m.last_observed_at, m.valid_until,
        ARRAY(
            SELECT newer_id FROM store_dispute WHERE older_id = m.id AND NOT both_kept
            UNION ALL SELECT older_id FROM store_dispute WHERE newer_id = m.id AND NOT both_kept
        ),
        ARRAY(SELECT exception_id FROM store_exceptionlink WHERE rule_id = m.id),
        {", ".join(f"m.{name}" for name in LIFE)}
    FROM store_indexentry i JOIN store_memory m ON m.id = i.memory_id JOIN store_scope s ON s.id = m.scope_id
"""
_BY_ID = f"{_DOCUMENTS} WHERE m.id = ANY({prepared.IDS})"
# PostgreSQL shortlists by whole texts, so this many long memories are read besides, for their sentences.
LONG_ONES_READ = 200


def search(space: Space, query: Query, *, revision: int | None = None, where: Q | None = None) -> list[Hit]:
    """Ranks a shortlist from PostgreSQL. With `revision`, it searches what the store held as current then."""
    entries = IndexEntry.objects.filter(space=space, memory__space=space)
    if revision is None:
        current = entries.filter(memory__state=State.CURRENT)
    else:
        history = Entry.objects.filter(memory=OuterRef("memory"), changeset__revision__lte=revision).order_by("-id")
        current = entries.alias(then=Subquery(history.values("state")[:1])).filter(then=State.CURRENT)
    visible = current
    if query.as_of:
        not_ended = Q(memory__state=State.CURRENT) | Q(memory__valid_until__gt=query.as_of)
        visible = entries.filter(not_ended, memory__observed_at__lte=query.as_of)
    visible = visible.filter(in_scope(query.scope, "memory__", wider=query.include_wider))
    if where:
        visible = visible.filter(memory__in=space.memories.filter(where).values("pk"))
    if query.fading and not query.include_faded:
        end = Coalesce(strength.fades_at(query.fading, "memory__"), query.fading.now + timedelta(days=1))
        visible = visible.alias(end=end).filter(end__gt=query.fading.now)
    corpus = _corpus(current, query.terms)
    weights = corpus.weights(query.terms)
    matched = RawSQL(
        "SELECT coalesce(sum(weight), 0) FROM unnest(%s::text[], %s::float8[]) AS query(term, weight) "
        "WHERE term = ANY(terms)",
        (list(weights), list(weights.values())),
        output_field=FloatField(),
    )
    told = query.period.told if query.period else None
    then = [When(memory__last_observed_at__gte=told[0], memory__last_observed_at__lt=told[1], then=1.0)] if told else []
    similarity = -MaxInnerProduct("vector", query.vector)
    parts = ranking.relevance(query, similarity, matched, F("length"), corpus.mean_length, Case(*then, default=0.0))
    score = reduce(add, parts.values())
    best = visible.alias(score=score).order_by("-score", "-memory__last_observed_at", "-memory_id")
    shortlist = best.values_list("pk", flat=True)[: query.k + ranking.SHORTLIST_MARGIN]
    long = best.exclude(sentences=None).values_list("pk", flat=True)[:LONG_ONES_READ]
    return ranking.rank(query, documents_by_id({*shortlist, *long}), corpus)


def in_scope(scope: ScopeKey, path: str = "", *, wider: bool = False) -> Q:
    """`ScopeKey.admits` as a condition on memories, which `path` leads to."""
    return Q(**{f"{path}scope__{part}__in": [name, ""] if wider else [name] for part, name in scope.named().items()})


def unexpired() -> Q:
    return Q(expires_at=None) | Q(expires_at__gt=clock.now())


def _corpus(current: QuerySet[IndexEntry], terms: frozenset[str]) -> Corpus:
    totals = current.aggregate(size=Count("*"), mean_length=Avg("length"))
    words = current.filter(terms__overlap=list(terms)).values(term=Func("terms", function="unnest"))
    inner, parameters = words.query.sql_with_params()
    counting = f"SELECT term, count(*) FROM ({inner}) AS words WHERE term = ANY(%s) GROUP BY term"
    with connection.cursor() as cursor:
        cursor.execute(counting, [*parameters, list(terms)])
        return Corpus.of(totals["size"], totals["mean_length"] or 0.0, dict(cursor.fetchall()))


def documents(space: Space) -> list[Document]:
    """Everything that recall can return: the current memories, and past facts for questions about the past."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"{_DOCUMENTS} WHERE i.space_id = %s AND (m.state = 'current' OR m.valid_until IS NOT NULL)", [space.pk]
        )
        return _documents(cursor.fetchall())


def documents_by_id(ids: Iterable[UUID]) -> list[Document]:
    return _documents(prepared.run(_BY_ID, list(ids)))


def current_by_id(ids: Iterable[UUID]) -> list[Document]:
    """In the order given."""
    wanted = list(dict.fromkeys(ids))
    found = {one.id: one for one in _documents(prepared.run(f"{_BY_ID} AND m.state = 'current'", wanted))}
    return [found[memory_id] for memory_id in wanted if memory_id in found]


@contextmanager
def consistent_read() -> Iterator[None]:
    """Every query inside sees the database as it was at one instant."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def _documents(rows: list[Any]) -> list[Document]:
    scopes = cache(ScopeKey)
    # pgvector's binary form is four bytes of header, then big-endian floats. Its text form is slow to parse.
    return [
        Document(
            memory_id,
            text,
            scopes(user, agent, project),
            frozenset(terms),
            np.frombuffer(vector, dtype=">f4", offset=4).astype(np.float32),
            *rest[:3],  # type: ignore[misc]
            rivals=tuple(rest[3]),
            exceptions=tuple(rest[4]),
            life=Life(*rest[5:]),
            sentences=sentences and np.frombuffer(sentences, dtype=np.float32).reshape(-1, len(vector) // 4 - 1),
        )
        for memory_id, text, user, agent, project, terms, vector, sentences, *rest in rows
    ]
