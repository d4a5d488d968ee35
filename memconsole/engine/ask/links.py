"""What a result brings with it: the newer values that dispute it, and its exceptions. Recall only reads these links."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from uuid import UUID

from memconsole.core import limits
from memconsole.engine.ask.ranking import Document, Hit, Query
from memconsole.text.split import facts

Current = Callable[[Iterable[UUID]], list[Document]]


def followed(hits: list[Hit], query: Query, current: Current) -> list[Hit]:
    if any(hit.document.rivals for hit in hits):
        hits = _with_newer_values(hits, current, may_add=not query.is_filtered)[: query.k]
    linked = {one for hit in hits for one in (*hit.document.rivals, *hit.document.exceptions)}
    if not linked:
        return hits
    found = {document.id: document for document in current(linked)}

    def among(ids: Iterable[UUID]) -> list[UUID]:
        return sorted(found.keys() & set(ids), reverse=True)

    return [
        replace(
            hit,
            disputed_with=tuple(among(hit.document.rivals)),
            exceptions=tuple(found[one] for one in among(hit.document.exceptions)[: limits.EXCEPTIONS_PER_RESULT]),
        )
        for hit in hits
    ]


def _with_newer_values(hits: list[Hit], current: Current, *, may_add: bool) -> list[Hit]:
    """What outdates a result comes just before it, even if the query has only the old value's words.

    A longer note may be wanted for another of its claims, so nothing is added for one.
    """
    found, placed = {hit.document.id: hit for hit in hits}, dict[UUID, Hit]()
    for hit in hits:
        for newer in _later_than(hit.document, current):
            if newer.id in found or (may_add and len(facts(hit.document.text)) == 1):
                placed.setdefault(newer.id, found.get(newer.id, Hit(newer, 0)).scored(hit.score, "newer"))
        placed.setdefault(hit.document.id, hit)
    return list(placed.values())


def _later_than(document: Document, current: Current) -> list[Document]:
    """The memories that outdate it, and those that outdate them in turn, the latest first."""
    later, frontier = dict[UUID, Document](), [document]
    while frontier:
        older = frontier.pop()
        unseen = set(older.rivals) - later.keys()
        newer = [one for one in (current(unseen) if unseen else ()) if one.last_observed_at > older.last_observed_at]
        later |= {one.id: one for one in newer}
        frontier += newer
    return sorted(later.values(), key=lambda one: (one.last_observed_at, one.id), reverse=True)
