"""An export into a new or empty space, in one transaction."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any, TypeVar
from uuid import UUID

from django.apps import apps
from django.db import DataError, IntegrityError, connection, models, transaction

from consolidation.models import UNFINISHED, Outcome, Proposal, RunStatus
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.vectors import Embedding
from memconsole.core.vocabulary import ERASED, State
from memconsole.engine.ask.embeddings import embeddings
from memconsole.files.formats.archive import Row
from memconsole.ml import embedder
from memconsole.store import clock, spaces
from memconsole.store.models import IndexEntry, Space
from memconsole.transfer import tables
from memconsole.transfer.survey import Survey, with_ids

ROWS_AT_ONCE = 500

Item = TypeVar("Item")


def check_room(name: str) -> None:
    space = Space.objects.filter(name=spaces.check_name(name)).first()
    if space and (space.revision or space.probes.exists() or space.sources.exists()):
        raise Conflict(f"{name} is not empty. An export of a whole space goes into a new or empty one.")


def restore(survey: Survey, name: str, advance: Callable[[int], None] = lambda memories: None) -> Space:
    check_room(name)
    vectors = _vectors(survey, advance)
    try:
        with transaction.atomic(), spaces.locked(spaces.find_or_create(name)) as space:
            check_room(name)
            for table in reversed(tables.EXPORTED[1:]):  # what even an empty space gathers, such as its recall log
                tables.rows_of(table, space).delete()
            _insert(survey, space, vectors)
            _end_unfinished_runs(space)
    except (IntegrityError, DataError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:200]  # the rest can quote a row
        raise InvalidInput(f"{survey.name} cannot be stored: {cause}. Nothing was imported.") from None
    return spaces.find(name)


def _vectors(survey: Survey, advance: Callable[[int], None]) -> dict[UUID, Embedding]:
    vectors: dict[UUID, Embedding] = {}
    for batch in _batches(row for _, _, row in survey.rows(only="store.memory")):
        indexed = [row for row in batch if row["state"] != State.ERASED and row["id"] not in survey.screened_out]
        if indexed:
            by_text = embeddings([row["text"] for row in indexed], embedder.embed)
            vectors |= {row["id"]: by_text[row["text"]] for row in indexed}
        advance(len(batch))
    return vectors


def _insert(survey: Survey, space: Space, vectors: dict[UUID, Embedding]) -> None:
    ids = _Ids(survey, space)
    for table, group in groupby(survey.rows(), key=lambda found: found[1]):
        model, fields = tables.model_of(table), tables.fields_of(table)
        for batch in _batches(group):
            rows = [{fields[name].attname: value for name, value in ids.of(*found).items()} for found in batch]
            if model is Space:
                local = {"name": space.name, "embedder": embedder.EMBEDDER.name}
                Space.objects.filter(pk=space.pk).update(**rows[0] | local)
            else:
                model.objects.bulk_create(model(**row) for row in rows)
            if table == "store.memory":
                IndexEntry.objects.bulk_create(
                    IndexEntry.of(ids.moved(row["id"]), space, row["text"], vectors.pop(row["id"]))
                    for _, _, row in batch
                    if row["id"] in vectors
                )


def _end_unfinished_runs(space: Space) -> None:
    """Importing a file must not set off a change."""
    unfinished = space.runs.filter(status__in=UNFINISHED)
    Proposal.objects.filter(run__in=unfinished).update(outcome=Outcome.REFUSED)
    error = "It had not finished when the space was exported. Nothing was changed."
    unfinished.update(status=RunStatus.FAILED, stage="", error=error, finished_at=clock.now())


class _Ids:
    """The ids that the file's rows get here. They keep their order, and none is that of a row in another space."""

    def __init__(self, survey: Survey, space: Space) -> None:
        self._survey = survey
        self._numbers = {"store.space": dict.fromkeys(survey.keys["store.space"], space.pk)}
        for table in tables.EXPORTED[1:]:
            if isinstance(tables.model_of(table)._meta.pk, models.AutoField):
                self._numbers[table] = _reserved(tables.model_of(table), survey.keys[table])
        taken = {
            found
            for model in apps.get_models()
            if isinstance(model._meta.pk, models.UUIDField)
            for batch in _batches(survey.mentioned, 10_000)
            for found in model._default_manager.filter(pk__in=batch).values_list("pk", flat=True)
        }
        # Agents hold on to ids, so they change only if the original is in this database too.
        self._moving = taken.union(*survey.keys.values()) if taken else taken
        self._step = 1 + secrets.randbits(40)

    def moved(self, old: UUID) -> UUID:
        return UUID(int=(old.int + self._step) % 2**128) if old in self._moving else old

    def of(self, line: int, table: str, old: Row) -> Row:
        row = with_ids(table, old, self.moved)
        for name, field in tables.fields_of(table).items():
            if old[name] is not None and (field.is_relation or field.primary_key):
                target = tables.name_of(field.related_model) if field.is_relation else table
                if old[name] not in self._survey.keys[target]:
                    raise self._survey.error(line, f"{name} names a row of {target} that is not in the file.")
                row[name] = self._numbers.get(target, {}).get(old[name], row[name])
        return row | self._hidden_numbers(table, row)

    def _hidden_numbers(self, table: str, row: Row) -> Row:
        """The values that hold a row's number and are no foreign key."""
        if table == "health.watched":
            seen = (new for old, new in self._numbers["probes.statuschange"].items() if old <= row["status_change"])
            return {"status_change": max(seen, default=0)}
        if table == "reviews.decision" and isinstance(row["undo"], dict) and "vetoes" in row["undo"]:
            known = self._numbers["consolidation.veto"]
            return {"undo": row["undo"] | {"vetoes": [known[old] for old in row["undo"]["vetoes"] if old in known]}}
        if table == "store.scope" and row["user"].startswith(f"{ERASED} "):
            return {"user": f"{ERASED} {row['id']}"}
        return {}


def _reserved(model: Any, old: set[int]) -> dict[int, int]:
    """Taken from the table's sequence beforehand, so that a row can name one that comes later."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval(pg_get_serial_sequence(%s, %s)) FROM generate_series(1, %s) ORDER BY 1",
            [model._meta.db_table, model._meta.pk.column, len(old)],
        )
        return dict(zip(sorted(old), (number for (number,) in cursor), strict=True))


def _batches(items: Iterable[Item], size: int = ROWS_AT_ONCE) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
