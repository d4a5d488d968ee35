"""Statements that every recall runs. Building and planning them would take longer than answering them does."""

from collections.abc import Iterator
from typing import Any, TypeVar

import psycopg
from django.db import connection
from django.db.models import Model

Row = TypeVar("Row", bound=Model)
# A list of ids as a value. If PostgreSQL could see its length, it would plan anew for each.
IDS = "(SELECT %s::uuid[])::uuid[]"


def run(statement: str, *values: Any) -> list[Any]:
    """Its rows, if it has any. PostgreSQL keeps one plan for all values, so use it only for look-ups by key."""
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(statement, values, prepare=True, binary=True)
        return [] if cursor.rownumber is None else cursor.fetchall()


def objects(model: type[Row], where: str, *values: Any) -> Iterator[Row]:
    """Lazy, as a queryset is. For models whose fields psycopg reads as Django would."""
    names, columns = zip(*((f.attname, f'"{f.column}"') for f in model._meta.concrete_fields), strict=True)
    for row in run(f"SELECT {', '.join(columns)} FROM {model._meta.db_table} WHERE {where}", *values):
        yield model.from_db(connection.alias, names, row)
