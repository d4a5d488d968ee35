"""Ordinary recall, from an index that stays in this process and follows the ledger."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from memconsole.core.vocabulary import Reason
from memconsole.engine.ask.index import Index
from memconsole.engine.ask.ranking import SHORTLIST_MARGIN, Hit, Query, rank
from memconsole.store import prepared, search
from memconsole.store.models import Entry, Space

# About 1.7 KB each with the default embedder. Past this, the spaces that were used longest ago are let go.
RESIDENT_MEMORIES = 300_000
# If the best of these many shortlists have nearly all faded, PostgreSQL is asked instead.
WIDENINGS = (1, 8)
LOADED_AT_ONCE = 5_000


@dataclass
class _Resident:
    index: Index = field(default_factory=Index)
    revision: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


_residents: OrderedDict[tuple[object, ...], _Resident] = OrderedDict()
_lock = threading.Lock()


def find(space: Space, query: Query) -> list[Hit]:
    """Returns the same hits as `search.search`.

    The index only picks the shortlist: text and strength are read fresh.
    """
    if query.as_of:
        return search.search(space, query)
    resident, wanted = _resident(space), query.k + SHORTLIST_MARGIN
    with resident.lock:
        _catch_up(space, resident)
        index = resident.index
        if not index.ids:
            return []
        corpus, (similarity,) = index.corpus(query.terms), index.similarities([query.vector])
        best = index.best(query, similarity, corpus, index.current, wanted * WIDENINGS[-1])
    for widening in WIDENINGS:
        strong = [one for one in search.current_by_id(best[: wanted * widening]) if not query.hides(one)]
        if len(strong) >= wanted or len(best) < wanted * widening:
            return rank(query, strong[:wanted], corpus)
    return search.search(space, query)


def drop(space: Space) -> None:
    """Lets go of what this process holds of a space that is being deleted."""
    with _lock:
        for key in [key for key in _residents if key[0] == space.pk]:
            del _residents[key]


def _resident(space: Space) -> _Resident:
    key = (space.pk, space.created_at, space.embedder, space.embedded_at)
    with _lock:
        resident = _residents[key] = _residents.pop(key, _Resident())
        while len(_residents) > 1 and not resident.revision:
            if space.size + sum(len(one.index.ids) for one in _residents.values()) <= RESIDENT_MEMORIES:
                break
            _residents.popitem(last=False)
    return resident


def _catch_up(space: Space, resident: _Resident) -> None:
    ((revision,),) = prepared.run("SELECT revision FROM store_space WHERE id = %s", space.pk)
    if revision == resident.revision:
        return
    entries = Entry.objects.filter(changeset__space=space, changeset__revision__gt=resident.revision)
    if not resident.revision or revision < resident.revision or entries.filter(reason=Reason.ERASE).exists():
        resident.index, changed = Index(), list(space.memories.filter(state="current").values_list("id", flat=True))
    else:
        changed = list(entries.values_list("memory", flat=True).distinct())
    for batch in (changed[start : start + LOADED_AT_ONCE] for start in range(0, len(changed), LOADED_AT_ONCE)):
        documents = search.current_by_id(batch)
        resident.index.update(documents, gone=list(set(batch) - {document.id for document in documents}))
    resident.revision = revision
