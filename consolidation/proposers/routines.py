"""Roll-ups of routine logs. A person approves a series once, and later entries then join its roll-up unasked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np

from consolidation.proposers.settled import Settled
from memconsole.core import limits
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Protection, Reason, State
from memconsole.engine.ask.ranking import Document
from memconsole.engine.propose import series
from memconsole.engine.propose.series import LogLine, Series
from memconsole.store import search
from memconsole.store.cache import Models
from memconsole.store.models import Space, Succession

# Only memories this like a new one are read as entries. Times and counters move a short line's vector a long way.
ALIKE = 0.6
COMPARED_AT_ONCE = 200


@dataclass
class Routines:
    operations: list[Operation] = field(default_factory=list)
    # Entries and roll-ups. Nothing else is proposed about them: they would only contradict and repeat each other.
    logged: set[UUID] = field(default_factory=set)


def roll_ups(space: Space) -> set[UUID]:
    made = Succession.objects.filter(reason=Reason.ROLL_UP, successor__space=space, successor__state=State.CURRENT)
    return set(made.values_list("successor", flat=True))


def propose(new: list[Document], documents: dict[UUID, Document], models: Models, settled: Settled) -> Routines:
    space = models.space
    found = Routines(logged=roll_ups(space))
    new = [document for document in new if _has_digits(document) and document.id not in found.logged]
    if not new:
        return found
    rolled_into = _rolled_up(space, found.logged)
    pinned = set(space.memories.filter(protection=Protection.PINNED).values_list("id", flat=True))
    current = [d for d in documents.values() if _has_digits(d) and d.id not in found.logged and d.id not in pinned]
    by_scope = defaultdict(list)
    for document in (*current, *search.documents_by_id(rolled_into)):
        by_scope[document.scope].append(document)
    for scope in dict.fromkeys(document.scope for document in new):
        entries = {d.id: LogLine.read(d.id, d.text, d.observed_at) for d in by_scope[scope] if d.id in rolled_into}
        near = _near([document for document in new if document.scope == scope], by_scope[scope])
        entries |= {d.id: LogLine.read(d.id, d.text, d.observed_at) for d in near if d.id not in entries}
        for one in series.find(list(entries.values()), models):
            found.logged.update(entry.id for entry in one.routine)
            taken = {memory_id for operation in found.operations for memory_id in operation.ids}
            operation = _rolling_up(one, entries, rolled_into, settled)
            found.operations += [operation] if operation and taken.isdisjoint(operation.ids) else []
    return found


def _has_digits(document: Document) -> bool:
    return any(map(str.isdigit, document.text))


def _near(new: list[Document], documents: list[Document]) -> Iterator[Document]:
    vectors = np.array([document.vector for document in new])
    for start in range(0, len(documents), COMPARED_AT_ONCE):
        some = documents[start : start + COMPARED_AT_ONCE]
        closest = (np.array([document.vector for document in some]) @ vectors.T).max(axis=1)
        yield from (document for document, cosine in zip(some, closest, strict=True) if cosine >= ALIKE)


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
    found: Series, entries: dict[UUID, LogLine], rolled_into: dict[UUID, UUID], settled: Settled
) -> Operation | None:
    """None if there is nothing to add, or a person has declined this series or has yet to decide on it."""
    approved = sorted({rolled_into[entry.id] for entry in found.routine if entry.id in rolled_into})
    current = [entry for entry in found.routine if entry.id not in rolled_into]
    joining = [entry for entry in current if not settled.concerns(entry.id)]
    is_declined = len(current) - len(joining) >= series.RECURS
    if not joining or (not approved and (is_declined or len(joining) < series.FEWEST_ENTRIES)):
        return None
    earlier = [entries[memory_id] for memory_id, roll_up in rolled_into.items() if roll_up in approved]
    text = series.summary(found, [*earlier, *joining])
    if len(text) > limits.TEXT_CHARS:  # its figures have filled it, so another begins
        approved, joining = [], joining[: limits.MEMORIES_PER_OPERATION]
        text = series.summary(found, joining)
        if len(joining) < series.FEWEST_ENTRIES or len(text) > limits.TEXT_CHARS:
            return None
    return Operation(Op.FORGET, [*approved, *(entry.id for entry in joining)], [text], policy=Reason.ROLL_UP)
