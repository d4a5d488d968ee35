"""A space as a file, piece by piece."""

import json
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict
from itertools import islice

from django.db.models import Prefetch, QuerySet

from memconsole.core.vocabulary import Protection, State
from memconsole.files.formats import archive, layouts, writers
from memconsole.files.formats.writers import Export
from memconsole.store import clock, quarantine, search
from memconsole.store.models import Memory, Source, Space, Withheld
from memconsole.transfer import originals, probe_files, tables

ROWS_AT_ONCE = 200

_COLUMNS = "id text user agent project type priority confidence pinned durable key tags observed_at expires_at sources"


def export(space: Space, kind: Export, *, with_secrets: bool = False) -> Generator[str, None, None]:
    """The space at one instant, however it changes meanwhile. Read it in one thread."""
    with search.consistent_read():
        pieces = iter(_pieces(space, kind, with_secrets))
        while chunk := "".join(islice(pieces, ROWS_AT_ONCE)):
            yield chunk


def _pieces(space: Space, kind: Export, with_secrets: bool) -> Iterable[str]:
    if kind == Export.SPACE:
        return archive.write({"space": space.name, "exported_at": clock.now()}, _rows(space, with_secrets))
    if kind == Export.PROBES:
        return [probe_files.written(space)]
    if kind == Export.CSV:
        return writers.as_csv(_cells(_current(space)))
    return writers.as_markdown((memory.scope.key, memory.text) for memory in _in_force(space).iterator(ROWS_AT_ONCE))


def folder(space: Space) -> dict[str, str]:
    """The memories in force, in the Markdown files that they came from. What no change touched is as it was."""
    lined = Prefetch("sources", Source.objects.exclude(line=None).order_by("id"))
    with search.consistent_read():
        in_force = {one.id: one for one in _in_force(space).prefetch_related(lined).iterator(ROWS_AT_ONCE)}
        revised = originals.revised(space, in_force)
    notes = (
        layouts.Filed(one.scope.key, one.text, one.metadata, [(s.ref, s.line or 0) for s in one.sources.all()])
        for one in in_force.values()
        if one.id not in revised.said
    )
    # An original's name can come from a space's export, which anyone may have written.
    kept = {name: text for name, text in revised.files.items() if layouts.is_a_path(name, layouts.KEPT_AS_FILES)}
    return kept | dict(layouts.as_files(notes, kept))


def _current(space: Space) -> QuerySet[Memory]:
    return space.memories.filter(state=State.CURRENT).select_related("scope").order_by("id")


def _in_force(space: Space) -> QuerySet[Memory]:
    return _current(space).filter(search.unexpired())


def _rows(space: Space, with_secrets: bool) -> Iterator[tuple[str, archive.Row]]:
    for table in tables.EXPORTED:
        for row in tables.rows_of(table, space).values(*tables.fields_of(table)).iterator(ROWS_AT_ONCE):
            if table == "store.withheld" and not with_secrets:
                row["original"] = _masked(Withheld.objects.select_related("memory__scope").get(pk=row["memory"]))
            yield table, row


def _masked(withheld: Withheld) -> archive.Row:
    """What the console shows of it, so that it can still be reviewed."""
    sources = quarantine.without_secrets_around(quarantine.original(withheld)).sources
    return {"text": withheld.memory.text, "sources": list(map(asdict, sources)), "metadata": withheld.memory.metadata}


def _cells(memories: QuerySet[Memory]) -> Iterator[list[object]]:
    yield [*_COLUMNS.split()]
    for memory in memories.prefetch_related("sources").iterator(ROWS_AT_ONCE):
        lists = {"tags": memory.tags, "sources": sorted({source.ref for source in memory.sources.all()})}
        worked_out = vars(memory.scope.key) | {
            "priority": memory.get_priority_display(),
            "pinned": memory.protection == Protection.PINNED,
            **{name: json.dumps(values, ensure_ascii=False) if values else "" for name, values in lists.items()},
        }
        yield [worked_out[name] if name in worked_out else getattr(memory, name) for name in _COLUMNS.split()]
