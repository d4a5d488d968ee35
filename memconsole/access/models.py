from enum import StrEnum

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from memconsole.core.vocabulary import Actor, ActorKind, KeyRole
from memconsole.store import clock
from memconsole.store.models import Space
from memconsole.store.models.choices import choices, one_of


class Key(models.Model):
    digest = models.TextField(unique=True)
    label = models.TextField()  # the key's first characters, to tell keys apart
    role = models.TextField(choices=choices(KeyRole))
    name = models.TextField(blank=True, default="")  # what it is for
    spaces = models.ManyToManyField(Space, related_name="keys")
    every_space = models.BooleanField(default=False)  # its own field, so that losing its last space opens nothing
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")  # on a page
    created_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [one_of("key_role", "role", KeyRole)]

    @property
    def actor(self) -> Actor:
        return Actor(ActorKind.KEY, self.label)

    def can(self, role: KeyRole) -> bool:
        ranks = list(KeyRole)
        return ranks.index(KeyRole(self.role)) >= ranks.index(role)


class Receipt(models.Model):
    """What a request did, for answering it again. It holds ids and never text, so erasure need not reach it."""

    key = models.ForeignKey(Key, models.CASCADE, related_name="receipts", db_index=False)
    name = models.TextField()  # a keyed hash, as is the request
    request = models.TextField(blank=True)
    ids = models.JSONField(null=True, encoder=DjangoJSONEncoder)  # null while the request is under way
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="receipt_once", fields=["key", "name"])]


class MemberRole(StrEnum):
    """A person's role in a space. Each can do all that the one before it can."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Membership(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    space = models.ForeignKey(Space, models.PROTECT, related_name="memberships")
    role = models.TextField(choices=choices(MemberRole))

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_role_per_space", fields=["user", "space"]),
            one_of("membership_role", "role", MemberRole),
        ]


class LoginLink(models.Model):
    digest = models.TextField(unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires_at = models.DateTimeField()
