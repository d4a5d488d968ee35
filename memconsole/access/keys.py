"""Keys for agents. Only a key's hash is stored, so it is shown once."""

import secrets
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from memconsole.access import rates
from memconsole.access.models import Key, KeyRole
from memconsole.core import limits
from memconsole.core.errors import Forbidden, NotFound, RateLimited, UserError
from memconsole.core.text import check_storable, digest
from memconsole.core.vocabulary import Actor
from memconsole.store import clock, prepared, spaces
from memconsole.store.models import Space

LABEL_CHARS = 11
# The rule of `spaces_of`, as a statement that can be prepared. Change both together.
_OPENED = "name = %s AND (%s OR id IN (SELECT space_id FROM access_key_spaces WHERE key_id = %s))"


class Caller(NamedTuple):
    """A key that has been admitted, and the space that it has opened."""

    key: Key
    space: Space

    @property
    def actor(self) -> Actor:
        return self.key.actor


class NoKey(UserError):
    status = 401

    def __init__(self, cause: str = "") -> None:
        super().__init__(f"{cause or 'Send a key as `Authorization: Bearer KEY`.'} `memconsole key create` makes one.")


@transaction.atomic
def create(role: KeyRole, *limited_to: Space, name: str = "", made_by: User | None = None) -> str:
    """Without a space, the key opens every space and can create more."""
    secret, name = f"mc_{secrets.token_hex(24)}", check_storable(" ".join(name.split()), "name", limits.NAME_CHARS)
    key = Key.objects.create(
        digest=digest(secret),
        label=secret[:LABEL_CHARS],
        role=role,
        name=name,
        every_space=not limited_to,
        made_by=made_by,
    )
    key.spaces.set(limited_to)
    return secret


def find(secret: str) -> Key | None:
    if not secret.isascii():
        return None
    return next(prepared.objects(Key, "digest = %s AND revoked_at IS NULL", digest(secret)), None)


def admit(authorization: str) -> Key:
    """The key in an Authorization header, with the request counted against its limit. Mem0's client says Token."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() not in ("bearer", "token") or not (key := find(secret)):
        is_revoked = secret.isascii() and Key.objects.filter(digest=digest(secret)).exclude(revoked_at=None).exists()
        raise NoKey("This key has been revoked." if is_revoked else "")
    rates.count(f"key:{key.pk}", limits.REQUESTS_PER_MINUTE)
    return key


def challenge(error: UserError) -> dict[str, str]:
    """The headers that tell a caller who was not admitted what to do."""
    if isinstance(error, RateLimited):
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, NoKey) else {}


def revoke(label: str) -> None:
    if not Key.objects.filter(label=label[:LABEL_CHARS], revoked_at=None).update(revoked_at=clock.now()):
        raise NotFound(f"No key in use starts with {label[:LABEL_CHARS]!r}.")


@transaction.atomic
def withdraw(key: Key, space: Space) -> None:
    """Shuts the key out of one space, which is as far as that space's admins reach. With none left, it is revoked."""
    key = Key.objects.select_for_update().get(pk=key.pk)
    key.spaces.remove(space)
    if not key.every_space and not key.spaces.exists():
        Key.objects.filter(pk=key.pk).update(revoked_at=clock.now())


def require_role(key: Key, role: KeyRole) -> None:
    if not key.can(role):
        raise Forbidden(f"This needs a key with the role {role}, and this key's role is {key.role}.")


def spaces_of(key: Key) -> QuerySet[Space]:
    return Space.objects.all() if key.every_space else key.spaces.all()


def space_for(key: Key, name: str, role: KeyRole) -> Space:
    """To a key for another space, the space does not exist."""
    space = spaces.looked_up(name, prepared.objects(Space, _OPENED, name, key.every_space, key.pk))
    require_role(key, role)
    return space


def only_space(key: Key, advice: str) -> Space:
    """For a caller that names no space."""
    found = list(key.spaces.all()[:2])
    if len(found) != 1:
        raise UserError(f"This key is not limited to one space. {advice}")
    return found[0]
