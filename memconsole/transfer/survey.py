"""Reading an export through once, before anything is stored: whether it is whole, and which ids it uses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import check_time
from memconsole.core.text import check_storable, plural
from memconsole.core.vocabulary import State
from memconsole.files.formats import archive
from memconsole.files.formats.archive import Row
from memconsole.transfer import tables

# Fields that hold a writer's own values. An id in one of them is not ours, and stays as it is.
VERBATIM = ("metadata", "original", "claims")

_NEWER = "A newer memconsole may have written the file. Upgrade this one."


class Survey:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name, self._stream = name, stream
        self.keys: dict[str, set[Any]] = defaultdict(set)  # of each table's rows
        self.mentioned: set[UUID] = set()
        self.states: Counter[str] = Counter()
        self.screened_out: set[UUID] = set()  # memories that are or were in quarantine
        for _ in archive.read(name, stream):  # so that damage is reported as damage, and not as what it garbled
            pass
        for line, table, row in self.rows():
            key = row[tables.model_of(table)._meta.pk.name]
            if key in self.keys[table]:
                raise self.error(line, f"{table} has the id {key} twice.")
            self.keys[table].add(key)
            with_ids(table, row, self._mention)
            if table == "store.memory":
                self.states[row["state"]] += 1
            elif table == "store.entry" and row["state"] == State.QUARANTINED:
                self.screened_out.add(row["memory"])
        if len(self.keys["store.space"]) != 1:
            raise InvalidInput(f"{name} holds {len(self.keys['store.space'])} spaces, and an export holds one.")

    def __str__(self) -> str:
        counted = {"ledger revision": "store.changeset", "probe": "probes.probe", "run": "consolidation.run"}
        parts = [plural(len(self.keys[table]), noun) for noun, table in counted.items()]
        memories = f"{plural(self.states.total(), 'memory', 'memories')} ({self.states[State.CURRENT]:,} current)"
        return f"{memories}, {', '.join(parts)} and {plural(len(self.keys['reviews.decision']), 'decision')}"

    def rows(self, only: str = "") -> Iterator[tuple[int, str, Row]]:
        """Yields the rows with every field of today's models. A field that the file lacks has its default."""
        for line, table, given in archive.read(self.name, self._stream):
            if table in tables.RETIRED or (only and table != only):
                continue
            if table not in tables.EXPORTED:
                raise self.error(line, f"An export holds no table {table[:60]!r}. {_NEWER}")
            row, given = {}, tables.upgraded(table, given)
            if unknown := given.keys() - tables.fields_of(table).keys():
                raise self.error(line, f"{table} has no field {min(unknown)[:60]!r}. {_NEWER}")
            for name, field in tables.fields_of(table).items():
                try:
                    row[name] = _checked(field, given[name] if name in given else field.get_default())
                except (ValidationError, InvalidInput, TypeError, ValueError, OverflowError):
                    raise self.error(line, f"{name} of {table} is missing or not valid.") from None
            yield line, table, row

    def error(self, line: int, message: str) -> InvalidInput:
        return InvalidInput(f"{self.name}:{line}: {message} Nothing was imported.")

    def _mention(self, found: UUID) -> UUID:
        self.mentioned.add(found)
        return found


def _checked(field: Any, value: Any) -> Any:
    if value is None and field.null:
        return None
    shape = str if isinstance(field, models.TextField) else field.default
    if value is None or (shape in (str, dict, list) and type(value) is not shape):
        raise TypeError
    if inner := getattr(field, "base_field", None):
        return [_checked(inner, item) for item in value]
    value = field.to_python(check_storable(value, field.name, archive.LINE_BYTES) if shape is str else value)
    if field.choices and value not in dict(field.choices) and not (field.blank and value == ""):
        raise ValueError
    field.run_validators(value)
    return check_time(value, field.name) if isinstance(value, datetime) else value


def with_ids(table: str, row: Row, change: Callable[[UUID], UUID]) -> Row:
    """The row with each UUID changed, also in lists and JSON, where the database knows of no link."""
    fields = tables.fields_of(table)
    return {
        name: value if name in VERBATIM else _changed(value, change, isinstance(fields[name], models.JSONField))
        for name, value in row.items()
    }


def _changed(value: Any, change: Callable[[UUID], UUID], in_json: bool) -> Any:
    if isinstance(value, UUID):
        return change(value)
    if isinstance(value, list):
        return [_changed(inner, change, in_json) for inner in value]
    if isinstance(value, dict):
        return {_changed(key, change, in_json): _changed(inner, change, in_json) for key, inner in value.items()}
    if in_json and isinstance(value, str) and len(value) >= 32:
        with suppress(ValueError):
            found = UUID(value)
            new = change(found)
            return value if new == found else str(new)
    return value
