"""Undoing an import."""

from consolidation import reverts
from consolidation.audit import Audit
from consolidation.plans import Plan
from memconsole.core.errors import Conflict
from memconsole.core.text import plural
from memconsole.core.vocabulary import Actor, Reason, State
from memconsole.loading.imports.models import Import
from memconsole.loading.imports.reports import brought
from memconsole.probes.landing import land
from memconsole.store import spaces
from memconsole.store.cache import Models
from memconsole.store.change import Exit
from memconsole.store.commit import PLAIN
from memconsole.store.models import Changeset, Space


class BreaksProbes(Conflict):
    """Probes that are not the import's own pass because of it."""


def undo(record: Import, actor: Actor, *, despite_probes: bool = False) -> Changeset:
    """One changeset takes back all of the import's, and keeps what was written since."""
    space = Space.objects.get(pk=record.space_id)
    if not despite_probes:
        _check_probes(space, _plan(record))
    with spaces.locked(space) as locked:
        # Planned again, since a worker goes on writing probes for a fresh import, and those must retire too.
        plan, first = _plan(record), space.changesets.get(revision=record.revisions[0])
        _check_only_added_to(space)
        waiting = brought(record).filter(state=State.QUARANTINED).values_list("id", flat=True)
        plan.change.exits += [Exit(memory_id, Reason.ERASE) for memory_id in waiting]  # or the secrets would stay
        changeset = land(locked, plan.change, actor=actor, reason=Reason.REVERT, probe_moves=plan.moves, reverts=first)
        if not changeset:
            raise Conflict("Nothing of this import is left to undo.")
        space.imports.filter(pk=record.pk).update(undone_by=changeset)
    return changeset


def _plan(record: Import) -> Plan:
    if undoing := Import.objects.get(pk=record.pk).undoing:
        raise Conflict(f"This import has already been undone, by revision {undoing.revision}.")
    landed = record.space.changesets.filter(revision__in=record.revisions).order_by("revision")
    undone = [other for other in record.space.imports.all() if other.undoing]
    return reverts.of_import(list(landed), void=[revision for other in undone for revision in other.revisions])


def _check_probes(space: Space, plan: Plan) -> None:
    """Those that retire are not run, and in a fresh import they are nearly all."""
    audit = Audit(Models(space))
    _check_only_added_to(space)
    ending = {move.probe.id for move in plan.moves if move.ends_the_question}
    leaving = {leaving.memory_id for leaving in plan.change.exits}
    returning = {move.probe.id for move in plan.moves} - ending
    audit.probes = [p for p in audit.probes if p.id in returning or not (p.id in ending or p.memory_id in leaving)]
    if failures := audit.regressions([plan]):
        raise BreaksProbes(
            f"Nothing was changed: without this import, {plural(len(failures), 'other probe')} would fail, such as "
            f"“{failures[0].question}”."
        )


def _check_only_added_to(space: Space) -> None:
    if space.changesets.filter(revision__gt=space.revision).exclude(reason__in=PLAIN).exists():
        raise Conflict("The space changed while the undo was being checked. Nothing was undone; try again.")
