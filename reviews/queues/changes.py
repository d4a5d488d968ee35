"""The queues of proposals: held, repaired, and the automatic ones that Today samples."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from consolidation import runs, submit
from consolidation.models import Outcome, Proposal, RunKind
from memconsole.core.text import split_heading
from memconsole.core.vocabulary import Actor, State
from memconsole.store import clock, spaces
from memconsole.store.models import Memory, Space
from reviews.items import WORKER_SECONDS, Choice, Effect, Item, Queue, landed
from reviews.models import Decision

SAMPLED_DAYS = 7


def _its_memories() -> QuerySet[Memory]:
    return Memory.objects.filter(pk__any=OuterRef("memory_ids"))


class _Proposals(Queue):
    template = "reviews/_proposal.html"

    def proposals(self, space: Space) -> QuerySet[Proposal]:
        protected = Exists(_its_memories().exclude(protection=""))
        found = Proposal.objects.filter(run__space=space).select_related("run__changeset")
        return found.annotate(since=F("run__created_at"), protected=protected).order_by("-id")

    def matching(self, words: str) -> Q:
        return Q(Exists(_its_memories().filter(text__icontains=words)))

    def item(self, cause: Any) -> Item:
        step = cause.report["steps"][0]
        text = next((shown["text"] for shown in (*step["before"], *step["after"])), "")
        title = f"{step['reason'].capitalize()}: {split_heading(text)[1]}"
        return Item(self, cause, title, self.why(cause), cause.memory_ids, cause.protected)

    def why(self, proposal: Proposal) -> str:
        return "it was picked at random from the changes that runs made unasked"


class Held(_Proposals):
    name, label, heading = "held", "Held", "Change that waits for a person"
    choices = (
        Choice("approve", "a", "Approve", "Sends it through the gate again, and lands it if it still passes."),
        Choice("reject", "r", "Reject", "Leaves the memories as they are. No run proposes it again.", True),
    )

    def causes(self, space: Space) -> QuerySet[Proposal]:
        overtaken = Exists(_its_memories().exclude(state=State.CURRENT)) & Q(reverts=None)
        repeated = Proposal.objects.filter(
            run__space=space, outcome=Outcome.HELD, memory_ids=OuterRef("memory_ids"), operations=OuterRef("operations")
        ).filter(pk__gt=OuterRef("pk"))
        return self.proposals(space).filter(~Exists(repeated), outcome=Outcome.HELD).exclude(overtaken)

    def why(self, proposal: Proposal) -> str:
        return " ".join(proposal.report["waits"]).rstrip(".").replace("It ", "it ", 1)

    def decide(self, space: Space, cause: Proposal, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict == "reject":
            return Effect({"vetoes": [veto.pk for veto in submit.reject(cause, person)]})
        # The decision stands even if the gate now refuses: the run's page says why.
        return Effect(run=runs.see_through(submit.approve(cause, person), patience=WORKER_SECONDS))

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        with spaces.locked(space):
            proposal = Proposal.objects.filter(pk=item_id, run__space=space)
            proposal.update(outcome=Outcome.HELD, decided_by="", decided_at=None, resubmitted_as=None)
            space.vetoes.filter(pk__in=undo.get("vetoes", [])).delete()


class _Landed(_Proposals):
    choices = (
        Choice("approve", "a", "Approve", "Keeps the change as it landed.", True),
        Choice("reject", "r", "Reject", "Reverts the change and brings the original back, for good.", final=True),
    )

    def standing(self, space: Space) -> QuerySet[Proposal]:
        """Those that landed, that nothing has reverted or built on, and that nobody has decided."""
        decided = Decision.objects.filter(item_id=OuterRef("pk"), undone_at=None)
        still_stands = _its_memories().filter(
            successions__changeset=OuterRef("run__changeset"), successions__successor__state=State.CURRENT
        )
        return self.proposals(space).filter(Exists(still_stands), ~Exists(decided), outcome=Outcome.LANDED)

    def decide(self, space: Space, cause: Proposal, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict == "approve":
            return Effect()
        assert cause.run.changeset
        only = cause.parsed_operations[0].ids if cause.run.kind == RunKind.CONSOLIDATION else None
        return Effect(undo=None, run=landed(submit.revert(cause.run.changeset, person, only=only)))


class Repaired(_Landed):
    name, label, heading = "repaired", "Repaired", "Rewrite that landed after a repair"

    def causes(self, space: Space) -> QuerySet[Proposal]:
        return self.standing(space).filter(repair__isnull=False)

    def why(self, proposal: Proposal) -> str:
        return "it failed the gate as proposed, and passed once mended"


class Automatic(_Landed):
    name, label, heading = "automatic", "Spot check", "Spot check of an automatic change"

    def causes(self, space: Space) -> QuerySet[Proposal]:
        recent = clock.now() - timedelta(days=SAMPLED_DAYS)
        return self.standing(space).filter(run__kind=RunKind.CONSOLIDATION, run__created_at__gt=recent)
