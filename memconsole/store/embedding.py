"""A space's vectors all come from one embedder. Under another, it is closed until they have been made again."""

from collections.abc import Iterator

from django.db.models import QuerySet

from memconsole.core.errors import Conflict
from memconsole.ml import embedder
from memconsole.store import spaces
from memconsole.store.models import IndexEntry, Space

BATCH = 256


def require_current(space: Space) -> None:
    if space.embedder != embedder.EMBEDDER.name:
        made = f"was embedded with {space.embedder}" if space.embedder else "is partly re-embedded"
        raise Conflict(f"{space} {made}, and the embedder is now {embedder.EMBEDDER.name}. Run `memconsole reembed`.")


def stale() -> QuerySet[Space]:
    return Space.objects.exclude(embedder=embedder.EMBEDDER.name).order_by("name")


def remaining(space: Space) -> QuerySet[IndexEntry]:
    return IndexEntry.objects.filter(space=space).exclude(embedder=embedder.EMBEDDER.name)


def reembed(space: Space) -> Iterator[int]:
    """Yields the size of each batch once it is saved. If it is cut short, the next call does only the rest."""
    name = embedder.EMBEDDER.name
    embedder.EMBEDDER.fetch()
    Space.objects.filter(pk=space.pk).exclude(embedder=name).update(embedder="")
    while True:
        rows = list(remaining(space).values_list("pk", "memory__text")[:BATCH])
        vectors = embedder.embed([text for _, text in rows])
        with spaces.locked(space):
            if not rows and not remaining(space).exists():
                Space.objects.filter(pk=space.pk).update(embedder=name)
                return spaces.retest(space)
            made = [
                IndexEntry(pk=pk, vector=vector, embedder=name) for (pk, _), vector in zip(rows, vectors, strict=True)
            ]
            IndexEntry.objects.bulk_update(made, ["vector", "embedder"])
        yield len(rows)
