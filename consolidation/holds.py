"""What waits for a person, however well it does in the gate's checks."""

from datetime import timedelta

from consolidation.audit import Audit
from consolidation.models import Run, RunKind
from consolidation.plans import Plan
from memconsole.core.vocabulary import Actor, Reason
from memconsole.store import clock
from memconsole.store.models import Entry

# How much one run, or one key in an hour, may forget unasked: this share of the space or this many, whichever is more.
FORGET_SHARE = 0.2
FORGET_FLOOR = 50
FORGET_WINDOW = timedelta(hours=1)

_FORGETTING = (Reason.FORGET, Reason.REVERT)


def has_consent(run: Run) -> bool:
    """A person who starts a consolidation has not seen what it will propose."""
    return bool(run.approved_by) or (Actor.parse(run.actor).is_person and run.kind != RunKind.CONSOLIDATION)


def reasons(audit: Audit, run: Run, plan: Plan) -> list[str]:
    if has_consent(run):
        return []
    letting_go = [e.memory_id for e in plan.change.exits if e.reason in (Reason.UPDATE, *_FORGETTING)]
    found = []
    if any(memory.protection for memory in audit.current(letting_go).values()):
        found.append("It changes or forgets a protected memory.")
    if any(move.ends_the_question and move.probe.belongs_to_a_person for move in plan.moves):
        found.append("It ends a probe that a person wrote or approved.")
    if forgetting := sum(leaving.reason in _FORGETTING for leaving in plan.change.exits):
        earlier = Entry.objects.filter(
            changeset__space=audit.space,
            changeset__actor=run.actor,
            changeset__at__gt=clock.now() - FORGET_WINDOW,
            reason__in=_FORGETTING,
            previous_state="current",
        ).exclude(state="current").count()  # fmt: skip
        cap = max(FORGET_FLOOR, int(FORGET_SHARE * (audit.space.size + earlier)))
        if earlier + forgetting > cap:
            found.append(
                f"It would bring the memories forgotten in an hour to {earlier + forgetting}; the cap is {cap}."
            )
    return found
