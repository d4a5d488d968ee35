"""The queues of probes: new, changed and priority."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet

from consolidation import submit
from memconsole.core import vocabulary
from memconsole.core.errors import Conflict
from memconsole.core.operations import Operation
from memconsole.core.vocabulary import Actor
from memconsole.engine.follow.patches import Patch
from memconsole.probes import editing, suite
from memconsole.probes.forms import ProbeForm
from memconsole.probes.models import CHECKS, FAILING_FIRST, Probe, Status
from memconsole.store import spaces
from memconsole.store.models import Space
from memconsole.store.writes import heirs_of
from reviews.corrections import correction, with_its_answers_approved
from reviews.items import EDIT, Choice, Effect, Item, Queue, landed

_UNAPPROVED = Q(approved_by="")
_CHANGED = _UNAPPROVED & Q(changed_from__isnull=False)
_MATTERS = Q(memory__protection__gt="") | Q(memory__priority=vocabulary.Priority.HIGH)
_APPROVED_AND_FAILING = ~_UNAPPROVED & Q(status=Status.FAILING)

_APPROVE = Choice(
    "approve", "a", "Approve", "An agent can no longer change or drop this answer without a person.", True
)
_EDIT = Choice(EDIT, "e", "Edit", "Saves your version as an approved revision.")


class Probes(Queue):
    name, label, heading, template = "probes", "Probes", "Probe", "reviews/_probe.html"
    choices: tuple[Choice, ...] = (
        _APPROVE,
        _EDIT,
        Choice("reject", "r", "Reject", "Retires the probe. The memory stays.", True),
    )
    condition = Q()
    searched = ("questions", "answer", "memory__text")
    why = "nobody has reviewed this probe yet"

    def causes(self, space: Space) -> QuerySet[Probe]:
        probes = space.probes.filter(self.condition, active=True).select_related("memory", "scope", "changed_from")
        return probes.annotate(since=F("created_at")).order_by(*FAILING_FIRST)

    def item(self, cause: Probe) -> Item:
        memory, fails = cause.memory, cause.status == Status.FAILING
        ids, protected = ([memory.id], bool(memory.protection)) if memory else ([], False)
        approval = f"-{cause.approved_at:%y%m%d%H%M%S%f}" if cause.approved_at else ""
        return Item(self, cause, cause.question, self.why, ids, protected, f"{cause.number}{'f' * fails}{approval}")

    def proposed(self, cause: Probe) -> str:
        expected = cause.answer or " ".join(claim.text for claim in cause.expected)
        verb = "say" if cause.kind == vocabulary.ProbeKind.SITUATION else "return"
        parts = [expected, cause.fails_if and f"must not {verb} “{cause.fails_if}”"]
        return f"{cause.question} → {'; '.join(filter(None, parts)) or 'nothing'}"

    def form(self, item: Item, data: Any = None) -> ProbeForm:
        return ProbeForm(data, item.cause)

    def decide(self, space: Space, cause: Probe, verdict: str, person: Actor, form: ProbeForm) -> Effect:
        earlier, author = editing.standing(cause), cause.author
        if verdict == EDIT:
            editing.revise(cause, form.content, shown=cause.number, person=person)
            suite.run_some(space, [cause])
        else:
            (editing.approve if verdict == "approve" else editing.retire)(cause, shown=cause.number, person=person)
        undo = {"earlier": earlier, "left": editing.standing(cause)}
        result = self.proposed(cause) if verdict == EDIT else ""
        return Effect(undo, probe=cause, probe_author=author, result=result)

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        with spaces.locked(space):
            probe = space.probes.get(pk=item_id)
            if "left" in undo and editing.standing(probe) != undo["left"]:
                raise Conflict("The probe has changed since that decision, so it cannot be undone.")
            if "earlier" in undo:
                editing.put_back(probe, undo["earlier"])
                probe.refresh_from_db()
                # The earlier wording has come back under a new number, and the decision before must know it by that.
                for before in space.decisions.filter(item_id=item_id, undone_at=None, undo__left=undo["earlier"]):
                    before.undo = {**(before.undo or {}), "left": editing.standing(probe)}
                    before.save(update_fields=["undo"])


class New(Probes):
    name, label, heading = "new", "New", "New probe"
    condition = _UNAPPROVED & Q(as_of=None, changed_from=None) & ~_MATTERS & ~CHECKS


class PriorityProbes(Probes):
    name, label, heading = "priority", "Priority", "Probe that matters"
    condition = Q(as_of=None) & ((_MATTERS & _UNAPPROVED & ~CHECKS) | _APPROVED_AND_FAILING) & ~_CHANGED
    asks, is_urgent = _APPROVED_AND_FAILING, True
    why = "a person wrote or approved it, and it fails"

    def item(self, cause: Probe) -> Item:
        item = super().item(cause)
        matters = "protected" if item.protected else "of high priority"
        lacks = "its probe fails" if cause.status == Status.FAILING else "nobody has approved its probe"
        return item if cause.approved_by else replace(item, why=f"the memory is {matters}, and {lacks}")


class Changed(Probes):
    name, label, heading, template = "changed", "Changed", "Changed expected answer", "reviews/_changed.html"
    condition = _CHANGED & Q(as_of=None)
    asks = Q(memory__authority__lt=vocabulary.Authority.USER)  # what a user stated needs nobody's confirming
    choices = (_APPROVE, _EDIT, Choice("reject", "r", "Reject", "Puts the earlier words back, and keeps the rest."))
    why = "a newer source disagrees with the earlier one"

    def item(self, cause: Probe) -> Item:
        """Builds an item about the fact that changed, whichever question the probe asks of it."""
        item = super().item(cause)
        return replace(item, title=self.proposed(cause), likeness=None if item.protected else cause.memory_id)

    def proposed(self, cause: Probe) -> str:
        assert cause.changed_from
        return f"{cause.changed_from.expected[0].text} → {cause.expected[0].text}"

    def decide(self, space: Space, cause: Probe, verdict: str, person: Actor, form: ProbeForm) -> Effect:
        if verdict != "reject":
            return super().decide(space, cause, verdict, person, form)
        run = landed(submit.changeset(space, self.operations(cause, verdict, person), person))
        return replace(with_its_answers_approved(space, run, person), probe=cause)

    def operations(self, cause: Probe, verdict: str, person: Actor) -> list[Operation]:
        """The reverse patch, in every memory that took the earlier one's place and has the new value."""
        if verdict != "reject":
            return []
        assert cause.memory and cause.changed_from
        patch, earlier = Patch(cause.changed_from.expected[0], cause.expected[0]), cause.changed_from.memory
        holders = dict.fromkeys([cause.memory, *(heirs_of(earlier)[0] if earlier else ())])
        undone = {memory: text for memory in holders if (text := patch.undone_in(memory.text)) and text != memory.text}
        if cause.memory not in undone:
            raise Conflict("The changed sentence cannot be singled out in its memory. Edit the memory.")
        return [replace(correction([one], text, person), is_whole=True, retracts=True) for one, text in undone.items()]
