from datetime import datetime, timedelta
from enum import StrEnum

from django.db import models
from django.db.models import Q

from consolidation.models import Run
from memconsole.store import clock
from memconsole.store.models import Changeset, Space
from memconsole.store.models.choices import choices


class AlertKind(StrEnum):
    SHRINK = "shrink"
    TURNOVER = "turnover"
    FAILING = "failing"
    PROTECTED = "protected"
    FLOOD = "flood"
    STALLED = "stalled"


class Alert(models.Model):
    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="alerts")
    kind = models.TextField(choices=choices(AlertKind))
    at = models.DateTimeField()  # of its cause, which is a change or a run
    changeset = models.ForeignKey(Changeset, models.PROTECT, null=True, related_name="alerts", db_index=False)
    run = models.OneToOneField(Run, models.PROTECT, null=True, related_name="+")
    began = models.PositiveBigIntegerField(null=True)  # the first revision of a loss that took several
    summary = models.TextField()  # figures, and never memory text
    acknowledged_by = models.TextField(blank=True)
    acknowledged_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="alert_once", fields=["changeset", "kind"]),
            models.CheckConstraint(name="alert_has_cause", condition=~Q(changeset=None, run=None)),
        ]


class Watched(models.Model):
    """How far a space's ledger and probe history have been searched for alerts."""

    space = models.OneToOneField(Space, models.PROTECT, primary_key=True, related_name="watched")
    revision = models.PositiveBigIntegerField(default=0)
    status_change = models.PositiveBigIntegerField(default=0)


def next_midnight() -> datetime:
    return clock.now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)


class Channel(models.Model):
    """Where a space's alerts and its daily digest are sent."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="channels")
    url = models.TextField()  # Apprise's, which holds the credentials
    include_text = models.BooleanField(default=False)
    created_by = models.TextField()
    alerts_only = models.BooleanField(default=False)  # and no digest
    digested_until = models.DateTimeField(default=clock.now)  # where the next digest starts
    digest_due_at = models.DateTimeField(default=next_midnight)

    @property
    def owes_a_digest(self) -> bool:
        """Whether a digest has been tried since midnight, and has not got through."""
        return not self.alerts_only and self.digested_until < next_midnight() - timedelta(days=1) < self.digest_due_at


class Delivery(models.Model):
    """Written with its alert, so that no crash can fall between raising one and owing its message."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=clock.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(name="delivery_owed", fields=["due_at"], condition=Q(sent_at=None))]
