"""Inserting many rows. `bulk_create` spends longer on writing the statement than an import does on all else."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model
from pgvector import Vector

Row = TypeVar("Row", bound=Model)


def insert(rows: Iterable[Row]) -> list[Row]:
    """Rows of one model, by COPY. Keys that the database assigns are not read back."""
    if not (rows := list(rows)):
        return rows
    table = rows[0]._meta
    fields = [field for field in table.concrete_fields if not field.db_returning]
    types = [str(field.db_type(connection)) for field in fields]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    statement = f"COPY {table.db_table} ({columns}) FROM STDIN (FORMAT BINARY)"
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["bytea" if kind == "vector" else kind for kind in types])  # its bytes are sent as they are
        for row in rows:
            values: list[Any] = [getattr(row, field.attname) for field in fields]
            if "vector" in types:
                values[types.index("vector")] = Vector(values[types.index("vector")]).to_binary()
            copy.write_row(values)
            row._state.adding, row._state.db = False, connection.alias
    return rows
