"""The daily digest: what was cleaned, stopped and lost, and what waits. It holds figures, and never memory text."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count

from consolidation import results
from consolidation.models import GateVerdict, Outcome, Proposal, RunKind
from memconsole.core.text import plural
from memconsole.core.vocabulary import Reason, State
from memconsole.health import delivery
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
        sections = list(filter(None, (_section(channel.space, (channel.digested_until, now)) for channel in channels)))
        title = f"memconsole: the digest of {now.day} {now:%b %Y}"
        # After a quiet day there is nothing to send.
        if not sections or delivery.send(channels[0], title, "\n\n".join([*sections, f"{Home.find().console_url()}/"])):
            sent = Channel.objects.filter(pk__in=[channel.pk for channel in channels])
            sent.update(digested_until=now, digest_due_at=next_midnight())


@transaction.atomic
def _claim(now: datetime) -> list[Channel]:
    """Puts them off before anything is sent, so a crash can repeat a digest but not lose it."""
    due = Channel.objects.filter(alerts_only=False, digest_due_at__lte=now).select_related("space")
    claimed = list(due.select_for_update(of=["self"], skip_locked=True).order_by("space__name"))
    Channel.objects.filter(pk__in=[channel.pk for channel in claimed]).update(digest_due_at=now + RETRY)
    return claimed


def _section(space: Space, period: tuple[datetime, datetime]) -> str:
    """The space's name, and a line for each heading under which there is something to say. Empty if there is none."""
    entries, health = Entry.objects.filter(changeset__space=space, changeset__at__range=period), Summary(space)
    left = Counter(dict(entries.filter(LEFT).values_list("reason").annotate(Count("id"))))
    refused = Proposal.objects.filter(run__space=space, run__finished_at__range=period, outcome=Outcome.REFUSED)
    by_the_gate = refused.filter(run__dry_run=False, gate__in=(GateVerdict.FAILED, GateVerdict.UNVERIFIED))
    by_the_guard = refused.filter(run__kind=RunKind.SNAPSHOT)
    screened = entries.filter(previous_state="", state=State.QUARANTINED)
    # A snapshot counts on the day that it was recorded, however old the state that it held.
    missing = losses.missing(space, list(losses.lossy(space).filter(finished_at__range=period)))
    claims = {(one.memory.id, one.claim): one.verdict for found in missing.values() for one in found}
    unchecked = list(claims.values()).count(losses.UNCHECKED)
    parts = {
        "Cleaned": results.done({"done": left}),
        "Stopped": _counted(
            (by_the_gate.count(), "change refused by the gate", "changes refused by the gate"),
            (by_the_guard.count(), "write stopped by the guard", "writes stopped by the guard"),
            (screened.count(), "note quarantined", "notes quarantined"),
        ),
        "Lost": _counted(
            (len(claims) - unchecked, "claim lost or changed in a rewrite", "claims lost or changed in rewrites"),
            (unchecked, "claim removed or reworded unchecked", "claims removed or reworded unchecked"),
            (left[Reason.FORGET], "memory forgotten on request", "memories forgotten on request"),
            (left[Reason.ERASE], "memory erased", "memories erased"),
        ),
        "Waits": _counted(
            (len(health.inbox.day.losses), "loss to accept or put back", "losses to accept or put back"),
            (len(health.inbox.day.decisions), "decision", "decisions"),
            (len(health.inbox.alerts), "open alert", "open alerts"),
            (health.probes.failing, "failing probe", "failing probes"),
        ),
    }
    lines = [f"{heading}: {', '.join(found)}." for heading, found in parts.items() if found]
    return "\n".join([space.name, *lines]) if lines else ""


def _counted(*counts: tuple[int, str, str]) -> list[str]:
    return [plural(count, one, many) for count, one, many in counts if count]
