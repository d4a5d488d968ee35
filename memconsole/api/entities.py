"""Routes for the names in a space. Aliases change what recall finds without the gate, so they are an admin's to set."""

from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter, one, page
from memconsole.schemas.inputs import Body
from memconsole.store import entities
from memconsole.store.models import Entity, Space

router = SpaceRouter()


class AliasIn(Body):
    name: str
    """Another name for the entity. No memory needs to hold it yet."""


def _shown(entity: Entity) -> Json:
    aliases = [{"id": str(alias.pk), "name": alias.name} for alias in entity.aliases.all()]
    return {"id": str(entity.pk), "name": entity.name, "aliases": sorted(aliases, key=lambda alias: alias["name"])}


def _by_id(space: Space, entity_id: str) -> Json:
    entity = one(space.entities, entity_id)
    return _shown(entity.alias_of or entity)


@router.route("GET", "/entities", KeyRole.READ, replies.Page[replies.Entity])
def list_entities(caller: Caller, cursor: str | None = None) -> Json:
    """The people, places and things that memories name, each with its aliases."""
    return page(caller.space.entities.filter(alias_of=None).prefetch_related("aliases"), cursor, _shown)


@router.route("POST", "/entities/{entity_id}/join", KeyRole.ADMIN, replies.Entity, _by_id)
def join_alias(caller: Caller, entity_id: str, body: AliasIn) -> str:
    """Makes a name an alias of the entity, so that a query for either finds both. For admins."""
    entity = one(caller.space.entities, entity_id)
    entities.join(entity, body.name)
    return str(entity.pk)


@router.route("POST", "/entities/{entity_id}/split", KeyRole.ADMIN, replies.Entity, _by_id)
def split_alias(caller: Caller, entity_id: str) -> str:
    """Makes the alias with this id an entity of its own again. For admins."""
    alias = one(caller.space.entities, entity_id)
    entities.split_off(alias)
    return str(alias.pk)
