"""When a space is due for a consolidation run."""

from datetime import timedelta
from uuid import UUID

import numpy as np
from django.db.models import Max, Q

from consolidation.models import UNFINISHED, Run, RunKind, RunStatus, Trigger
from consolidation.proposers import cleaning, retention, supersessions
from consolidation.proposers.settled import Settled
from memconsole.core.thresholds import TOPIC_COSINE
from memconsole.core.vocabulary import Mode, Reason, State
from memconsole.store import clock, search
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Space

# How many of the latest writes are searched for a topic.
TOPIC_SAMPLE = 1_000
# So many of the latest writes are read for conflicts as they come. More will soon start a run by their number.
READ_FOR_CONFLICTS = 50
# Whatever made a run fail, such as a model that cannot be downloaded, is unlikely to mend within seconds.
PAUSE_AFTER_FAILURE = timedelta(minutes=15)


def last_consolidation(space: Space) -> Run | None:
    done = space.runs.filter(kind=RunKind.CONSOLIDATION, status=RunStatus.DONE, dry_run=False)
    return done.exclude(trigger=Trigger.SUPERSESSION).order_by("id").last()  # which looks at nothing else


def waits_for_a_yes(space: Space) -> bool:
    """Imported memory is not cleaned until somebody has started a run and let it go on, or applied a dry one."""
    started = space.runs.filter(kind=RunKind.CONSOLIDATION, dry_run=False, cancelled_by="")
    has_run = started.exclude(trigger=Trigger.SUPERSESSION).exists()
    return not has_run and space.changesets.filter(reason=Reason.IMPORT).exists()


def unapproved(space: Space) -> set[UUID]:
    """The memories that may replace nothing yet."""
    imports = space.changesets.filter(reason=Reason.IMPORT).values("revision")
    waiting = space.memories.filter(revision__in=imports).exclude(key="", replaces=[]) if waits_for_a_yes(space) else ()
    return {memory.id for memory in waiting}


def due(space: Space) -> Trigger | None:
    runs = space.runs.filter(kind=RunKind.CONSOLIDATION, dry_run=False)
    has_just_failed = Q(status=RunStatus.FAILED, finished_at__gt=clock.now() - PAUSE_AFTER_FAILURE)
    if not _runs_by_itself(space) or runs.filter(Q(status__in=UNFINISHED) | has_just_failed).exists():
        return None
    if not waits_for_a_yes(space) and (trigger := _for_a_clean_up(space)):
        return trigger
    seen = runs.filter(status=RunStatus.DONE).aggregate(seen=Max("revision", default=0))["seen"]
    touched = set(space.changesets.filter(revision__gt=seen).values_list("entries__memory", flat=True))
    asking = {new.id for old, new in supersessions.pairs(space) if {old.id, new.id} & touched} if touched else set()
    return Trigger.SUPERSESSION if asking and asking - unapproved(space) else None


def _runs_by_itself(space: Space) -> bool:
    return space.automatic_runs and space.mode == Mode.MANAGED


def _for_a_clean_up(space: Space) -> Trigger | None:
    last = last_consolidation(space)
    since = last.revision if last else 0
    is_time = clock.now() - (last.created_at if last else space.created_at) >= timedelta(hours=space.run_every_hours)
    if space.revision <= since and not _has_work_for_an_llm(space, last):
        return Trigger.RETENTION if is_time and retention.propose(space, untouchable=Settled(space).spared()) else None
    if is_time:
        return Trigger.SCHEDULE
    new = space.memories.filter(revision__gt=since, state=State.CURRENT)
    written = new.count()
    if written >= space.run_after_writes:
        return Trigger.WRITES
    if written >= space.topic_threshold:
        documents = search.documents_by_id(new.order_by("-id").values_list("id", flat=True)[:TOPIC_SAMPLE])
        for scope in {document.scope for document in documents}:
            vectors = np.array([document.vector for document in documents if document.scope == scope])
            if (vectors @ vectors.T >= TOPIC_COSINE).sum(axis=1).max() >= space.topic_threshold:
                return Trigger.TOPIC
    return None


def is_contradicted(models: Models) -> bool:
    """Whether a new memory conflicts with another. Recall puts the newer first only once a run has looked."""
    space = models.space
    new = space.memories.filter(revision__gt=space.classified_revision, state=State.CURRENT)
    ids = list(new.order_by("-id").values_list("id", flat=True)[:READ_FOR_CONFLICTS])
    if not ids or not _runs_by_itself(space) or waits_for_a_yes(space):
        return False
    nominees = cleaning.nominate(search.documents_by_id(ids), Stored(space).search, models)
    settled, clashes = Settled(space), cleaning.clashes(nominees, set(ids), models)
    disputed = {frozenset(pair) for pair in space.disputes.filter(newer__in=ids).values_list("older", "newer")}
    pairs = ((clash.older.id, clash.newer.id) for clash in clashes)
    return any(frozenset(pair) not in disputed and not settled.keeps_apart(*pair) for pair in pairs)


def _has_work_for_an_llm(space: Space, last: Run | None) -> bool:
    """Events to study, or clusters that the last run had no writer or no time for."""
    if space.use_llm and space.events.filter(studied=False).exists():
        return True
    return bool(last and (not last.llm or last.llm.get("unfinished")) and Llm.of(space))
