"""Raising alerts. They are read off the ledger from where the last search ended, so none is missed or doubled."""

from collections import Counter, deque
from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce

from consolidation import tasks, triggers
from consolidation.models import Run, RunKind, RunStatus
from memconsole.core.text import plural
from memconsole.core.vocabulary import CONDENSING, Actor, ActorKind, Reason, State
from memconsole.health import losses
from memconsole.health.models import Alert, AlertKind, Delivery, Watched
from memconsole.probes.models import Status, StatusChange
from memconsole.store import clock
from memconsole.store.models import Changeset, Entry, Memory, Space
from memconsole.store.models.ledger import LEFT
from reviews.queues import LOST
from reviews.queues.losses import lossy, missing

FLOOD_WINDOW = timedelta(hours=1)
# A run that no worker has taken for this long, while none is busy with its space, will not be taken.
STALLED_AFTER = timedelta(minutes=15)
# A writer who forgets one memory at a time may raise several alerts, and go on after the last.
ONE_LOSS = timedelta(hours=1)
WATCHER = Actor(ActorKind.SYSTEM, "alert watcher")


def catch_up(space: Space) -> None:
    """Pages and routes call it too, so that alerts are current even when the workers have stopped."""
    Watched.objects.get_or_create(space=space)
    with transaction.atomic():
        watched = Watched.objects.select_for_update(of=["self"]).select_related("space").get(space=space)
        space = watched.space
        landed = space.changesets.filter(revision__gt=watched.revision, revision__lte=space.revision)
        undecided = landed.exclude(losses.DECIDED)
        for changeset in undecided.filter(left__gt=0).order_by("revision"):
            summary, began = losses.shrink(space, changeset)
            _raise(space, AlertKind.SHRINK, summary, changeset, began)
            _raise(space, AlertKind.TURNOVER, losses.turnover(space, changeset), changeset)
        for kind, found in (
            (AlertKind.PROTECTED, _protected(undecided)),
            (AlertKind.FLOOD, _floods(space, landed)),
            (AlertKind.FAILING, _failing(space, watched)),
            (AlertKind.STALLED, _stalled(space)),
        ):
            for summary, cause in found:
                _raise(space, kind, summary, cause)
        raised = list(open_in(space).select_related("changeset", "run"))
        mended = [alert for alert in raised if space.revision > watched.revision and is_mended(alert)]
        mended += [alert for alert in raised if alert.kind == AlertKind.STALLED and _has_run_since(alert)]
        mended += _passing_again(space, [alert for alert in raised if alert.kind == AlertKind.FAILING])
        if mended:
            acknowledge(space.alerts.filter(pk__in=[alert.pk for alert in mended]), WATCHER)
        watched.revision = space.revision
        watched.save()


def needing_a_look() -> QuerySet[Space]:
    regressed = StatusChange.objects.filter(
        regressed=True, probe__space=OuterRef("pk"), pk__gt=OuterRef("watched__status_change")
    )
    troubled = Q(pk__in=_failed().values("space")) | Q(pk__in=_waiting().values("space"))
    return Space.objects.filter(Q(watched=None) | Q(watched__revision__lt=F("revision")) | Exists(regressed) | troubled)


def open_in(space: Space) -> QuerySet[Alert]:
    return space.alerts.filter(acknowledged_at=None)


def acknowledge(alerts: QuerySet[Alert], actor: Actor) -> int:
    return alerts.filter(acknowledged_at=None).update(acknowledged_by=str(actor), acknowledged_at=clock.now())


def touched_protected() -> QuerySet[Entry]:
    """A fold or a roll-up leaves the protection, and what the memory said, with its successor."""
    left = LEFT & ~Q(memory__protection="") & ~Q(reason__in=(Reason.FOLD, Reason.ROLL_UP))
    return Entry.objects.filter(left | Q(reason=Reason.PIN, amended__protection__1=""))


