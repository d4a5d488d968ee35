"""What happened in a space, day by day: its changes, its gate's outcomes and its real recalls."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Avg, Case, Count, F, Min, Q, QuerySet, Value, When
from django.db.models.functions import Greatest, TruncDate

from consolidation.models import Outcome, Proposal, RunKind
from memconsole.core.vocabulary import LOSSLESS, Reason, State
from memconsole.health.losses import LEFT
from memconsole.store import clock, figures
from memconsole.store.commit import PLAIN
from memconsole.store.models import Dispute, Entry, Space, Succession

ByDay = dict[str, Counter[date]]  # a count for each day, under each of some names

# What a chart of the ledger can be split by, and the filter that finds the rows behind it.
SPLITS = {"kind": "kind", "reason": "reason", "actor": "changeset__actor"}
# The ledger's entries for each thing that can become of an offered note.
OFFERS = {
    "stored": Q(reason__in=PLAIN, previous_state="") & ~Q(state=State.QUARANTINED),
    "folded": Q(reason__in=PLAIN) & ~Q(previous_state=""),
    "quarantined": Q(reason__in=PLAIN, previous_state="", state=State.QUARANTINED),
}
OFFERS["duplicate"] = OFFERS["folded"] | (Q(reason=Reason.FOLD) & LEFT)
_OUTCOMES = ("stored", "folded", "quarantined")
STALE_FACTS = 500


def changes(space: Space, since: datetime, split: str) -> ByDay:
    return _from_the_ledger(space, since, split)


def ledger_by_day(space: Space) -> list[Any]:
    """How many entries there are for each day and each value of the splits, and whether their memories left."""
    entries = Entry.objects.filter(changeset__space=space)
    splits = {f"by_{name}": F(path) for name, path in SPLITS.items()}
    offer = Case(*(When(OFFERS[name], then=Value(name)) for name in _OUTCOMES), default=Value(""))
    return list(entries.values(day=TruncDate("changeset__at"), left=LEFT, offer=offer, **splits).annotate(n=Count("*")))


def _from_the_ledger(space: Space, since: datetime, split: str, *, only_leaving: bool = False) -> ByDay:
    counted: ByDay = defaultdict(Counter)
    for row in figures.of(space, ledger_by_day):
        if row["day"] >= since.date() and (row["left"] or not only_leaving):
            counted[row[f"by_{split}"]][row["day"]] += row["n"]
    return dict(sorted(counted.items()))


def intake(space: Space, since: datetime) -> ByDay:
    """What became of the notes that were offered. Those that changed nothing are counted, and have no entry."""
    counted: ByDay = {name: Counter() for name in _OUTCOMES}
    for row in figures.of(space, ledger_by_day):
        if row["day"] >= since.date() and row.get("offer"):
            counted[row["offer"]][row["day"]] += row["n"]
    days = list(space.intake.filter(day__gte=since.date()))
    repeats = Counter({row.day: row.folded for row in days}) - counted["folded"]
    return counted | {"repeated": repeats, "dropped": Counter({row.day: row.dropped for row in days})}


def departures(space: Space, since: datetime) -> ByDay:
    """Memories merged into another, and memories invalidated by a newer fact."""
    by_reason = _from_the_ledger(space, since, "reason", only_leaving=True)
    groups = {"fold": [Reason.FOLD], "merged": LOSSLESS, "invalidated": [Reason.UPDATE]}
    return {name: sum((by_reason.get(r, Counter()) for r in reasons), Counter()) for name, reasons in groups.items()}


def closing_sizes(space: Space, since: datetime) -> dict[date, int]:
    days = space.changesets.annotate(day=TruncDate("at")).filter(day__gte=since.date()).order_by("day", "-revision")
    return dict(days.distinct("day").values_list("day", "size"))


def gated(space: Space) -> QuerySet[Any]:
    """Each proposal with its `day` and `result`. A snapshot cannot be refused, so it counts as passed or failed."""
    mirrored = Q(run__kind=RunKind.SNAPSHOT)
    proposals = Proposal.objects.filter(run__space=space, run__dry_run=False).exclude(outcome=Outcome.PENDING)
    return proposals.exclude(mirrored & Q(run__changeset=None)).annotate(
        day=TruncDate(Case(When(mirrored, then="run__changeset__at"), default="run__created_at")),
        result=Case(When(mirrored, then="gate"), default="outcome"),
    )


def gate_outcomes(space: Space, since: datetime) -> ByDay:
    counted: ByDay = defaultdict(Counter)
    rows = gated(space).filter(day__gte=since.date()).values_list("day", "result").annotate(n=Count("*"))
    for day, result, count in rows.order_by("result"):
        counted[result][day] = count
    return dict(counted)


def recalls(space: Space, since: datetime) -> list[Any]:
    days = space.recall_log.filter(at__gte=since).values(day=TruncDate("at")).order_by("day")
    hits, empty = Count("pk", filter=Q(cache_hit=True)), Count("pk", filter=Q(memory_ids=[]))
    return list(days.annotate(count=Count("*"), mean_tokens=Avg("tokens"), hits=hits, empty=empty))


@dataclass(frozen=True)
class StaleFact:
    memory_id: UUID
    since: datetime  # when its successor arrived
    lasted: timedelta
    is_open: bool  # it can still be recalled


def stale_facts(space: Space, since: datetime) -> list[StaleFact]:
    """How long each superseded fact could still be recalled after the newer one was stored."""
    updates = Succession.objects.filter(changeset__space=space, reason=Reason.UPDATE, changeset__at__gte=since)
    arrived = Greatest("successor__created_at", "predecessor__created_at")
    ended = updates.values_list("predecessor").annotate(start=Min(arrived), end=F("changeset__at")).order_by("-end")
    disputed = space.disputes.filter(Dispute.OPEN).values_list(
        "older", Greatest("older__created_at", "newer__created_at")
    )
    return [
        *(StaleFact(memory_id, start, end - start, False) for memory_id, start, end in ended[:STALE_FACTS]),
        *(StaleFact(memory_id, start, clock.now() - start, True) for memory_id, start in disputed[:STALE_FACTS]),
    ]


def times_served(space: Space, facts: list[StaleFact]) -> int:
    """How many real recalls returned one of the facts after its successor had arrived."""
    arrived = {fact.memory_id: fact.since for fact in facts}
    logged = space.recall_log.filter(memory_ids__overlap=list(arrived)).values_list("at", "memory_ids")
    return sum(any(at >= arrived[i] for i in returned if i in arrived) for at, returned in logged.iterator())
