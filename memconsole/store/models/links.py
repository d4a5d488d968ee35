"""How memories relate: through the entities that they name, and as rules and their exceptions."""

from django.db import models
from django.db.models import F, Q

from memconsole.store.models.memories import Memory
from memconsole.store.models.spaces import Space


class Entity(models.Model):
    """A name. People can make it an alias of another, and its mentions stay with it, so a split loses nothing."""

    space = models.ForeignKey(Space, models.PROTECT, related_name="entities", db_index=False)
    key = models.TextField()
    name = models.TextField()
    alias_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="aliases")
    joined_at = models.DateTimeField(null=True)  # the next run then compares the entity's memories afresh

    class Meta:
        indexes = [models.Index(name="entity_aliases", fields=["space"], condition=Q(alias_of__isnull=False))]
        constraints = [
            models.UniqueConstraint(name="entity_once", fields=["space", "key"]),
            models.CheckConstraint(name="not_its_own_alias", condition=~Q(alias_of=F("id"))),
        ]


class Mention(models.Model):
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions", db_index=False)
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="mentions")

    class Meta:
        constraints = [models.UniqueConstraint(name="mention_once", fields=["entity", "memory"])]


class ExceptionLink(models.Model):
    """It passes to the successors of either side, and counts while both are current."""

    rule = models.ForeignKey(Memory, models.PROTECT, related_name="exception_links", db_index=False)
    exception = models.ForeignKey(Memory, models.PROTECT, related_name="rule_links")

    class Meta:
        constraints = [models.UniqueConstraint(name="exception_once", fields=["rule", "exception"])]