def lost(alert: Alert) -> QuerySet[Entry]:
    """The memories that left in the alert's whole window, apart from those that were merged with no loss."""
    if not alert.changeset:
        return Entry.objects.none()
    last = alert.changeset.revision
    window = Q(changeset__space=alert.space_id, changeset__revision__range=(alert.began or last, last))
    if alert.kind != AlertKind.SHRINK:
        left = touched_protected() if alert.kind == AlertKind.PROTECTED else Entry.objects.filter(LEFT)
        return left.filter(window)
    around = (alert.at - ONE_LOSS, alert.at + ONE_LOSS)
    removals = alert.space.changesets.filter(actor=alert.changeset.actor, entered=0, at__range=around)
    return Entry.objects.filter(LEFT, window | Q(changeset__in=removals)).exclude(reason__in=CONDENSING)


def is_mended(alert: Alert) -> bool:
    """All that it reports as lost is in the store again. In a mirror, the claims may be back in other entries."""
    if alert.kind not in (AlertKind.SHRINK, AlertKind.TURNOVER, AlertKind.PROTECTED):
        return False
    if alert.kind == AlertKind.PROTECTED and lost(alert).filter(reason=Reason.PIN).exists():
        return False
    if not (out := not_back(alert)).exists():
        return True
    took_them = Q(changeset__in=out.values("changeset"))
    unaccepted = list(LOST.causes(alert.space).filter(took_them))
    return lossy(alert.space).filter(took_them).exists() and not any(missing(alert.space, unaccepted).values())


def _has_run_since(alert: Alert) -> bool:
    """Whether the run that waited, or a later one like the one that failed or was overdue, has got through."""
    done = alert.space.runs.filter(status=RunStatus.DONE, dry_run=False, finished_at__gte=alert.at)
    return done.filter(Q(pk=alert.run_id) | Q(kind=alert.run.kind if alert.run else RunKind.CONSOLIDATION)).exists()


def _passing_again(space: Space, raised: list[Alert]) -> list[Alert]:
    """Those for which no probe still fails. One that fails for another change keeps only that change's alert open."""
    if not raised:
        return []
    still = StatusChange.objects.filter(
        regressed=True, probe__space=space, probe__active=True, probe__status=Status.FAILING
    )
    told = space.alerts.filter(kind=AlertKind.FAILING).order_by("-changeset__revision")
    causes = _blamed(still.order_by("probe", "-id").distinct("probe"))
    standing = {told.filter(changeset__revision__lte=revision).first() for revision in causes}
    return [alert for alert in raised if alert not in standing]


def not_back(alert: Alert) -> QuerySet[Entry]:
    back = Memory.objects.filter(
        scope=OuterRef("memory__scope"), digest=OuterRef("memory__digest"), state=State.CURRENT
    )
    return lost(alert).filter(~Exists(back))


def _raise(space: Space, kind: AlertKind, summary: str, cause: Changeset | Run, began: int | None = None) -> None:
    if not summary:
        return
    link, at = ({"run": cause}, cause.created_at) if isinstance(cause, Run) else ({"changeset": cause}, cause.at)
    alert, is_new = space.alerts.get_or_create(
        kind=kind, **link, defaults={"at": at, "summary": summary, "began": began}
    )
    if is_new:
        Delivery.objects.bulk_create(Delivery(alert=alert, channel=channel) for channel in space.channels.all())


def _protected(landed: QuerySet[Changeset]) -> Iterator[tuple[str, Changeset]]:
    counts = Counter(touched_protected().filter(changeset__in=landed).values_list("changeset", flat=True))
    for changeset in landed.filter(pk__in=counts).order_by("revision"):
        touched = plural(counts[changeset.id], "protected memory was", "protected memories were")
        yield f"{touched} changed, removed or unprotected.", changeset


