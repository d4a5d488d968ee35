"""What a large space's last suite saw, so that the next can skip the probes that no change since can reach.

It is kept in Redis, and holds numbers and hashes only. Without it, every probe runs.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.cache import cache
from redis.exceptions import RedisError

from memconsole.core.text import digest
from memconsole.engine.ask import ranking
from memconsole.engine.ask.ranking import Corpus, Document, Query
from memconsole.engine.ask.reach import Cutoffs, cutoff, leads_further
from memconsole.engine.ask.searcher import Searcher
from memconsole.probes.models import Probe, Status
from memconsole.probes.running import Runner
from memconsole.store import clock, search, spaces
from memconsole.store.models import Entry, Space

# Memories fade with no change to the store, so every probe runs at least this often.
IN_FULL_AFTER = timedelta(days=1)


class Seen(NamedTuple):
    cutoff: float  # the least relevance that got a memory on the query's shortlist
    statistics: int  # a hash of the word statistics that weighed it


@dataclass
class Baseline:
    revision: int
    in_full_at: datetime = field(default_factory=clock.now)
    queries: dict[int, Seen] = field(default_factory=dict)

    def note(self, query: Query, shortlist: list[Document], corpus: Corpus) -> None:
        """Notes what it needs of a query that a searcher has answered."""
        key, now = _key(query), Seen(cutoff(query, shortlist, corpus), _statistics(query, corpus))
        first = self.queries.setdefault(key, now)
        lowest = -math.inf if leads_further(query, shortlist) else min(first.cutoff, now.cutoff)
        self.queries[key] = Seen(lowest, first.statistics)


def is_kept_for(space: Space) -> bool:
    """Whether a baseline can spare any probes. In a small space it cannot, since any write reweighs every word."""
    return space.size >= ranking.LARGE


def load(space: Space) -> Baseline | None:
    """The last suite's baseline, or None if every probe has to run."""
    with suppress(RedisError):
        kept: Baseline | None = cache.get(_name(space)) if is_kept_for(space) else None
        is_of_the_last_suite = kept and kept.revision == space.tested_revision
        if kept and is_of_the_last_suite and clock.now() - kept.in_full_at < IN_FULL_AFTER:
            return None if spaces.erased_since(space, kept.revision) else kept
    return None


def save(space: Space, new: Baseline, earlier: Baseline | None) -> None:
    if earlier:
        new = Baseline(new.revision, earlier.in_full_at, earlier.queries | new.queries)
    with suppress(RedisError):
        if is_kept_for(space):
            cache.set(_name(space), new, IN_FULL_AFTER.total_seconds())


def reached(baseline: Baseline, probes: Sequence[Probe], searcher: Searcher, runner: Runner) -> list[Probe]:
    """The probes whose results may differ from those that the baseline's suite stored.

    It also drops what the baseline has of other queries, which will not be kept up to date.
    """
    asked = [(probe, question) for probe in probes for question in probe.questions]
    queries = runner.build_queries(asked, to_shortlist=True)
    keys = [_key(query) for query in queries]
    baseline.queries = {key: baseline.queries[key] for key in keys if key in baseline.queries}
    seen = [baseline.queries.get(key, Seen(-math.inf, 0)) for key in keys]
    corpus = searcher.corpus(frozenset(term for query in queries for term in query.terms))

    found = {n for n, query in enumerate(queries) if _statistics(query, corpus) != seen[n].statistics}
    if len(found) < len(queries):
        cutoffs = Cutoffs(queries, [corpus] * len(queries), [one.cutoff for one in seen])
        since = Entry.objects.filter(changeset__space=runner.models.space, changeset__revision__gt=baseline.revision)
        for document in search.documents_by_id(set(since.values_list("memory", flat=True))):
            found.update(cutoffs.admitting(document, corpus))
    ids = {asked[n][0].id for n in found}
    return [probe for probe in probes if probe.id in ids or probe.status == Status.UNTESTED]


def _key(query: Query) -> int:
    return int(digest(query.text, repr(query.scope), str(query.as_of))[:16], 16)


def _statistics(query: Query, corpus: Corpus) -> int:
    return hash((corpus.size, corpus.mean_length, *(corpus.frequency.get(term, 0) for term in sorted(query.terms))))


def _name(space: Space) -> str:
    return f"baseline:{space.pk}:{space.created_at.timestamp()}"
