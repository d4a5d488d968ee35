"""What waits for a person, however well it does in the gate's checks."""

from collections.abc import Sequence
from datetime import timedelta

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


def has_consent(run: Run) -> bool:
    """A person who starts a consolidation has not seen what it will propose."""
    return Actor.parse(run.approved_by or run.actor).is_person and run.kind != RunKind.CONSOLIDATION


def allowance(space: Space, actor: str) -> tuple[int, int]:
    """How many memories the actor has forgotten in the last hour, and the cap."""
    earlier = Entry.objects.filter(
        changeset__space=space,
        changeset__actor=actor,
        changeset__at__gt=clock.now() - FORGET_WINDOW,
        reason__in=_CAPPED,
        previous_state=State.CURRENT,
    ).exclude(state=State.CURRENT).count()  # fmt: skip
    return earlier, max(FORGET_FLOOR, int(FORGET_SHARE * (space.size + earlier)))


def mark(audit: Audit, run: Run, plans: Sequence[Plan]) -> None:
    """Says in each plan's report why it must wait. The cap counts all of them together.

    An admin key that vouches for its change lifts the cap, and any protection that was only read off the wording.
    Pins and people's probes are somebody's decision, so they still hold it.
    """
    if has_consent(run):
        return
    vouched_for = bool(run.approved_by)
    forgotten, cap = allowance(audit.space, run.actor)
    for plan in plans:
        letting_go = [e.memory_id for e in plan.change.exits if e.reason in (Reason.UPDATE, *_CAPPED)]
        protections = {memory.protection for memory in audit.current(letting_go).values()}
        if Protection.PINNED in protections or (any(protections) and not vouched_for):
            plan.report.waits.append("It changes or forgets a protected memory.")
        if any(move.ends_the_question and move.probe.belongs_to_a_person for move in plan.moves):
            plan.report.waits.append("It ends a probe that a person wrote or approved.")
        forgetting = sum(leaving.reason in _CAPPED for leaving in plan.change.exits)
        if forgetting and forgotten + forgetting > cap and not vouched_for:
            plan.report.waits.append(
                f"It would bring the memories forgotten in an hour to {forgotten + forgetting}; the cap is {cap}."
            )
        forgotten += forgetting