def _floods(space: Space, landed: QuerySet[Changeset]) -> Iterator[tuple[str, Changeset]]:
    """Yields at most one flood an hour. An import or a snapshot is no flood, since someone meant it."""
    first = landed.filter(reason=Reason.WRITE).order_by("revision").first()
    if not first:
        return
    writes = space.changesets.filter(reason=Reason.WRITE, at__gt=first.at - FLOOD_WINDOW).order_by("revision")
    reported = space.alerts.filter(kind=AlertKind.FLOOD).order_by("at").values_list("at", flat=True).last()
    window, total = deque[tuple[datetime, int]](), 0
    for changeset_id, at, entered in writes.values_list("id", "at", "entered"):
        window.append((at, entered))
        total += entered
        while window[0][0] <= at - FLOOD_WINDOW:
            total -= window.popleft()[1]
        if total >= space.flood_writes and at >= first.at and (not reported or at >= reported + FLOOD_WINDOW):
            reported = at
            yield f"{total:,} new memories were written within an hour.", writes.get(pk=changeset_id)


def _blamed(regressed: QuerySet[StatusChange]) -> Counter[int]:
    """How many each revision caused: the one that removed the probe's memory, or else the last before it ran."""
    rows = list(regressed.values_list("revision", "probe__memory"))
    left = Entry.objects.filter(LEFT, memory__in=[memory_id for _, memory_id in rows], memory__valid_until=None)
    left = left.exclude(memory__state=State.CURRENT).order_by("id")
    removed_at: dict[UUID | None, int] = dict(left.values_list("memory", "changeset__revision"))
    return Counter(min(removed_at.get(memory_id, revision), revision) for revision, memory_id in rows)


def _failing(space: Space, watched: Watched) -> Iterator[tuple[str, Changeset]]:
    regressed = StatusChange.objects.filter(regressed=True, probe__space=space, pk__gt=watched.status_change)
    watched.status_change = regressed.aggregate(last=Max("pk", default=watched.status_change))["last"]
    counts = _blamed(regressed.filter(pk__lte=watched.status_change))
    for changeset in space.changesets.filter(revision__in=counts).order_by("revision"):
        failing = plural(counts[changeset.revision], "probe that passed now fails", "probes that passed now fail")
        yield f"{failing}.", changeset


def _failed() -> QuerySet[Run]:
    """Unreported failures. Those that follow one another with no success between are the same trouble."""
    unattended = Run.objects.filter(kind__in=(RunKind.CONSOLIDATION, RunKind.SNAPSHOT), dry_run=False)
    unattended = unattended.filter(cancelled_by="")
    earlier = unattended.filter(space=OuterRef("space"), pk__lt=OuterRef("pk")).order_by("-id").values("status")
    failed = unattended.filter(~Exists(Alert.objects.filter(run=OuterRef("pk"))), status=RunStatus.FAILED)
    return failed.alias(before=Coalesce(Subquery(earlier[:1]), Value("", TextField()))).exclude(before=RunStatus.FAILED)


def _waiting() -> QuerySet[Run]:
    busy = Run.objects.filter(status=RunStatus.RUNNING, lease_until__gt=clock.now() - STALLED_AFTER).values("space")
    unfinished = Run.objects.filter(status__in=(RunStatus.QUEUED, RunStatus.RUNNING)).exclude(space__in=busy)
    return unfinished.filter(created_at__lt=clock.now() - STALLED_AFTER)


def _stalled(space: Space) -> Iterator[tuple[str, Changeset | Run]]:
    last = triggers.last_consolidation(space)
    for run in _failed().filter(space=space).order_by("id"):
        yield f"A {run.kind} run failed. {run.error}", run
    if waiting := _waiting().filter(space=space).order_by("id").first():
        yield f"A run has waited over {STALLED_AFTER.seconds // 60} minutes, and no worker is at it.", waiting
    overdue = clock.now() - timedelta(hours=2 * space.run_every_hours)
    oldest = space.changesets.filter(revision=(last.revision if last else 0) + 1, at__lt=overdue).first()
    if oldest and not tasks.are_running() and triggers.due(space):
        yield f"No run has started in {2 * space.run_every_hours} hours. Beat or the workers have stopped.", oldest
