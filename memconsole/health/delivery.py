"""Sending alerts through Apprise. Each is tried until it gets through, so a crash can repeat one but not lose it."""

import re
from datetime import timedelta
from urllib.parse import parse_qs

import apprise
from django.db.models import F

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.health import alerts
from memconsole.health.models import Alert, Channel, Delivery
from memconsole.launcher.home import Home
from memconsole.store import clock
from memconsole.store.models import Space

# The wait doubles with each attempt. The first is also how long a sender has before another may take over.
FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(hours=1)
QUOTED_MEMORIES, QUOTED_CHARS = 5, 200
# With these, Apprise would read a file on the server, which a space's admin has no right to.
_READS_FILES = {"template", "attach", "attachment", "keyfile", "pgpkey", "subfile"}


def add_channel(space: Space, url: str, **options: object) -> None:
    check_url(url)
    if space.channels.filter(url=url).exists():
        raise InvalidInput("This address is already a channel.")
    if space.channels.count() >= limits.CHANNELS_PER_SPACE:
        raise InvalidInput(f"A space has {limits.CHANNELS_PER_SPACE} channels at most.")
    space.channels.create(url=url, **options)


def check_url(url: str) -> None:
    if named := _READS_FILES & {name.lower() for name in parse_qs(url.partition("?")[2].replace(";", "&"))}:
        raise InvalidInput(f"The option {min(named)} reads a file on the server, and is not allowed.")
    if not apprise.Apprise.instantiate(url):
        if scheme := re.match(r"(?i)http(s?)://", url):
            raise InvalidInput(f"For a webhook that takes JSON, write json{scheme[1]}:// in place of {scheme[0]}")
        raise InvalidInput(
            "Apprise does not know this address. It looks like slack://TOKEN/#channel, "
            "mailtos://user:password@example.com or jsons://example.com/hook."
        )


def label(channel: Channel) -> str:
    """The service and its host. The rest of the address may be a credential."""
    service = apprise.Apprise.instantiate(channel.url)
    is_host = (
        service and "." in (service.host or "") and channel.url.lower().startswith(("json", "xml", "form", "mailto"))
    )
    return f"{service.service_name}{f' at {service.host}' * bool(is_host)}" if service else "Unknown service"


def send(channel: Channel, title: str, body: str) -> bool:
    sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="memconsole", async_mode=False))
    service = apprise.Apprise.instantiate(channel.url, asset=sender.asset)
    return bool(service and sender.add(service) and sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT))


def send_due() -> None:
    owed = Delivery.objects.filter(sent_at=None, due_at__lte=clock.now())
    failing = set()
    for delivery in owed.select_related("channel", "alert__space", "alert__changeset").order_by("id"):
        row = Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts)
        wait = min(FIRST_RETRY * 2 ** min(delivery.attempts, 10), LONGEST_RETRY)
        is_ours = row.update(attempts=F("attempts") + 1, due_at=clock.now() + wait)
        if not is_ours or delivery.channel_id in failing:  # one time-out a round is enough
            continue
        if send(delivery.channel, *_message(delivery.alert, delivery.channel)):
            Delivery.objects.filter(pk=delivery.pk).update(sent_at=clock.now())
        else:
            failing.add(delivery.channel_id)


def _message(alert: Alert, channel: Channel) -> tuple[str, str]:
    """Memory text is read when it is sent and never kept, so an erasure reaches what is still owed."""
    lines = [alert.summary]
    if channel.include_text and alert.changeset:
        left = alerts.lost(alert).exclude(memory__text="").order_by("id")
        texts = left.values_list("memory__text", flat=True)[:QUOTED_MEMORIES]
        lines += [f"- {_inert(text)[:QUOTED_CHARS]}" for text in texts]
        if (more := left.count() - QUOTED_MEMORIES) > 0:
            lines.append(f"And {more:,} more.")
    lines.append(f"{Home.find().console_url()}/spaces/{alert.space}/alerts/")
    return f"memconsole: {alert.kind} in {alert.space}", "\n".join(lines)


def _inert(text: str) -> str:
    """Chat services read these characters as mentions and links."""
    return " ".join(text.split()).translate(str.maketrans("@<>[]", "＠‹›［］"))
