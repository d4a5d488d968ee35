"""Resolving the names in memories to entities, and joining and splitting their aliases."""

import re
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from memconsole.core import limits
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.text import clean
from memconsole.core.vocabulary import State
from memconsole.store import bulk, clock, prepared, spaces
from memconsole.store.models import Entity, Memory, Mention, Space
from memconsole.text import entities
from memconsole.text.aliases import Aliases

_JOINED = """
    SELECT alias.name, main.name FROM store_entity alias JOIN store_entity main ON main.id = alias.alias_of_id
    WHERE alias.space_id = %s AND alias.alias_of_id IS NOT NULL ORDER BY alias.id
"""


def aliases_of(space: Space) -> Aliases:
    return Aliases(prepared.run(_JOINED, space.pk))


def record(space: Space, memories: Sequence[Memory]) -> None:
    """Call it inside `spaces.locked`. A name that people have joined is found in any letter case."""
    aliases = aliases_of(space)
    named = {m.id: {entities.key(k): k for k in aliases.keys_in(m.text)} | entities.names(m.text) for m in memories}
    wanted = {key: name for names in reversed(named.values()) for key, name in names.items()}
    ids = dict(space.entities.filter(key__in=wanted).values_list("key", "id"))
    new = Entity.objects.bulk_create(
        Entity(space=space, key=k, name=name) for k, name in wanted.items() if k not in ids
    )
    ids |= {entity.key: entity.pk for entity in new}
    bulk.insert(Mention(entity_id=ids[key], memory_id=i) for i, names in named.items() for key in names)


def names_of(entity: Entity) -> QuerySet[Entity]:
    """The main one and its aliases."""
    main = entity.alias_of_id or entity.pk
    return Entity.objects.filter(Q(pk=main) | Q(alias_of=main))


def memories_of(entity: Entity) -> QuerySet[Memory]:
    return Memory.objects.filter(pk__in=Mention.objects.filter(entity__in=names_of(entity)).values("memory"))


def join(entity: Entity, name: str) -> None:
    """Makes the name, with any aliases that it has, an alias of the entity."""
    name = " ".join(clean(name, "The name", limits.NAME_CHARS).split())
    if len(entities.key(name)) < 2:
        raise InvalidInput("A name needs two characters or more.")
    with spaces.locked(entity.space) as space:
        main = names_of(Entity.objects.get(pk=entity.pk)).get(alias_of=None)
        other = space.entities.get_or_create(key=entities.key(name), defaults={"name": name})[0]
        if main in names_of(other):
            raise Conflict(f"{other.name} is already a name of this entity.")
        names_of(other).update(alias_of=main, joined_at=clock.now())
        holding = space.memories.filter(text__icontains=name, index__isnull=False).exclude(state=State.ERASED)
        whole = re.compile(entities.pattern(name), re.I)
        found = [
            Mention(entity=other, memory_id=i) for i, text in holding.values_list("id", "text") if whole.search(text)
        ]
        Mention.objects.bulk_create(found, ignore_conflicts=True)
        spaces.retest(space)


def split_off(alias: Entity) -> None:
    with spaces.locked(alias.space) as space:
        space.entities.filter(pk=alias.pk).update(alias_of=None)
        spaces.retest(space)


def drop(space: Space, ids: Sequence[int]) -> None:
    """An entity that loses its main name goes on under another."""
    for main in space.entities.filter(pk__in=ids, aliases__isnull=False).distinct():
        heir = main.aliases.exclude(pk__in=ids).order_by("id").first()
        main.aliases.exclude(pk=heir.pk if heir else 0).update(alias_of=heir)
        space.entities.filter(alias_of=main).update(alias_of=None)
    space.entities.filter(pk__in=ids).delete()
