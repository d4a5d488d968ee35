"""Roll-ups of routine logs. A person approves a series once, and later entries then join its roll-up unasked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from uuid import UUID

import numpy as np

from consolidation.proposers.settled import Settled
from memconsole.core import limits
from memconsole.core.operations import Op, Operation
from memconsole.core.thresholds import LOG_ENTRY_COSINE
from memconsole.core.vocabulary import Protection, Reason, State
from memconsole.engine.ask.ranking import Document
from memconsole.engine.propose import series
from memconsole.engine.propose.series import Series
from memconsole.store import search
from memconsole.store.cache import Models
from memconsole.store.models import Space, Succession
from memconsole.text import logs
from memconsole.text.logs import LogLine

COMPARED_AT_ONCE = 200


def roll_ups(space: Space) -> set[UUID]:
    made = Succession.objects.filter(reason=Reason.ROLL_UP, successor__space=space, successor__state=State.CURRENT)
    return set(made.values_list("successor", flat=True))


def propose(
    new: list[Document], documents: Iterable[Document], models: Models, settled: Settled
) -> tuple[list[Operation], set[UUID]]:
    """Also returns the entries and roll-ups, which would only contradict and repeat each other if compared."""
    space, operations, logged = models.space, list[Operation](), roll_ups(models.space)
    new = [document for document in new if _has_digits(document) and document.id not in logged]
    if not new:
        return operations, logged
    rolled_into = _rolled_up(space, logged)
    pinned = set(space.memories.filter(protection=Protection.PINNED).values_list("id", flat=True))
    current = [d for d in documents if _has_digits(d) and d.id not in logged and d.id not in pinned]
    by_scope = defaultdict(list)
    for document in (*current, *search.documents_by_id(rolled_into)):
        by_scope[document.scope].append(document)
    for scope in dict.fromkeys(document.scope for document in new):
        near = {one.id for one in _near([document for document in new if document.scope == scope], by_scope[scope])}
        own = sorted((one for one in by_scope[scope] if one.id in near or one.id in rolled_into), key=lambda d: d.id)
        ids = {logs.read(one.text, one.observed_at): one.id for one in own}
        for one in series.find(ids, models):
            logged.update(ids[entry] for entry in one.routine)
            taken = {memory_id for operation in operations for memory_id in operation.ids}
            operation = _rolling_up(one, ids, rolled_into, settled)
            operations += [operation] if operation and taken.isdisjoint(operation.ids) else []
    return operations, logged


def _has_digits(document: Document) -> bool:
    return any(map(str.isdigit, document.text))


def _near(new: list[Document], documents: list[Document]) -> Iterator[Document]:
    vectors = np.array([document.vector for document in new])
    for start in range(0, len(documents), COMPARED_AT_ONCE):
        some = documents[start : start + COMPARED_AT_ONCE]
        closest = (np.array([document.vector for document in some]) @ vectors.T).max(axis=1)
        yield from (document for document, cosine in zip(some, closest, strict=True) if cosine >= LOG_ENTRY_COSINE)


def _rolled_up(space: Space, standing: set[UUID]) -> dict[UUID, UUID]:
    """Each entry that has been rolled up, with the roll-up that now stands for it."""
    links = Succession.objects.filter(reason=Reason.ROLL_UP, successor__space=space).order_by("-id")
    successors = dict(links.values_list("predecessor", "successor"))
    final = {roll_up: roll_up for roll_up in standing}
    for predecessor, successor in successors.items():  # the latest first, so each successor is resolved by now
        if successor in final:
            final[predecessor] = final[successor]
    summaries = set(successors.values())
    return {entry: roll_up for entry, roll_up in final.items() if entry not in summaries}


def _rolling_up(
    found: Series, ids: dict[LogLine, UUID], rolled_into: dict[UUID, UUID], settled: Settled
) -> Operation | None:
    """None if there is nothing to add, or a person has declined this series or has yet to decide on it."""
    approved = sorted({rolled_into[ids[entry]] for entry in found.routine if ids[entry] in rolled_into})
    current = [entry for entry in found.routine if ids[entry] not in rolled_into]
    joining = [entry for entry in current if not settled.concerns(ids[entry])]
    if not joining or (not approved and len(current) - len(joining) >= series.RECURS):
        return None
    earlier = [entry for entry, memory_id in ids.items() if rolled_into.get(memory_id) in approved]
    # Once its figures have filled a roll-up, another begins.
    for replaced, entries in ((approved, [*earlier, *joining]), ([], joining[: limits.MEMORIES_PER_OPERATION])):
        if len(entries) >= (2 if replaced else series.FEWEST_ENTRIES):
            text = f"{max(reversed(entries), key=lambda entry: entry.at).text}\n\n{series.summary(found, entries)}"
            if len(text) <= limits.TEXT_CHARS:
                going = [ids[entry] for entry in entries if ids[entry] not in rolled_into]
                waits = "" if replaced else "It rolls up a routine log. One approval covers the series from then on."
                return Operation(Op.FORGET, [*replaced, *going], [text], policy=Reason.ROLL_UP, waits=waits)
    return None
