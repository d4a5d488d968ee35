"""What agents offer to the store and ask of it. Neither changes a memory, so neither is in the ledger."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memconsole.store import clock
from memconsole.store.models.spaces import Space


class Intake(models.Model):
    """What became of one day's notes."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="intake", db_index=False)
    day = models.DateField()
    stored = models.PositiveIntegerField(default=0)
    folded = models.PositiveIntegerField(default=0)
    quarantined = models.PositiveIntegerField(default=0)
    dropped = models.PositiveIntegerField(default=0)  # sentences of raw events that said nothing

    class Meta:
        constraints = [models.UniqueConstraint(name="intake_once", fields=["space", "day"])]


class Recall(models.Model):
    """A real recall: one that reinforced what it returned."""

    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="recall_log", db_index=False)
    at = models.DateTimeField(default=clock.now)
    actor = models.TextField()
    query = models.TextField(blank=True)  # blank once erased
    memory_ids = ArrayField(models.UUIDField())
    tokens = models.PositiveIntegerField()
    cache_hit = models.BooleanField()  # the query did not have to be embedded

    class Meta:
        indexes = [models.Index(name="recall_times", fields=["space", "at"])]
