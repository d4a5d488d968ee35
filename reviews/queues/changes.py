"""The queues of proposals: held, repaired, and the automatic ones that Today samples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from consolidation import submit
from consolidation.models import Outcome, Proposal, RunKind
from memconsole.core.operations import Op, Operation
from memconsole.core.text import plural, split_heading
from memconsole.core.vocabulary import FORGETTING, Actor, Reason, State
from memconsole.store import clock, spaces
from memconsole.store.models import Memory, Space
from reviews.corrections import with_its_answers_approved, withdrawal
from reviews.items import Choice, Effect, Item, Queue, awaited, landed
from reviews.models import Decision

SAMPLED_DAYS = 7
SHOWN = 5  # of the memories on each side of a change, in the audit trail


def _its_memories() -> QuerySet[Memory]:
    return Memory.objects.filter(pk__any=OuterRef("memory_ids"))


class _Proposals(Queue):
    template = "reviews/_proposal.html"
    why = ""

    def proposals(self, space: Space) -> QuerySet[Proposal]:
        protected = Exists(_its_memories().exclude(protection=""))
        found = Proposal.objects.filter(run__space=space).select_related("run__changeset")
        return found.annotate(since=F("run__created_at"), protected=protected).order_by("-id")

    def matching(self, words: str) -> Q:
        return Q(Exists(_its_memories().filter(text__icontains=words)))

    def item(self, cause: Any) -> Item:
        step = cause.report["steps"][0]
        sides = step["after"] if step["reason"] == Reason.ROLL_UP else (*step["before"], *step["after"])
        text = next((shown["text"] for shown in sides), "")
        title = f"{step['reason'].capitalize()}: {split_heading(text)[1]}"
        return Item(self, cause, title, self.why, cause.memory_ids, cause.protected)

    def proposed(self, cause: Proposal) -> str:
        step = cause.report["steps"][0]
        before, after = (" ".join(shown["text"] for shown in step[side][:SHOWN]) for side in ("before", "after"))
        return f"{step['reason'].capitalize()}: {before} → {after or 'nothing'}"

    def operations(self, cause: Proposal, verdict: str, person: Actor) -> list[Operation]:
        """If an update into a stored memory is rejected, its value must leave, or it would still be recalled."""
        memories, found = cause.run.space.memories, {}
        for update in (one for one in cause.parsed_operations if one.op == Op.UPDATE and verdict == "reject"):
            if update.into and (newer := memories.filter(pk=update.into, state=State.CURRENT).first()):
                found[newer] = withdrawal(newer, memories.get(pk=update.ids[0]), person)
        return list(found.values())


class Held(_Proposals):
    name, label, heading = "held", "Held", "Change that waits for a person"
    choices = (
        Choice("approve", "a", "Approve", "Sends it through the gate again, and makes the change if it still passes."),
        Choice(
            "reject",
            "r",
            "Reject",
            "Keeps the memories that it would replace, and retires a newer value that was to replace them.",
            True,
        ),
    )

    def causes(self, space: Space) -> QuerySet[Proposal]:
        overtaken = Exists(_its_memories().exclude(state=State.CURRENT)) & Q(reverts=None)
        repeated = Proposal.objects.filter(
            run__space=space, outcome=Outcome.HELD, memory_ids=OuterRef("memory_ids"), operations=OuterRef("operations")
        ).filter(pk__gt=OuterRef("pk"))
        return self.proposals(space).filter(~Exists(repeated), outcome=Outcome.HELD).exclude(overtaken)

    def item(self, cause: Proposal) -> Item:
        """Changes are alike if one actor lets memories go and each waits for the same reason.

        Any new wording needs its own look.
        """
        item, waits = super().item(cause), cause.report["waits"]
        doubt = ["the judge is unsure whether it says the same."] if cause.is_unsure else []
        item = replace(item, why=" ".join([*doubt, *waits]).rstrip(".").replace("It ", "it ", not doubt))
        reasons = frozenset(step["reason"] for step in cause.report["steps"])
        if item.protected or doubt or not reasons <= {*FORGETTING, Reason.ROLL_UP}:
            return item
        memories, without_counts = len(item.memory_ids), tuple(re.sub(r"\d+", "", reason) for reason in waits)
        in_brief = self.proposed(cause) if memories == 1 else f"({memories:,} memories) {item.title}"
        return replace(item, likeness=(cause.run.actor, reasons, without_counts), in_brief=in_brief)

    def title_of_all(self, items: Sequence[Item]) -> str:
        memories = plural(len({memory_id for item in items for memory_id in item.memory_ids}), "memory", "memories")
        return f"{items[0].cause.report['steps'][0]['reason'].capitalize()}: {memories}, in {len(items)} like changes"

    def decide(self, space: Space, cause: Proposal, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict == "reject":
            withdrawals = self.operations(cause, verdict, person)
            run = landed(submit.changeset(space, withdrawals, person)) if withdrawals else None
            return Effect({"vetoes": [veto.pk for veto in submit.reject(cause, person)]}, run)
        # The decision stands even if the gate now refuses: the run's page says why.
        run = awaited(submit.approve(cause, person))
        if not run.is_finished:  # it goes on without us, and can then only be reverted in the ledger
            return Effect(undo=None, run=run)
        return with_its_answers_approved(space, run, person) if run.changeset else Effect(run=run)

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        with spaces.locked(space):
            proposal = Proposal.objects.filter(pk=item_id, run__space=space)
            proposal.update(outcome=Outcome.HELD, decided_by="", decided_at=None, resubmitted_as=None)
            space.vetoes.filter(pk__in=undo.get("vetoes", [])).delete()
            space.rulings.filter(proposal_id=item_id).delete()


class _Landed(_Proposals):
    choices = (
        Choice("approve", "a", "Approve", "Keeps the change as it was made.", True),
        Choice("reject", "r", "Reject", "Reverts the change and brings the original back, for good.", final=True),
    )

    def standing(self, space: Space) -> QuerySet[Proposal]:
        """Returns the proposals that landed, that nothing has reverted or built on, and that nobody has decided."""
        decided = Decision.objects.filter(item_id=OuterRef("pk"), undone_at=None)
        still_stands = _its_memories().filter(
            successions__changeset=OuterRef("run__changeset"), successions__successor__state=State.CURRENT
        )
        return self.proposals(space).filter(Exists(still_stands), ~Exists(decided), outcome=Outcome.LANDED)

    def decide(self, space: Space, cause: Proposal, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict == "approve":
            return replace(with_its_answers_approved(space, cause.run, person, among=cause.memory_ids), run=None)
        assert cause.run.changeset
        only = cause.parsed_operations[0].ids if cause.run.kind == RunKind.CONSOLIDATION else None
        withdrawals = self.operations(cause, verdict, person)
        run = landed(submit.revert(cause.run.changeset, person, only=only))
        return Effect(undo=None, run=landed(submit.changeset(space, withdrawals, person)) if withdrawals else run)


class Repaired(_Landed):
    name, label, heading = "repaired", "Repaired", "Rewrite that was made after a repair"
    why = "it failed the gate as proposed, and passed once mended"

    def causes(self, space: Space) -> QuerySet[Proposal]:
        return self.standing(space).filter(repair__isnull=False)


class Automatic(_Landed):
    name, label, heading = "automatic", "Spot check", "Spot check of an automatic change"
    why = "it was picked at random from the changes that runs made unasked"

    def causes(self, space: Space) -> QuerySet[Proposal]:
        recent = clock.now() - timedelta(days=SAMPLED_DAYS)
        answered = space.decisions.filter(undone_at=None, probe__changed_from__memory__id__any=OuterRef("memory_ids"))
        unasked = self.standing(space).filter(~Exists(answered))  # in the queue of changed answers
        return unasked.filter(run__kind=RunKind.CONSOLIDATION, run__created_at__gt=recent)
