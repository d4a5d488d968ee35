"""The queues of memories: thin, conflict and quarantine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet

from consolidation import submit
from consolidation.models import Outcome, Proposal
from consolidation.proposers import cleaning
from memconsole.core.errors import Conflict, InvalidInput
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Actor, Authority, ConflictPolicy, Reason, State
from memconsole.engine.propose import conflicts
from memconsole.probes.landing import land
from memconsole.store import quarantine, search, spaces
from memconsole.store.cache import Models
from memconsole.store.change import Amendment, Change, Exit
from memconsole.store.commit import commit
from memconsole.store.models import Dispute, Memory, Space, Withheld
from memconsole.store.writes import Write
from memconsole.text import editing
from memconsole.text.screening import secrets
from reviews import thin
from reviews.corrections import INSEPARABLE, corrected, correction, withdrawal
from reviews.items import EDIT, Choice, Effect, Item, Queue, landed
from reviews.models import ThinMark


class Thin(Queue):
    name, label, heading, template = "thin", "Thin", "Memory on thin evidence", "reviews/_thin.html"
    choices = (
        Choice("approve", "a", "Confirm", "Adds you as a source for it.", True),
        Choice(EDIT, "e", "Update", "Supersedes it with your text."),
        Choice("reject", "r", "Forget", "Retires it and its probes."),
    )
    # That a writer names no source, or only itself, says how it writes and not whether this memory is wrong.
    asks = ~Q(reasons__contained_by=["no source", "echo"]) | (Q(reasons__contains=["echo"]) & ~Q(memory__protection=""))
    searched = ("memory__text", "reasons")
    is_urgent, prompt = False, "What is true"

    def causes(self, space: Space) -> QuerySet[ThinMark]:
        marks = thin.queued(space).select_related("memory").annotate(since=F("memory__created_at"))
        return marks.order_by("-memory__protection", "-memory__priority", "-pk")

    def item(self, cause: ThinMark) -> Item:
        memory, why = cause.memory, ", and ".join(thin.REASONS[reason] for reason in cause.reasons)
        return Item(self, cause, memory.text, why, [memory.id], bool(memory.protection), " ".join(cause.reasons))

    def decide(self, space: Space, cause: ThinMark, verdict: str, person: Actor, form: Any) -> Effect:
        memory = cause.memory
        if verdict == "reject":
            return Effect(run=landed(submit.changeset(space, [Operation(Op.FORGET, [memory.id])], person)))
        if verdict == EDIT:
            truth = correction([memory], form.cleaned_data["text"], person)
            return corrected(space, replace(truth, is_whole=True, retracts=True), person)
        vouching = Amendment(memory.id, Reason.REVIEW, citations=[Citation.by_reviewer(person, memory.text)])
        with spaces.locked(space) as locked:
            changeset = commit(locked, Change(amendments=[vouching]), actor=person, reason=Reason.REVIEW)
            ThinMark.objects.filter(pk=memory.id).delete()
        return Effect({"reasons": cause.reasons, "revision": changeset and changeset.revision})

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        if "reasons" in undo:
            ThinMark.objects.update_or_create(memory_id=item_id, defaults={"reasons": undo["reasons"], "queued": True})


class Conflicts(Queue):
    name, label, heading, template = "conflict", "Conflicts", "Two memories disagree", "reviews/_conflict.html"
    suggests_a_choice = False  # either side may be the true one
    choices = (
        Choice("keep newer", "1", "Keep newer", "The newer supersedes the older, which stays as history."),
        Choice("keep older", "2", "Keep older", "Takes the newer value out, as mistaken.", is_for_one=True),
        Choice("keep both", "b", "Keep both", "Both stay, and are not disputed again.", True),
        Choice(EDIT, "e", "Write the truth", "Your text supersedes both."),
    )
    # Recall already leads with a change that the newer announces. Only a user's word is enough for a protected memory.
    asks = Q(space__conflict_policy=ConflictPolicy.ASK) | ~Q(
        Q(older__protection="") | Q(newer__authority__gte=Authority.USER),
        how=Dispute.ANNOUNCED,
        newer__last_observed_at__gte=F("older__last_observed_at"),
    )
    searched = ("older__text", "newer__text")
    prompt = "What is true"

    def causes(self, space: Space) -> QuerySet[Dispute]:
        held = Proposal.objects.filter(run__space=space, outcome=Outcome.HELD)
        both = Func(OuterRef("older"), OuterRef("newer"), template="ARRAY[%(expressions)s]")
        disputes = space.disputes.filter(Dispute.OPEN, ~Exists(held.filter(memory_ids__contains=both)))
        return disputes.select_related("older", "newer").annotate(since=F("created_at")).order_by("-id")

    def item(self, cause: Dispute) -> Item:
        older, newer = cause.in_order
        protected = bool(older.protection or newer.protection)
        item = Item(self, cause, newer.text, cause.how, [older.id, newer.id], protected, str(newer.id))
        return item if protected else replace(item, likeness=newer.id, in_brief=older.text)

    def proposed(self, cause: Dispute) -> str:
        return "Older: {} Newer: {}".format(*(memory.text for memory in cause.in_order))

    def decide(self, space: Space, cause: Dispute, verdict: str, person: Actor, form: Any) -> Effect:
        older, newer = cause.in_order
        if verdict == "keep both":
            with spaces.locked(space):
                space.disputes.filter(pk=cause.pk).update(both_kept=True)
                spaces.retest(space)
                veto = space.vetoes.create(memory_ids=[older.id, newer.id], actor=str(person))
            return Effect({"vetoes": [veto.pk]})
        if verdict == "keep older":
            run = landed(submit.changeset(space, self.operations(cause, verdict, person), person))
            return Effect({"disputes": _dispute_again(older, newer)}, run)
        (giving_way,) = self.operations(cause, "keep newer", person)
        if verdict != EDIT:
            return corrected(space, giving_way, person)
        truth = correction([older, newer], form.cleaned_data["text"], person)
        return corrected(space, replace(truth, texts=[*truth.texts, *giving_way.texts], is_whole=True), person)

    def operations(self, cause: Dispute, verdict: str, person: Actor) -> list[Operation]:
        older, newer = cause.in_order
        if verdict != "keep newer":
            return [withdrawal(newer, older, person)] if verdict == "keep older" else []
        found = conflicts.between(older.text, newer.text, Models(cause.space))
        rest = editing.giving_way(older.text, {old: new.text for old, new in found}) if found else None
        if rest is None:
            raise Conflict(INSEPARABLE)
        return [Operation(Op.UPDATE, [older.id], [rest] if rest else [], into=newer.id, is_whole=True)]

    def undo(self, space: Space, item_id: UUID, undo: dict[str, Any]) -> None:
        space.disputes.filter(pk=item_id).update(both_kept=False)
        space.disputes.filter(pk__in=undo.get("disputes", [])).delete()
        spaces.retest(space)
        space.vetoes.filter(pk__in=undo.get("vetoes", [])).delete()


def _dispute_again(kept: Memory, gone: Memory) -> list[str]:
    """The other values that the one which has gone disputed still disagree with the one that is kept."""
    space = kept.space
    others = space.disputes.filter(Q(older=gone) | Q(newer=gone), both_kept=False).values_list("older", "newer")
    rivals = {one.id for one in search.current_by_id(memory_id for pair in others for memory_id in pair)} - {kept.id}
    rivals -= set(search.documents_by_id([kept.id])[0].rivals)
    clashes = cleaning.clashes([(kept.id, rival) for rival in rivals], rivals, Models(space))
    new = [cleaning.dispute(space, clash) for clash in clashes]
    with spaces.locked(space):
        spaces.retest(space)
        return [str(one.pk) for one in Dispute.objects.bulk_create(new, ignore_conflicts=True)]


class Quarantine(Queue):
    name, label, heading = "quarantine", "Quarantine", "Memory that the screen held back"
    template, prompt = "reviews/_quarantine.html", "The text to store"
    searched = ("memory__text",)
    choices = (
        Choice("release", "a", "Release", "Stores it exactly as it was written, and agents can recall it.", final=True),
        Choice(EDIT, "e", "Redact and release", "Stores your text, and destroys the original.", final=True),
        Choice("erase", "r", "Erase", "Destroys the text and its sources. A tombstone says who did it.", True, True),
    )

    def causes(self, space: Space) -> QuerySet[Withheld]:
        waiting = Withheld.objects.filter(memory__space=space, memory__state=State.QUARANTINED).defer("original")
        return waiting.select_related("memory__scope").annotate(since=F("memory__created_at")).order_by("-pk")

    def item(self, cause: Withheld) -> Item:
        memory, why = cause.memory, f"it seems to hold: {', '.join(cause.kinds)}"
        # Notes with the same kinds of secret are alike, but a planted instruction has to be read as it was written.
        kinds = None if memory.protection or secrets.INSTRUCTION in cause.kinds else frozenset(cause.kinds)
        return Item(self, cause, memory.text, why, [memory.id], bool(memory.protection), likeness=kinds)

    def title_of_all(self, items: Sequence[Item]) -> str:
        return f"{len(items)} notes that seem to hold: {', '.join(items[0].cause.kinds)}"

    def proposed(self, cause: Withheld) -> str:
        return f"A note that seemed to hold: {', '.join(cause.kinds)}"  # two of the choices destroy its text

    def decide(self, space: Space, cause: Withheld, verdict: str, person: Actor, form: Any) -> Effect:
        if verdict == "erase":
            erase_quarantined(space, [cause.pk], person)
            return Effect(undo=None)
        note = quarantine.original(cause)
        if verdict == EDIT:
            if secrets.find(form.cleaned_data["text"]):
                raise InvalidInput(
                    "Your text still seems to hold a secret or an instruction. Take it out, or choose Release."
                )
            note = replace(quarantine.without_secrets_around(note), text=form.cleaned_data["text"])
        vectors = Models(space).embeddings([note.text])
        with spaces.locked(space) as locked:
            write = Write(locked, [note], vectors, Reason.RELEASE)
            write.change.exits.append(Exit(cause.pk, Reason.RELEASE, [write.results[0].id]))
            land(locked, write.change, actor=person, reason=Reason.RELEASE)
        return Effect(undo=None)


def erase_quarantined(space: Space, ids: list[UUID], actor: Actor) -> None:
    """Erases them with no search for traces, since they were never indexed or recalled."""
    with spaces.locked(space) as locked:
        waiting = locked.memories.filter(pk__in=ids, state=State.QUARANTINED).values_list("id", flat=True)
        commit(locked, Change(exits=[Exit(i, Reason.ERASE) for i in waiting]), actor=actor, reason=Reason.ERASE)
