"""People, and the one-time links that sign them in."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from memconsole.access.models import LoginLink
from memconsole.core.errors import NotFound
from memconsole.core.text import digest
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.store.models import Space

OWNER = "owner"
BY_LINK = "signed_in_by_link"  # in the session
LINK_LIFETIME = timedelta(hours=12)


def actor(user: User) -> Actor:
    return Actor(ActorKind.PERSON, user.username)


def spaces_of(user: User) -> QuerySet[Space]:
    return Space.objects.all() if user.is_superuser else Space.objects.filter(memberships__user=user)


def named(username: str) -> User | None:
    """Finds an account by its name in any letter case.

    Of two accounts that differ only in case, the one that is spelled so.
    """
    alike = User.objects.filter(username__iexact=username).order_by("pk")
    return alike.filter(username=username).first() or alike.first()


def create_login_token(username: str = OWNER) -> str:
    """The owner, who has no password, is created on first use."""
    if username == OWNER:
        User.objects.get_or_create(username=OWNER, defaults={"is_superuser": True, "password": make_password(None)})
    user = named(username)
    if not user or not user.is_active:
        raise NotFound(f"There is no person named {username!r}.")
    token = secrets.token_urlsafe(32)
    LoginLink.objects.filter(expires_at__lt=timezone.now()).delete()
    LoginLink.objects.create(digest=digest(token), user=user, expires_at=timezone.now() + LINK_LIFETIME)
    return token


def redeem_login_token(token: str) -> User | None:
    usable = LoginLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now(), user__is_active=True)
    link = usable.select_related("user").first()
    return link.user if link and link.delete()[0] else None  # of two requests at once, only one deletes it
