"""Reading a space for the ranking: a shortlist from PostgreSQL for one query, or all of it for many."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import connection, transaction
from django.db.models import Avg, Count, F, FloatField, Func, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from pgvector.django import MaxInnerProduct

from memconsole.core import ranking
from memconsole.core.decay import Life
from memconsole.core.notes import ScopeKey
from memconsole.core.ranking import Corpus, Document, Hit, Query
from memconsole.core.vocabulary import State
from memconsole.store import strength
from memconsole.store.models import Entry, IndexEntry, Space
from memconsole.store.models.memories import LIFE

_SCOPE = ("memory__scope__user", "memory__scope__agent", "memory__scope__project")
_CURRENT = Q(memory__state=State.CURRENT)
_TRUE_AT_SOME_TIME = _CURRENT | Q(memory__valid_until__isnull=False)


def search(space: Space, query: Query, *, revision: int | None = None, where: Q | None = None) -> list[Hit]:
    """With `revision`, searches what the store held as current then."""
    entries = IndexEntry.objects.filter(space=space, memory__space=space)
    if revision is None:
        current = entries.filter(_CURRENT)
    else:
        history = Entry.objects.filter(memory=OuterRef("memory"), changeset__revision__lte=revision).order_by("-id")
        current = entries.alias(then=Subquery(history.values("state")[:1])).filter(then=State.CURRENT)
    visible = current
    if query.as_of:
        in_window = Q(memory__valid_until=None) | Q(memory__valid_until__gt=query.as_of)
        visible = entries.filter(_TRUE_AT_SOME_TIME, in_window, memory__observed_at__lte=query.as_of)
    visible = visible.filter(**{f"memory__scope__{part}": value for part, value in query.scope.named().items()})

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
    score = ranking.fuse(-MaxInnerProduct("vector", query.vector), matched, F("length"), corpus.mean_length)
    best = visible.alias(score=score).order_by("-score", "-memory__last_observed_at", "-memory_id")
    shortlist = best.values("pk")[: query.k + ranking.SHORTLIST_MARGIN]
    return ranking.rank(query, _documents(IndexEntry.objects.filter(pk__in=shortlist)), corpus)


def _corpus(current: QuerySet[IndexEntry], terms: frozenset[str]) -> Corpus:
    totals = current.aggregate(size=Count("*"), mean_length=Avg("length"))
    words, parameters = (
        current.filter(terms__overlap=list(terms)).values(term=Func("terms", function="unnest")).query.sql_with_params()
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT term, count(*) FROM ({words}) AS words WHERE term = ANY(%s) GROUP BY term",
            [*parameters, list(terms)],
        )
        return Corpus(totals["size"], totals["mean_length"] or 0.0, dict(cursor.fetchall()))


def documents(space: Space) -> list[Document]:
    """Everything that recall can return: the current memories, and past facts for questions about the past."""
    return _documents(IndexEntry.objects.filter(_TRUE_AT_SOME_TIME, space=space))


def documents_by_id(ids: Iterable[UUID]) -> list[Document]:
    return _documents(IndexEntry.objects.filter(pk__in=ids))


@contextmanager
def consistent_read() -> Iterator[None]:
    """Every query inside sees the database as it was at one instant."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def _documents(entries: QuerySet[IndexEntry]) -> list[Document]:
    # pgvector's binary form is four bytes of header, then big-endian floats. Its text form is slow to parse.
    rows = entries.values_list(
        "pk",
        "memory__text",
        Func(*_SCOPE, template="ARRAY[%(expressions)s]", output_field=ArrayField(TextField())),
        "terms",
        RawSQL("vector_send(vector)", ()),
        "memory__observed_at",
        "memory__last_observed_at",
        "memory__valid_until",
        *(f"memory__{name}" for name in LIFE),
    )
    return [
        Document(
            memory_id,
            text,
            ScopeKey(*scope),
            frozenset(terms),
            np.frombuffer(vector, dtype=">f4", offset=4).astype(np.float32),
            observed_at,
            last_observed_at,
            valid_until,
            Life(*life),
        )
        for memory_id, text, scope, terms, vector, observed_at, last_observed_at, valid_until, *life in rows
    ]
