"""Carrying out for real what a dry run has shown. It goes through the gate again, since the space may have changed."""

from consolidation import submit
from consolidation.models import Outcome, Run, RunKind
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ERASED, Actor, State

_WOULD_GO_THROUGH = (Outcome.WOULD_LAND, Outcome.WOULD_BE_HELD)


def can_apply(run: Run) -> bool:
    """Whether the run is a dry run that passed, and that no later change has overtaken."""
    passed = run.proposals.filter(outcome__in=_WOULD_GO_THROUGH).first() if run.dry_run else None
    if not passed:
        return False
    if run.kind == RunKind.CONSOLIDATION:
        return not run.space.runs.filter(kind=run.kind, dry_run=False, pk__gt=run.pk).exists()
    if passed.reverts:
        return not passed.reverts.reverted_by
    is_erased = any(ERASED in operation.texts for operation in passed.parsed_operations)
    return (
        not is_erased and not run.space.memories.filter(pk__in=passed.memory_ids).exclude(state=State.CURRENT).exists()
    )


def apply(run: Run, actor: Actor) -> Run:
    """A consolidation proposes afresh, which gives the same changes unless the space has others by now."""
    if not can_apply(run):
        raise Conflict("Only a dry run that passed can be applied, and only until its memories change.")
    if run.kind == RunKind.CONSOLIDATION:
        return submit.consolidation(run.space, actor)
    proposal = run.proposals.get()
    if proposal.reverts:
        return submit.revert(proposal.reverts, actor, only=proposal.memory_ids if proposal.in_part else None)
    return submit.changeset(run.space, proposal.parsed_operations, actor)
