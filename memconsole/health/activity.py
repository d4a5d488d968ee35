"""What happened in a space, day by day or hour by hour: its changes, its gate's outcomes and its real recalls."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Avg, Case, Count, F, Min, Q, QuerySet, Value, When
from django.db.models.functions import Greatest

from consolidation.models import Outcome, Proposal, RunKind
from memconsole.core.vocabulary import LOSSLESS, Reason, State
from memconsole.health.periods import TimeRange
from memconsole.store import clock, figures
from memconsole.store.commit import PLAIN
from memconsole.store.models import Dispute, Entry, Space, Succession
from memconsole.store.models.ledger import LEFT

OverTime = dict[str, Counter[datetime]]  # a count for each step of a period, under each of some names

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


def ledger_counts(space: Space) -> list[Any]:
    """How many entries there are for each step and each value of the splits, and whether their memories left."""
    entries, at = Entry.objects.filter(changeset__space=space), TimeRange(space).truncated("changeset__at")
    splits = {f"by_{name}": F(path) for name, path in SPLITS.items()}
    offer = Case(*(When(OFFERS[name], then=Value(name)) for name in _OUTCOMES), default=Value(""))
    return list(entries.values(at=at, left=LEFT, offer=offer, **splits).annotate(n=Count("*")))


def from_the_ledger(period: TimeRange, by: str, *, only_leaving: bool = False) -> OverTime:
    """The entries of each step, under their `offer` or one of their splits, such as `by_kind`."""
    counted: OverTime = defaultdict(Counter)
    for row in figures.of(period.space, ledger_counts):
        if row["at"] >= period.since and (row["left"] or not only_leaving):
            counted[row[by]][period.start_of(row["at"])] += row["n"]
    return dict(sorted(counted.items()))


def intake(period: TimeRange) -> OverTime:
    """What became of the notes that were offered.

    Those that changed nothing have no entry, and are counted only by the day. They go with that day's last write.
    """
    offers = from_the_ledger(period, "offer")
    counted: OverTime = {name: offers.get(name, Counter()) for name in (*_OUTCOMES, "repeated", "dropped")}
    last_write = {at.date(): at for at in sorted(at for name in _OUTCOMES for at in counted[name])}
    folded = Counter(at.date() for at in counted["folded"].elements())
    for row in period.space.intake.filter(day__gte=period.since.date()):
        at = last_write.get(row.day) or period.closing(row.day)
        counted["repeated"][at], counted["dropped"][at] = max(row.folded - folded[row.day], 0), row.dropped
    return counted


def departures(period: TimeRange) -> OverTime:
    """Memories merged into another, and memories invalidated by a newer fact."""
    by_reason = from_the_ledger(period, "by_reason", only_leaving=True)
    groups = {"fold": [Reason.FOLD], "merged": LOSSLESS, "invalidated": [Reason.UPDATE]}
    return {name: sum((by_reason.get(r, Counter()) for r in reasons), Counter()) for name, reasons in groups.items()}


def closing_sizes(period: TimeRange) -> dict[datetime, int]:
    steps = period.space.changesets.filter(at__gte=period.since).annotate(step=period.truncated("at"))
    return dict(steps.order_by("step", "-revision").distinct("step").values_list("step", "size"))


def gated(space: Space) -> QuerySet[Any]:
    """Each proposal with its time, `at`, and `result`. A snapshot cannot be refused, so it is passed or failed."""
    mirrored = Q(run__kind=RunKind.SNAPSHOT)
    proposals = Proposal.objects.filter(run__space=space, run__dry_run=False).exclude(outcome=Outcome.PENDING)
    return proposals.exclude(mirrored & Q(run__changeset=None)).annotate(
        at=Case(When(mirrored, then="run__changeset__at"), default="run__created_at"),
        result=Case(When(mirrored, then="gate"), default="outcome"),
    )


def gate_outcomes(period: TimeRange) -> OverTime:
    counted: OverTime = defaultdict(Counter)
    steps = gated(period.space).filter(at__gte=period.since).annotate(step=period.truncated("at"))
    for step, result, count in steps.values_list("step", "result").annotate(n=Count("*")).order_by("result"):
        counted[result][step] = count
    return dict(counted)


def recalls(period: TimeRange) -> list[Any]:
    steps = period.space.recall_log.filter(at__gte=period.since).values(step=period.truncated("at")).order_by("step")
    hits, empty = Count("pk", filter=Q(cache_hit=True)), Count("pk", filter=Q(memory_ids=[]))
    return list(steps.annotate(count=Count("*"), mean_tokens=Avg("tokens"), hits=hits, empty=empty))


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
