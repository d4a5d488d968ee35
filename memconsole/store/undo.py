"""The change that undoes a changeset and keeps what was written after it."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import F, Q

from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import BY_POLICY, CONDENSING, Reason, State, Tier
from memconsole.store import clock, search
from memconsole.store.change import Amendment, Change, Exit
from memconsole.store.commit import PLAIN
from memconsole.store.models import Changeset, Entry, Evidence, Memory, Succession
from memconsole.store.writes import heirs_of


def inverse(changeset: Changeset, only: list[UUID] | None = None) -> Change:
    """Works out the change that undoes a changeset. With `only`, it undoes just what happened to those memories."""
    if changeset.reverted_by:
        raise Conflict(f"Revision {changeset.revision} has already been reverted.")
    if changeset.reason == Reason.ERASE:
        raise Conflict("An erasure destroys the text, so it cannot be undone.")
    entries = list(changeset.entries.select_related("memory").order_by("id"))
    if only is not None:
        entries = _concerning(entries, set(only))
    entered = [entry for entry in entries if entry.state == State.CURRENT != entry.previous_state]
    left = [entry for entry in entries if entry.previous_state == State.CURRENT != entry.state]
    # A text that was shortened in stages comes back whole, in place of the last of them.
    shortened = {heir for e in left if e.reason == Reason.DEGRADE for heir in e.successors}
    if only is not None:  # one entry of a series can come back beside its roll-up, however that has grown
        shortened |= {heir for e in left if e.reason == Reason.ROLL_UP for heir in e.successors}
    results = {*(e.memory_id for e in entered), *(heir for e in left for heir in e.successors)}
    _check_not_built_on(changeset, list(results - shortened))
    chains = [heirs_of(entry.memory) for entry in left if entry.reason == Reason.DEGRADE]
    stand_ins = {heir.id for heirs, reasons in chains if reasons == {Reason.DEGRADE} for heir in heirs}

    later = Entry.objects.filter(changeset__space=changeset.space, changeset__revision__gt=changeset.revision)
    written_again = set(later.filter(reason__in=PLAIN).values_list("memory", flat=True))
    leaving = {e.memory_id for e in entered if e.memory.is_current and e.memory_id not in written_again}
    leaving |= stand_ins - written_again
    free = set(_without_twins([entry.memory for entry in left], leaving))
    returning = [entry for entry in left if entry.memory.state == entry.state and entry.memory in free]
    return Change(
        exits=[Exit(memory_id, Reason.REVERT) for memory_id in sorted(leaving)],
        restorations=search.documents_by_id([entry.memory_id for entry in returning]),
        amendments=[
            *_unamended([changeset], [entry for entry in entries if entry.state == entry.previous_state]),
            *(_revived(entry.memory) for entry in returning if entry.reason in BY_POLICY),
        ],
    )


def of_import(landed: list[Changeset], void: list[int]) -> Change:
    """Takes back an import's changesets at once. Unlike `inverse`, it reaches past what runs have made of them.

    A memory that was written again later stays, unless that was in one of the revisions `void`.
    """
    space, revisions = landed[0].space, [changeset.revision for changeset in landed]
    # An import that has been undone leaves behind the notes that this one repeated, and they are now this one's.
    inherited = Q(revision__in=void, pk__in=Entry.objects.filter(changeset__in=landed).values("memory"))
    brought = space.memories.filter(Q(revision__in=revisions) | inherited)
    again = Entry.objects.filter(memory__in=brought, reason__in=PLAIN).exclude(changeset__revision__in=revisions + void)
    ours = brought.exclude(pk__in=again.values("memory")).in_bulk()
    ours |= _made_by_runs(set(ours))
    leaving = {memory.id for memory in ours.values() if memory.is_current}
    repeats = Entry.objects.filter(changeset__in=landed).exclude(memory__in=brought).select_related("memory")
    return Change(
        exits=[Exit(memory_id, Reason.REVERT) for memory_id in sorted(leaving)],
        restorations=search.documents_by_id(_displaced(leaving, set(ours))),
        amendments=[
            *_unamended(landed, list(repeats.order_by("id"))),
            # Otherwise recall as of an earlier time would still return them.
            *(Amendment(m.id, Reason.REVERT, sets={"valid_until": None}) for m in ours.values() if m.valid_until),
        ],
    )


def _made_by_runs(ids: set[UUID]) -> dict[UUID, Memory]:
    """The roll-ups, merges and summaries that stand for these memories. What somebody edited is their own."""
    by_a_run = Q(reason=Reason.ROLL_UP) | Q(
        changeset__reason=Reason.CONSOLIDATION, reason__in=[*CONDENSING, Reason.DEGRADE]
    )
    links = Succession.objects.filter(by_a_run, predecessor__in=ids, successor__revision=F("changeset__revision"))
    made = Memory.objects.filter(pk__in=links.values("successor")).in_bulk()
    return made | _made_by_runs(set(made)) if made else {}


def _displaced(leaving: set[UUID], imported: set[UUID]) -> list[UUID]:
    """The other memories that were folded into those that leave, or superseded by them."""
    seen, frontier = set(leaving), leaving
    while frontier:
        found = set(Succession.objects.filter(successor__in=frontier).values_list("predecessor", flat=True))
        frontier = (found - seen) & imported
        seen |= found
    others = Memory.objects.filter(pk__in=seen - imported, state=State.SUPERSEDED).order_by("id")
    return list({(m.scope_id, m.digest): m.id for m in _without_twins(list(others), leaving)}.values())


def _without_twins(memories: list[Memory], leaving: set[UUID]) -> list[Memory]:
    """Those that can come back, since no memory that stays has the same text."""
    twins = Memory.objects.filter(scope__in={m.scope_id for m in memories}, digest__in={m.digest for m in memories})
    taken = set(twins.filter(state=State.CURRENT).exclude(pk__in=leaving).values_list("scope", "digest"))
    return [memory for memory in memories if (memory.scope_id, memory.digest) not in taken]


def _revived(memory: Memory) -> Amendment:
    """What the retention policy removed would otherwise come back too faded to be recalled."""
    fresh = {"written_at": clock.now(), "tier": max(memory.tier, Tier.EPISODIC)}
    has_expired = memory.expires_at and memory.expires_at <= clock.now()
    return Amendment(memory.id, Reason.REVERT, sets=fresh | ({"expires_at": None} if has_expired else {}))


def _concerning(entries: list[Entry], only: set[UUID]) -> list[Entry]:
    """A memory that others were folded into as well keeps what it took over."""
    ours = [entry for entry in entries if entry.memory_id in only and entry.previous_state]
    heirs = {heir for entry in ours for heir in entry.successors}
    heirs -= {heir for entry in entries if entry not in ours for heir in entry.successors}
    return ours + [entry for entry in entries if entry.memory_id in heirs - only and not entry.successors]


def _check_not_built_on(changeset: Changeset, results: list[UUID]) -> None:
    """Otherwise the old wording would return beside whatever has since replaced the new one."""
    blocker = Succession.objects.filter(predecessor__in=results).select_related("changeset").order_by("id").last()
    if blocker:
        raise Conflict(
            f"Revision {blocker.changeset.revision} replaced what revision {changeset.revision} left. Revert it first."
        )


def _unamended(changesets: list[Changeset], entries: list[Entry]) -> list[Amendment]:
    """Puts back each value that nothing has changed since."""
    history: dict[Memory, dict[str, list[Any]]] = defaultdict(dict)
    for entry in entries:
        changes = history[entry.memory]
        for name, values in entry.amended.items():
            if values:
                old, new = map(Memory._meta.get_field(name).to_python, values)  # type: ignore[union-attr]
                changes[name] = [changes.get(name, [old])[0], new]
    gained = defaultdict(list)
    for memory_id, source_id in Evidence.objects.filter(changeset__in=changesets).values_list("memory", "source"):
        gained[memory_id].append(source_id)
    return [
        Amendment(
            memory.id,
            Reason.REVERT,
            sets={name: old for name, (old, new) in changes.items() if getattr(memory, name) == new},
            withdraws=gained[memory.id],
        )
        for memory, changes in history.items()
    ]
