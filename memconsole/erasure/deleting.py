"""Deleting a space, with all that it holds."""

import json
from contextlib import suppress
from graphlib import TopologicalSorter

import pgtrigger
from django.db import DatabaseError, connection, transaction
from django.db.models import Func, Q, QuerySet, TextField, UUIDField, Value
from django.db.models.functions import Cast
from psycopg.errors import LockNotAvailable

from memconsole.access.models import Key, Receipt
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.guard.journal import Journal
from memconsole.health import sources
from memconsole.launcher.home import Home
from memconsole.ml import embedder
from memconsole.store import outages, resident, spaces
from memconsole.store.models import Space
from memconsole.transfer import tables

# A writer gets in the way only within a short transaction of its own, but busy agents start one after another.
ATTEMPTS = 30
# Between them, the two lists name every table that belongs to a space. A test holds them to that.
_TABLES = (*tables.EXPORTED, *tables.LEFT_OUT)
_FORBID_DELETING = ("store.Memory:never_deleted", "store.Changeset:append_only", "store.Entry:append_only")
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def delete_space(space: Space, confirm: str) -> None:
    """Deletes the space in one transaction. `confirm` is its name, as the caller typed it."""
    if not any(_has_deleted(space, confirm) for _ in range(ATTEMPTS)):
        raise Conflict(f"{space} is being written to, and nothing was deleted. Stop its agents, and try again.")
    sources.drop(space)
    _drop_guard_snapshots(confirm)
    embedder.forget_queries()
    resident.drop(space)


def _has_deleted(space: Space, confirm: str) -> bool:
    """False if a worker got in the way, by adding a row or by holding one while it waited for the space."""
    try:
        with pgtrigger.ignore(*_FORBID_DELETING), transaction.atomic():
            _delete(space, confirm)
    except DatabaseError as error:
        if outages.has_lost_a_race(error) or isinstance(error.__cause__, LockNotAvailable):
            return False
        raise
    return True


def _delete(space: Space, confirm: str) -> None:
    # The strongest lock: a writer that is under way finishes first, and a later one finds no space.
    space = spaces.as_it_is_now(space, Space.objects.select_for_update())
    if confirm != space.name:
        raise InvalidInput(f"To delete this space, confirm with its name, {space}. Nothing was deleted.")
    with connection.cursor() as cursor:  # sooner than PostgreSQL looks for a deadlock, so the other side goes on
        cursor.execute("SET LOCAL lock_timeout = '300ms'")
    _delete_receipts(space)
    Key.objects.filter(pk__in=own_keys(space)).delete()
    for table in _dependants_first():
        # Django's `delete` would load every row, and refuse those that are protected.
        tables.rows_of(table, space).order_by()._raw_delete(connection.alias)


def own_keys(space: Space) -> QuerySet[Key]:
    """The keys that open this space and no other."""
    return space.keys.filter(every_space=False).exclude(spaces__in=Space.objects.exclude(pk=space.pk))


def _delete_receipts(space: Space) -> None:
    """A request that is sent again to a new space of this name must be carried out, not answered with old ids."""
    first_id = Func(Cast("ids", TextField()), Value(_UUID), function="substring")
    is_about_it = Q()
    for rows in (space.memories, space.runs, space.events, space.probes, space.measurements):
        is_about_it |= Q(first_id__in=rows.values("pk"))
    Receipt.objects.alias(first_id=Cast(first_id, UUIDField())).filter(is_about_it).delete()


def _dependants_first() -> list[str]:
    """A table's rows are found through those that they belong to, which must therefore go later."""
    links = {table: [one for one in tables.fields_of(table).values() if one.is_relation] for table in _TABLES}
    owners = {table: [tables.name_of(one.related_model) for one in links[table] if not one.null] for table in _TABLES}
    return [table for table in TopologicalSorter(owners).static_order() if table in _TABLES][::-1]


def _drop_guard_snapshots(name: str) -> None:
    """Deletes the snapshots that the guard has left for the space, which would bring it back."""
    home = Home.find()
    if not (home.path / "guard").is_dir():
        return
    for path in Journal(home).spooled():
        with suppress(FileNotFoundError):  # a worker has just taken it
            if json.loads(path.read_bytes())["space"] == name:
                path.unlink()
