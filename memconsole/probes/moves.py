"""Probes follow their memories through a changeset."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from memconsole.probes.models import Probe, ProbeMove
from memconsole.store.models import Changeset


@dataclass(frozen=True)
class Move:
    """Where a probe will stand."""

    probe: Probe
    memory_id: UUID | None
    active: bool = True
    as_of: datetime | None = None
    may_retire: bool = False  # if it fails there, it retires and stops nothing

    @property
    def ends_the_question(self) -> bool:
        """It is openly retired or put in the past, so it need not pass afterwards."""
        return not self.active or self.as_of != self.probe.as_of


def apply(moves: Sequence[Move], changeset: Changeset) -> None:
    ProbeMove.objects.bulk_create(
        ProbeMove(
            changeset=changeset,
            probe=move.probe,
            memory_id=move.probe.memory_id,
            active=move.probe.active,
            as_of=move.probe.as_of,
            retired_it=not move.active,
        )
        for move in moves
    )
    moved = [Probe(id=move.probe.id, memory_id=move.memory_id, active=move.active, as_of=move.as_of) for move in moves]
    Probe.objects.bulk_update(moved, ["memory", "active", "as_of"], batch_size=500)


def back(changeset: Changeset, restored: set[UUID]) -> list[Move]:
    """The moves that return probes to the memories that a revert of the changeset restores."""
    rows = changeset.probe_moves.filter(Q(memory__in=restored) | Q(memory=None)).select_related("probe")
    # A probe that a person has retired since stays retired.
    return [Move(row.probe, row.memory_id, row.active, row.as_of) for row in rows if row.probe.active or row.retired_it]
