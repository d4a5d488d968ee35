"""The daily digest: what was cleaned, stopped and lost, and what waits. It holds figures, and never memory text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count

from consolidation import results
from consolidation.models import GateVerdict, Outcome, Proposal, RunKind
from memconsole.core.text import plural
from memconsole.core.vocabulary import Reason, State
from memconsole.health import delivery
from memconsole.health.inbox import Inbox
from memconsole.health.models import Channel, next_midnight
from memconsole.health.summary import Summary
from memconsole.launcher.home import Home
from memconsole.store import clock
from memconsole.store.models import Entry, Space
from memconsole.store.models.ledger import LEFT
from reviews.queues import losses

# A digest is no alarm, so one that did not get through waits longer than an alert does.
RETRY = timedelta(minutes=15)


def send_due() -> None:
    """Sends one message a day to each address, about all the spaces that have it as a channel."""
    now = clock.now()
    by_address = defaultdict(list)
    for channel in _claim(now):
        by_address[channel.url].append(channel)
    for channels in by_address.values():
        if _has_told(channels, now):
            sent = Channel.objects.filter(pk__in=[channel.pk for channel in channels])
            sent.update(digested_until=now, digest_due_at=next_midnight())


@transaction.atomic
def _claim(now: datetime) -> list[Channel]:
    """Puts them off before anything is sent, so a crash can repeat a digest but not lose it."""
    due = Channel.objects.filter(alerts_only=False, digest_due_at__lte=now).select_related("space")
    claimed = list(due.select_for_update(of=["self"], skip_locked=True).order_by("space__name"))
    Channel.objects.filter(pk__in=[channel.pk for channel in claimed]).update(digest_due_at=now + RETRY)
    return claimed


def _has_told(channels: Sequence[Channel], now: datetime) -> bool:
    """False if the message did not get through. After a quiet day there is none to send."""
    told = {channel.space: lines(channel.space, channel.digested_until, now) for channel in channels}
    sections = ["\n".join([space.name, *found]) for space, found in told.items() if found]
    if not sections:
        return True
    body = "\n\n".join([*sections, f"{Home.find().console_url()}/"])
    return delivery.send(channels[0], f"memconsole: the digest of {now.day} {now:%b %Y}", body)


def lines(space: Space, since: datetime, until: datetime) -> list[str]:
    """The digest's lines, one for each heading under which there is something to say."""
    period = (since, until)
    parts = {
        "Cleaned": _cleaned(space, period),
        "Stopped": _stopped(space, period),
        "Lost": _lost(space, period),
        "Waits": _waiting(space),
    }
    return [f"{heading}: {', '.join(found)}." for heading, found in parts.items() if found]


def _counted(*counts: tuple[int, str, str]) -> list[str]:
    return [plural(count, one, many) for count, one, many in counts if count]


def _departures(space: Space, period: tuple[datetime, datetime]) -> Counter[str]:
    left = Entry.objects.filter(LEFT, changeset__space=space, changeset__at__range=period)
    return Counter(dict(left.values_list("reason").annotate(Count("id"))))


def _cleaned(space: Space, period: tuple[datetime, datetime]) -> list[str]:
    return results.done({"done": _departures(space, period)})


def _stopped(space: Space, period: tuple[datetime, datetime]) -> list[str]:
    refused = Proposal.objects.filter(run__space=space, run__finished_at__range=period, outcome=Outcome.REFUSED)
    by_the_gate = refused.filter(run__dry_run=False, gate__in=(GateVerdict.FAILED, GateVerdict.UNVERIFIED))
    screened = Entry.objects.filter(
        changeset__space=space, changeset__at__range=period, previous_state="", state=State.QUARANTINED
    )
    return _counted(
        (by_the_gate.count(), "change refused by the gate", "changes refused by the gate"),
        (
            refused.filter(run__kind=RunKind.SNAPSHOT).count(),
            "write stopped by the guard",
            "writes stopped by the guard",
        ),
        (screened.count(), "note quarantined", "notes quarantined"),
    )


def _lost(space: Space, period: tuple[datetime, datetime]) -> list[str]:
    """A snapshot counts on the day that it was recorded, however old the state that it held."""
    missing = losses.missing(space, list(losses.lossy(space).filter(finished_at__range=period)))
    claims = {(one.memory.id, one.claim): one.verdict for found in missing.values() for one in found}
    unchecked = list(claims.values()).count(losses.UNCHECKED)
    left = _departures(space, period)
    return _counted(
        (len(claims) - unchecked, "claim lost or changed in a rewrite", "claims lost or changed in rewrites"),
        (unchecked, "claim removed or reworded unchecked", "claims removed or reworded unchecked"),
        (left[Reason.FORGET], "memory forgotten on request", "memories forgotten on request"),
        (left[Reason.ERASE], "memory erased", "memories erased"),
    )


def _waiting(space: Space) -> list[str]:
    health = Summary.of(space)
    inbox = Inbox.beside(health)
    return _counted(
        (len(inbox.day.losses), "loss to accept or put back", "losses to accept or put back"),
        (len(inbox.day.decisions), "decision", "decisions"),
        (len(inbox.alerts), "open alert", "open alerts"),
        (health.probes.failing, "failing probe", "failing probes"),
    )
