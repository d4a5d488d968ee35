"""The queues of probes: new, changed and priority."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet

from consolidation import submit
from consolidation.models import Run
from memconsole.core import vocabulary
from memconsole.core.errors import Conflict
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Actor
from memconsole.probes import editing, suite
from memconsole.probes.forms import ProbeForm
from memconsole.probes.models import CHECKS, FAILING_FIRST, Probe, Status
from memconsole.store import clock, spaces
from memconsole.store.models import Memory, Space
from reviews.items import EDIT, Choice, Effect, Item, Queue, landed

_UNAPPROVED = Q(approved_by="")
_CHANGED = _UNAPPROVED & Q(changed_from__isnull=False)
_MATTERS = Q(memory__protection__gt="") | Q(memory__priority=vocabulary.Priority.HIGH)
_FAILS_UNSEEN = Q(status=Status.FAILING, status_since__gt=F("approved_at"))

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

    def causes(self, space: Space) -> QuerySet[Probe]:
        probes = space.probes.filter(self.condition, active=True).select_related("memory", "scope", "changed_from")
        return probes.annotate(since=F("created_at")).order_by(*FAILING_FIRST)

    def matching(self, words: str) -> Q:
        return Q(questions__icontains=words) | Q(answer__icontains=words) | Q(memory__text__icontains=words)

    def item(self, cause: Probe) -> Item:
        memory, fails = cause.memory, cause.status == Status.FAILING
        ids, protected = ([memory.id], bool(memory.protection)) if memory else ([], False)
        approval = f"-{cause.approved_at:%y%m%d%H%M%S%f}" if cause.approved_at else ""
        return Item(
            self, cause, cause.question, self.why(cause), ids, protected, f"{cause.number}{'f' * fails}{approval}"
        )

    def proposed(self, cause: Probe) -> str:
        return f"{cause.question} → {cause.answer or cause.fails_if or 'nothing'}"

    def why(self, probe: Probe) -> str:
        return "nobody has reviewed this probe yet"

    def form(self, cause: Probe, data: Any = None) -> ProbeForm:
        return ProbeForm(data, cause)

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
    condition = Q(as_of=None) & ((_MATTERS & _UNAPPROVED & ~CHECKS) | _FAILS_UNSEEN) & ~_CHANGED
    asks = _FAILS_UNSEEN

    def why(self, probe: Probe) -> str:
        if probe.approved_by:
            return "a person wrote or approved it, and it now fails"
        matters = "protected" if probe.memory and probe.memory.protection else "of high priority"
        return f"the memory is {matters}, and " + (
            "its probe fails" if probe.status == Status.FAILING else "nobody has approved its probe"
        )


class Changed(Probes):
    name, label, heading, template = "changed", "Changed", "Changed expected answer", "reviews/_changed.html"
    condition = _CHANGED & Q(as_of=None)
    choices = (_APPROVE, _EDIT, Choice("reject", "r", "Reject", "Makes the earlier fact current again, on your word."))

    def item(self, cause: Probe) -> Item:
        """Builds an item about the fact that changed, whichever question the probe asks of it."""
        return replace(super().item(cause), title=self.proposed(cause))

    def likeness(self, item: Item) -> object:
        """Changed answers are alike if they are of one memory."""
        return None if item.protected else item.cause.memory_id

    def proposed(self, cause: Probe) -> str:
        assert cause.changed_from
        return f"{cause.changed_from.expected[0].text} → {cause.expected[0].text}"

    def why(self, probe: Probe) -> str:
        return "a newer source disagrees with the earlier one"

    def decide(self, space: Space, cause: Probe, verdict: str, person: Actor, form: ProbeForm) -> Effect:
        if verdict != "reject":
            return super().decide(space, cause, verdict, person, form)
        assert cause.memory and cause.changed_from
        was, now = cause.changed_from.expected[0].text, cause.expected[0].text
        earlier = cause.changed_from.memory.text if cause.changed_from.memory else was
        text = cause.memory.text.replace(now, was) if now in cause.memory.text else earlier
        retraction = replace(correction([cause.memory], text, person), is_whole=True, retracts=True)
        return replace(corrected(space, retraction, person), probe=cause)


def correction(memories: list[Memory], text: str, person: Actor) -> Operation:
    """An update whose source is the person's own word."""
    ids = [memory.id for memory in memories]
    return Operation(Op.UPDATE, ids, [text], sources=[Citation.by_reviewer(person, text)])


def corrected(space: Space, operation: Operation, person: Actor) -> Effect:
    """Lands a person's own update."""
    run = landed(submit.changeset(space, [operation], person))
    own_words = next((source.quote for source in operation.sources), "")
    return replace(with_its_answers_approved(space, run, person), result=own_words)


def with_its_answers_approved(space: Space, run: Run, person: Actor, among: list[UUID] | None = None) -> Effect:
    """A person who has agreed to a change is not asked again about the answers that it changed in these memories."""
    with spaces.locked(space):
        changed = space.probes.filter(_CHANGED, changed_from__moves__changeset=run.changeset)
        changed = changed.filter(changed_from__memory__in=among) if among else changed
        ids, now = sorted({str(probe_id) for probe_id in changed.values_list("id", flat=True)}), clock.now()
        changed.update(approved_by=str(person), approved_at=now)
        spaces.void_audits(space)
    return Effect({"approved": ids, "approved_at": now.isoformat()}, run)


def withdraw_approvals(space: Space, undo: dict[str, Any]) -> None:
    """Withdraws the approvals that came with a decision on a change, unless the probe was approved again since."""
    if undo.get("approved"):
        with spaces.locked(space):
            given = space.probes.filter(pk__in=undo["approved"], approved_at=undo["approved_at"])
            given.update(approved_by="", approved_at=None)
            spaces.void_audits(space)
