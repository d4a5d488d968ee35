"""Protecting the memories that call for it. A write has no time for the classifier, so this follows it."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from memconsole.core import speakers
from memconsole.core.vocabulary import Authority, Protection, Reason, State, Tier
from memconsole.engine.relate import kinds
from memconsole.store import spaces
from memconsole.store.cache import Models
from memconsole.store.models import Entry, Evidence, Memory, Space

AT_ONCE = 100
# A request to remember something is looked for in this much of what the user said with it.
SAID_CHARS = 600


def catch_up(models: Models) -> None:
    """Reads all that has been written since the last time."""
    space = spaces.as_it_is_now(models.space)
    # In no order: a run that starts meanwhile then finds in the cache what is read, and does not read the same in step.
    ids = list(_unread(space).order_by("?").values_list("id", flat=True))
    for start in range(0, len(ids), AT_ONCE):
        settle(models, ids[start : start + AT_ONCE])
    behind = Space.objects.filter(pk=space.pk, classified_revision__lt=space.revision)
    behind.update(classified_revision=space.revision)


def settle(models: Models, ids: Sequence[UUID]) -> None:
    """Reads these now, before a gate relies on their protection."""
    unread = _unread(spaces.as_it_is_now(models.space)).filter(pk__in=ids)
    memories = [memory for memory in unread if not speakers.is_borrowed(speakers.of_memory(memory.text))]
    found = dict(zip(memories, kinds.protections([memory.text for memory in memories], models), strict=True))
    lasting = {memory.id: memory for memory in memories if memory.tier > Tier.EPISODIC}
    by_users = Evidence.objects.filter(memory__in=lasting, source__authority__gte=Authority.USER)
    said = list(by_users.exclude(source__quote="").values_list("memory", "source__quote"))
    for (memory_id, _), why in zip(said, kinds.protections([q[:SAID_CHARS] for _, q in said], models), strict=True):
        found |= {lasting[memory_id]: why} if why == Protection.REMEMBER else {}
    for why in filter(None, set(found.values())):
        with spaces.locked(models.space):
            unread.filter(pk__in=[memory.id for memory in found if found[memory] == why]).update(protection=why)


def _unread(space: Space) -> QuerySet[Memory]:
    """Not what its writer has said will not last, what somebody has unprotected, or another's words in a raw event."""
    unprotected = Entry.objects.filter(memory=OuterRef("pk"), reason=Reason.PIN)
    not_the_users = Evidence.objects.filter(memory=OuterRef("pk"), source__authority__lt=Authority.USER)
    new = space.memories.filter(revision__gt=space.classified_revision, state=State.CURRENT, protection="")
    lasting = new.filter(~Exists(unprotected), expires_at=None, tier__gt=Tier.WORKING)
    return lasting.exclude(Exists(not_the_users), tier=Tier.EPISODIC)
