"""Memories that the store holds with a reservation."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memconsole.core.vocabulary import State
from memconsole.store import clock
from memconsole.store.models.memories import Memory
from memconsole.store.models.spaces import Space
from memconsole.text.screening import secrets


class Withheld(models.Model):
    """What was written for a quarantined memory. The memory itself holds only masked text, so nothing else can leak."""

    memory = models.OneToOneField(Memory, models.PROTECT, primary_key=True, related_name="withheld")
    kinds = ArrayField(models.TextField())
    original = models.JSONField()

    @property
    def instruction(self) -> str:
        """The text with its planted instruction showing, for a person to judge. Secrets stay masked."""
        return secrets.mask(self.original["text"], instructions=False) if secrets.INSTRUCTION in self.kinds else ""


class Dispute(models.Model):
    """Two memories that cannot both be true. Both stay current until a person decides."""

    id = models.UUIDField(primary_key=True, default=clock.new_id)
    space = models.ForeignKey(Space, models.PROTECT, related_name="disputes")
    older = models.ForeignKey(Memory, models.PROTECT, related_name="+", db_index=False)
    newer = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    how = models.TextField()
    both_kept = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now)

    ANNOUNCED = "the newer tells of a change that ends the older"  # a value of `how`
    OPEN = models.Q(both_kept=False, older__state=State.CURRENT, newer__state=State.CURRENT)

    class Meta:
        constraints = [models.UniqueConstraint(name="dispute_once", fields=["older", "newer"])]

    @property
    def in_order(self) -> list[Memory]:
        """Older, then newer, as they now stand: a repeat can turn the order round."""
        return sorted([self.older, self.newer], key=lambda memory: (memory.last_observed_at, memory.id))


class Ruling(models.Model):
    """A person's answer where the judge was unsure of a claim and some texts. It holds digests, never text."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="rulings")
    proposal_id = models.UUIDField()  # that asked
    key = models.TextField()  # with `texts`, what compare.question gives
    texts = ArrayField(models.TextField())
    holds = models.BooleanField()
    actor = models.TextField()
    created_at = models.DateTimeField(default=clock.now)
