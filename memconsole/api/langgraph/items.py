"""Finding items. Each has a scope to itself, so that no run folds, merges or supersedes one with another."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from memconsole.api.common import Json
from memconsole.api.langgraph import filters, values
from memconsole.changing.changes import UNINDEXED
from memconsole.core import limits
from memconsole.core.notes import ScopeKey
from memconsole.core.text import digest
from memconsole.core.vocabulary import Actor, State
from memconsole.files.formats.dialects import SHELVES
from memconsole.recalling import versions
from memconsole.recalling.recall import recall
from memconsole.store.models import Memory, Space

# The name in a memory's metadata under which its address is kept. An edit or a rewrite hands metadata on.
MARK = "langgraph"
DIGEST_CHARS = 32  # 128 bits, so that no two long addresses share a scope by chance


class Address(NamedTuple):
    namespace: tuple[str, ...]
    key: str

    def scope(self) -> ScopeKey:
        """The item's scope. Its user is the namespace's one label that is not a word such as "memories"."""
        owners = [label for label in self.namespace if label.casefold() not in SHELVES]
        return ScopeKey(user=owners[0] if len(owners) == 1 else "", project=self.project())

    def project(self) -> str:
        """Different for every address, since a label is never empty and holds no period."""
        whole = f"{'.'.join(self.namespace)}..{self.key}"
        if len(whole) < limits.NAME_CHARS:
            return whole
        return whole[: limits.NAME_CHARS - DIGEST_CHARS] + digest(whole)[:DIGEST_CHARS]

    def metadata(self) -> Json:
        return {MARK: {"namespace": list(self.namespace), "name": self.key}}


@dataclass
class StoreItem:
    """It is one memory, unless a rewrite has split it or a quarantined write was released beside it."""

    address: Address
    ids: list[UUID]
    text: str
    is_indexed: bool
    updated_at: datetime


def find(space: Space, address: Address) -> StoreItem | None:
    scopes = space.scopes.filter(project=address.project())
    return next(iter(_items(_marked(space).filter(scope__in=scopes))), None)


def search(
    space: Space, prefix: Sequence[str], wanted: Json, query: str, window: slice, actor: Actor
) -> list[tuple[StoreItem, float | None]]:
    """The matching items, oldest first. With a query, those that recall finds come first, and the rest have no score.

    A graph that asks for three items counts on three, as other stores rank every item however far off it is.
    """
    labels = {f"metadata__{MARK}__namespace__{place}": label for place, label in enumerate(prefix)}
    under = _marked(space).filter(**labels)
    matching = (item for item in _items(under) if not wanted or filters.matches(values.from_text(item.text), wanted))
    if not query.strip():
        return [(item, None) for item in islice(matching, window.start, window.stop)]
    items = list(matching)
    places = {memory_id: place for place, item in enumerate(items) if item.is_indexed for memory_id in item.ids}
    scores: dict[int, float | None] = {}
    if places and window.stop:
        k = min(window.stop, limits.RECALL_RESULTS)
        where = Q(pk__in=list(places))
        for hit in recall(space, query, k=k, where=where, include_faded=True, reinforce=True, actor=actor):
            scores.setdefault(places[hit.document.id], hit.score)
    for place in reversed(range(len(items))):
        scores.setdefault(place, None)
    return [(items[place], score) for place, score in scores.items()][window]


def namespaces(space: Space) -> set[tuple[str, ...]]:
    marks = _marked(space).values_list(f"metadata__{MARK}", flat=True)
    return {address.namespace for address in map(_address, marks) if address}


def shown(items: Sequence[StoreItem]) -> list[Json]:
    """An item was created when its first version was."""
    lines = versions.earlier(item.ids[0] for item in items)
    firsts = Memory.objects.filter(pk__in=[line[0] for line in lines.values()])
    created = dict(firsts.values_list("id", "created_at"))
    return [
        {
            **item.address._asdict(),
            "value": values.from_text(item.text),
            "created_at": created[lines[item.ids[0]][0]],
            "updated_at": item.updated_at,
            "memory_ids": item.ids,
        }
        for item in items
    ]


def _marked(space: Space) -> QuerySet[Memory]:
    return space.memories.filter(state=State.CURRENT, metadata__has_key=MARK)


def _items(memories: QuerySet[Memory]) -> list[StoreItem]:
    found: dict[Address, StoreItem] = {}
    rows = memories.order_by("scope", "last_observed_at", "id").values_list("id", "text", "metadata", "created_at")
    for memory_id, text, metadata, at in rows:
        if address := _address(metadata[MARK]):
            ids = [memory_id]
            if start := found.get(address):
                ids, text, at = start.ids + ids, f"{start.text}\n{text}", max(start.updated_at, at)
            found[address] = StoreItem(address, ids, text, not metadata.get(UNINDEXED), at)
    return list(found.values())


def _address(mark: Any) -> Address | None:
    """None for metadata of another shape, which any writer can give a memory."""
    match mark:
        case {"namespace": list(labels), "name": str(key)} if all(isinstance(label, str) for label in labels):
            return Address(tuple(labels), key)
    return None
