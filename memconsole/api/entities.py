"""Routes for the names in a space. Aliases change what recall finds without the gate, so they are an admin's to set."""

from django.http import HttpRequest
from ninja import Router

from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Body, Json, idempotent, one, open_space, page
from memconsole.store import entities
from memconsole.store.models import Entity, Space

router = Router()


class AliasIn(Body):
    name: str
    """Another name for the entity. No memory needs to hold it yet."""


def _shown(entity: Entity) -> Json:
    aliases = [{"id": str(alias.pk), "name": alias.name} for alias in entity.aliases.all()]
    return {"id": str(entity.pk), "name": entity.name, "aliases": sorted(aliases, key=lambda alias: alias["name"])}


def _by_id(space: Space, entity_id: str) -> Json:
    entity = one(space.entities.all(), entity_id)
    return _shown(entity.alias_of or entity)


@router.get("/{space}/entities", response=replies.Page[replies.Entity])
def list_entities(request: HttpRequest, space: str, cursor: str | None = None) -> Json:
    """The people, places and things that memories name, each with its aliases."""
    found = open_space(request, space, KeyRole.READ).entities.filter(alias_of=None)
    return page(found.prefetch_related("aliases"), cursor, _shown)


@router.post("/{space}/entities/{entity_id}/join", response=replies.Entity)
@idempotent(_by_id)
def join_alias(request: HttpRequest, space: str, entity_id: str, body: AliasIn) -> str:
    """Makes a name an alias of the entity, so that a query for either finds both. For admins."""
    entity = one(open_space(request, space, KeyRole.ADMIN).entities.all(), entity_id)
    entities.join(entity, body.name)
    return str(entity.pk)


@router.post("/{space}/entities/{entity_id}/split", response=replies.Entity)
@idempotent(_by_id)
def split_alias(request: HttpRequest, space: str, entity_id: str) -> str:
    """Makes the alias with this id an entity of its own again. For admins."""
    alias = one(open_space(request, space, KeyRole.ADMIN).entities.all(), entity_id)
    entities.split_off(alias)
    return str(alias.pk)
