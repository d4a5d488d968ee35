"""Keys for agents. Only a key's hash is stored, so it is shown once."""

import secrets

from django.db.models import QuerySet

from memconsole.access.models import Key, KeyRole
from memconsole.core.errors import Forbidden, NotFound
from memconsole.core.text import digest
from memconsole.store import clock, spaces
from memconsole.store.models import Space

LABEL_CHARS = 11


def create(role: KeyRole, space: Space | None = None) -> str:
    secret = f"mc_{secrets.token_hex(24)}"
    Key.objects.create(digest=digest(secret), label=secret[:LABEL_CHARS], role=role, space=space)
    return secret


def find(secret: str) -> Key | None:
    return Key.objects.filter(digest=digest(secret), revoked_at=None).first() if secret.isascii() else None


def revoke(label: str) -> None:
    if not Key.objects.filter(label=label[:LABEL_CHARS], revoked_at=None).update(revoked_at=clock.now()):
        raise NotFound(f"No key in use starts with {label[:LABEL_CHARS]!r}.")


def require_role(key: Key, role: KeyRole) -> None:
    ranks = list(KeyRole)
    if ranks.index(KeyRole(key.role)) < ranks.index(role):
        raise Forbidden(f"This needs a key with the role {role}, and this key's role is {key.role}.")


def spaces_of(key: Key) -> QuerySet[Space]:
    return Space.objects.filter(pk=key.space_id) if key.space_id else Space.objects.all()


def space_for(key: Key, name: str, role: KeyRole) -> Space:
    """To a key for another space, the space does not exist."""
    space = spaces.find(name, among=spaces_of(key))
    require_role(key, role)
    return space
