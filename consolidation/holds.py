"""What waits for a person, however well it does in the gate's checks."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet

from consolidation.audit import Audit
from consolidation.models import Run, RunKind
from consolidation.plans import Plan
from memconsole.core.vocabulary import FORGETTING, Actor, Protection, Reason, State
from memconsole.store import clock
from memconsole.store.models import Entry, Space

# How much one run, or one key in an hour, may forget unasked: this share of the space or this many, whichever is more.
FORGET_SHARE = 0.2
FORGET_FLOOR = 50
FORGET_WINDOW = timedelta(hours=1)

_CAPPED = (*FORGETTING, Reason.REVERT)


def allowance(space: Space, actor: str) -> tuple[int, int]:
    """How many memories the actor has forgotten in the last hour, and the cap."""
    earlier = _departures(space, actor).filter(reason__in=_CAPPED).count()
    earlier += _surplus(_successors_of_updates(space, actor), set())
    return earlier, max(FORGET_FLOOR, int(FORGET_SHARE * (space.size + earlier)))


def mark(audit: Audit, run: Run, plans: Sequence[Plan]) -> None:
    """Says in each plan's report why it must wait. The cap counts all of them together.

    An admin key that vouches for its change lifts the cap, and any protection that was only read off the wording.
    Pins and people's probes are somebody's decision, so they still hold it.
    """
    # A person who starts a consolidation has not seen what it will propose.
    if Actor.parse(run.approved_by or run.actor).is_person and run.kind != RunKind.CONSOLIDATION:
        return
    vouched_for = bool(run.approved_by)
    forgotten, cap = allowance(audit.space, run.actor)
    used = {heir for successors in _successors_of_updates(audit.space, run.actor) for heir in successors}
    for plan in plans:
        plan.report.waits += [operation["waits"] for operation in plan.proposal.operations if "waits" in operation]
        if any(operation.get("is_requested") for operation in plan.proposal.operations):
            plan.report.waits.append("Somebody asked in a conversation for something to be forgotten. Is this it?")
        if plan.expiring:
            plan.report.waits.append("It replaces a lasting memory with one that expires, and then both would be gone.")
        letting_go = [e.memory_id for e in plan.change.exits if e.reason in _CAPPED]
        protections = {memory.protection for memory in audit.current([*letting_go, *plan.recast]).values()}
        if Protection.PINNED in protections or (any(protections) and not vouched_for):
            plan.report.waits.append("It changes or forgets a protected memory.")
        if any(move.ends_the_question and move.probe.belongs_to_a_person for move in plan.moves):
            plan.report.waits.append("It ends a probe that a person wrote or approved.")
        elif any(probe.belongs_to_a_person for memory_id in plan.recast for probe in audit.own_probes(memory_id)):
            plan.report.waits.append("It may change what a memory says whose probe a person wrote or approved.")
        forgetting = sum(leaving.reason in _CAPPED for leaving in plan.change.exits)
        if plan.report.texts_hold:
            forgetting += _surplus([e.successors for e in plan.change.exits if e.reason == Reason.UPDATE], used)
        if forgetting and forgotten + forgetting > cap and not vouched_for:
            plan.report.waits.append(
                f"It would bring the memories forgotten in an hour to {forgotten + forgetting}; the cap is {cap}."
            )
        forgotten += forgetting


def _departures(space: Space, actor: str) -> QuerySet[Entry]:
    recent = Entry.objects.filter(
        changeset__space=space, changeset__actor=actor, changeset__at__gt=clock.now() - FORGET_WINDOW
    )
    return recent.filter(previous_state=State.CURRENT).exclude(state=State.CURRENT)


def _successors_of_updates(space: Space, actor: str) -> list[list[UUID]]:
    return list(_departures(space, actor).filter(reason=Reason.UPDATE).values_list("successors", flat=True))


def _surplus(updates: list[list[UUID]], used: set[UUID]) -> int:
    """A new memory stands for one that it updates. Each further one counts as forgotten. Adds to `used`."""
    surplus = 0
    for successors in updates:
        unused = next((heir for heir in successors if heir not in used), None)
        surplus += unused is None
        used.update([unused] if unused else [])
    return surplus
