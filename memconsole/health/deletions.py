"""Everything that has left a space."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from memconsole.core.vocabulary import State
from memconsole.probes.models import Probe, ProbeMove, Status
from memconsole.store.models import Entry, Memory, Space
from memconsole.store.models.ledger import LEFT


@dataclass(frozen=True)
class Deletion:
    entry: Entry
    successors: list[Memory]
    probes: list[tuple[Probe, str]]  # each with what became of it

    @property
    def can_be_restored(self) -> bool:
        return self.entry.memory.state == self.entry.state != State.ERASED


def entries(space: Space) -> QuerySet[Entry]:
    left = Entry.objects.filter(LEFT | Q(state=State.ERASED), changeset__space=space)
    return left.select_related("memory", "changeset__run__erasure")


def still_out(space: Space) -> QuerySet[Entry]:
    """Returns the last entry that took each memory out of the store, for those that are still out."""
    later = Entry.objects.filter(LEFT | Q(state=State.ERASED), memory=OuterRef("memory"), pk__gt=OuterRef("pk"))
    return entries(space).filter(~Exists(later)).exclude(memory__state=State.CURRENT)


def described(page: Iterable[Entry]) -> list[Deletion]:
    """Adds to each entry what its row on a page shows, in a fixed number of queries."""
    page = list(page)
    heirs = Memory.objects.in_bulk({heir for entry in page for heir in entry.successors})
    ids = {entry.memory_id for entry in page}
    moved, failing = defaultdict(list), defaultdict(list)
    moves = ProbeMove.objects.filter(memory__in=ids, changeset__in={entry.changeset_id for entry in page})
    for move in moves.select_related("probe"):
        fate = "retired" if move.retired_it else "now about the past" if move.probe.as_of else "moved on"
        moved[move.changeset_id, move.memory_id].append((move.probe, fate))
    for probe in Probe.objects.filter(memory__in=ids, active=True, status=Status.FAILING):
        failing[probe.memory_id].append((probe, "failing"))
    return [
        Deletion(e, [heirs[i] for i in e.successors], failing[e.memory_id] + moved[e.changeset_id, e.memory_id])
        for e in page
    ]
