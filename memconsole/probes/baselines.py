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
    revision: int = 0
    in_full_at: datetime = field(default_factory=clock.now)
    queries: dict[int, Seen] = field(default_factory=dict)


class Recorder:
    """Notes what a baseline needs of each query that a searcher answers."""

    def __init__(self) -> None:
        self.seen: dict[int, Seen] = {}

    def note(self, query: Query, shortlist: list[Document], corpus: Corpus) -> None:
        key, now = _key(query), Seen(cutoff(query, shortlist, corpus), _statistics(query, corpus))
        first = self.seen.setdefault(key, now)
        lowest = -math.inf if leads_further(query, shortlist) else min(first.cutoff, now.cutoff)
        self.seen[key] = Seen(lowest, first.statistics)


def is_kept_for(space: Space) -> bool:
    """Whether a baseline can spare any probes. In a small space it cannot, since any write reweighs every word."""
    return space.size >= ranking.LARGE


def load(space: Space) -> Baseline | None:
    """The last suite's baseline, or None if every probe has to run."""
    if not is_kept_for(space):
        return None
    with suppress(RedisError):
        kept: Baseline | None = cache.get(_name(space))
        is_of_the_last_suite = kept and kept.revision == space.tested_revision
        if kept and is_of_the_last_suite and clock.now() - kept.in_full_at < IN_FULL_AFTER:
            return None if spaces.erased_since(space, kept.revision) else kept
    return None


def save(space: Space, earlier: Baseline | None, recorder: Recorder) -> None:
    if not is_kept_for(space):
        return
    earlier = earlier or Baseline()
    baseline = Baseline(space.revision, earlier.in_full_at, earlier.queries | recorder.seen)
    with suppress(RedisError):
        cache.set(_name(space), baseline, IN_FULL_AFTER.total_seconds())


def reached(baseline: Baseline, probes: Sequence[Probe], searcher: Searcher, runner: Runner) -> list[Probe]:
    """The probes whose results may differ from those that the baseline's suite stored.

    It also drops what the baseline has of other queries, which will not be kept up to date.
    """
    asked = [(probe, question) for probe in probes for question in probe.questions]
    queries = runner.shortlisting(asked)
    keys = [_key(query) for query in queries]
    baseline.queries = {key: baseline.queries[key] for key in keys if key in baseline.queries}
    seen = [baseline.queries.get(key, Seen(-math.inf, 0)) for key in keys]
    corpus = searcher.corpus(frozenset(term for query in queries for term in query.terms))

    found = {n for n, query in enumerate(queries) if _statistics(query, corpus) != seen[n].statistics}
    if len(found) < len(queries):
        cutoffs = Cutoffs(queries, [corpus] * len(queries), [one.cutoff for one in seen])
        for document in _changed(runner.models.space, baseline.revision):
            found.update(cutoffs.admitting(document, corpus))
    ids = {asked[n][0].id for n in found}
    return [probe for probe in probes if probe.id in ids or probe.status == Status.UNTESTED]


def _changed(space: Space, since: int) -> list[Document]:
    """The memories that have entered, left or been amended."""
    entries = Entry.objects.filter(changeset__space=space, changeset__revision__gt=since)
    return search.documents_by_id(set(entries.values_list("memory", flat=True)))


def _key(query: Query) -> int:
    return int(digest(query.text, repr(query.scope), str(query.as_of))[:16], 16)


def _statistics(query: Query, corpus: Corpus) -> int:
    return hash((corpus.size, corpus.mean_length, *(corpus.frequency.get(term, 0) for term in sorted(query.terms))))


def _name(space: Space) -> str:
    return f"baseline:{space.pk}:{space.created_at.timestamp()}"
