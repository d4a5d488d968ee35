"""The ledger: every changeset that landed, and what it did to each memory. It holds ids, never memory text."""

from enum import StrEnum

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models

from memconsole.core.vocabulary import Reason, State
from memconsole.store import clock
from memconsole.store.models.choices import choices, one_of
from memconsole.store.models.spaces import Space

# The entries by which a memory stopped being current, and became so.
LEFT = models.Q(previous_state=State.CURRENT) & ~models.Q(state=State.CURRENT)
ENTERED = models.Q(state=State.CURRENT) & ~models.Q(previous_state=State.CURRENT)


class EntryKind(StrEnum):
    ADD = "add"
    UPDATE = "update"
    DELETE = "delete"


def append_only() -> pgtrigger.Protect:
    return pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)


class Changeset(models.Model):
    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="changesets", db_index=False)
    revision = models.PositiveBigIntegerField()
    actor = models.TextField()
    reason = models.TextField(choices=choices(Reason))
    at = models.DateTimeField()
    reverts = models.ForeignKey("self", models.PROTECT, null=True, related_name="reversals")
    in_part = models.BooleanField(default=False)  # it reverts only some of that changeset
    # The space after it landed, and how many memories entered and left.
    size = models.PositiveIntegerField()
    chars = models.PositiveBigIntegerField()
    entered = models.PositiveIntegerField()
    left = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(name="changeset_times", fields=["space", "at"])]
        constraints = [
            models.UniqueConstraint(name="revision_once", fields=["space", "revision"]),
            models.CheckConstraint(name="changeset_has_actor", condition=~models.Q(actor="") & ~models.Q(reason="")),
        ]
        triggers = [append_only()]

    @property
    def reverted_by(self) -> "Changeset | None":
        """A revert that was itself reverted no longer counts."""
        return next((revert for revert in self.reversals.filter(in_part=False) if not revert.reverted_by), None)


class Entry(models.Model):
    changeset = models.ForeignKey(Changeset, models.PROTECT, related_name="entries")
    memory = models.ForeignKey("store.Memory", models.PROTECT, related_name="entries")
    kind = models.TextField(choices=choices(EntryKind))
    reason = models.TextField(choices=choices(Reason))
    previous_state = models.TextField(choices=choices(State), blank=True)  # blank for a new memory
    state = models.TextField(choices=choices(State))
    successors = ArrayField(models.UUIDField(), default=list)
    # {field: [old, new]} for the times, protection and other values that changed.
    amended = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(name="entry_departures", fields=["changeset", "id"], condition=~models.Q(state="current"))
        ]
        constraints = [one_of("entry_kind", "kind", EntryKind), one_of("entry_state", "state", State)]
        triggers = [append_only()]
