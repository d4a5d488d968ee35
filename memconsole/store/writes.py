"""What a write does to the store: which notes are new, and which repeat what it already holds."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.core.text import text_digest
from memconsole.core.vectors import Embedding
from memconsole.core.vocabulary import LOSSLESS, Authority, MemoryType, Protection, Reason, State, Tier
from memconsole.store import clock, quarantine, spaces
from memconsole.store.change import Addition, Amendment, Change, absorb, traits
from memconsole.store.models import Evidence, Memory, Scope, Space, Succession
from memconsole.text import chatter
from memconsole.text.screening import secrets

# What a memory takes from its note as it is.
AS_WRITTEN = ("text", "type", "priority", "confidence", "tags", "metadata", "key", "replaces")
# What a repeat can add to its twin. It cannot lower the twin's authority or confidence.
REPEATED = ("observed_at", "last_observed_at", "protection", "priority", "tier", "tags", "key", "replaces")
# An agent that writes what it was given this recently is echoing it, and has observed nothing.
ECHO_WINDOW = timedelta(hours=24)


class WriteResult(StrEnum):
    STORED = "stored"
    FOLDED = "folded"
    QUARANTINED = "quarantined"


@dataclass(frozen=True)
class Written:
    id: UUID
    outcome: WriteResult


class Write:
    """Plans one batch of notes. Use it inside `spaces.locked`."""

    def __init__(self, space: Space, notes: list[Note], vectors: dict[str, Embedding], reason: Reason) -> None:
        self.space, self.vectors, self.reason = space, vectors, reason
        self._screened = reason != Reason.RELEASE
        self.change = Change()
        self._scopes = {key: spaces.scope_of(space, key) for key in {note.scope for note in notes}}
        self._planned: dict[tuple[int, str], Addition] = {}
        self._twins: dict[tuple[int, str], list[Memory]] = defaultdict(list)
        self._cited: dict[UUID, set[str]] = defaultdict(set)
        twins = Memory.objects.filter(scope__in=self._scopes.values(), digest__in={text_digest(n.text) for n in notes})
        for twin in twins.order_by("id"):
            if self._screened or twin.is_current:
                self._twins[twin.scope_id, twin.digest].append(twin)
        offered = {source.digest for note in notes for source in self._safe(note).sources}
        links = Evidence.objects.filter(memory__in=twins, source__space=space, source__digest__in=offered)
        for memory_id, source in links.values_list("memory", "source__digest"):
            self._cited[memory_id].add(source)
        self._check_named(notes)
        # A microsecond apart, so that of two undated notes in a batch the later one is newer.
        start = clock.now() - timedelta(microseconds=len(notes))
        self.results = [self._plan(note, start + timedelta(microseconds=i)) for i, note in enumerate(notes)]
        self.change.exceptions = [
            (rule, written.id) for note, written in zip(notes, self.results, strict=True) for rule in note.exception_to
        ]

    def _check_named(self, notes: list[Note]) -> None:
        for field in ("replaces", "exception_to"):
            named = [(i, self._scopes[note.scope].pk) for note in notes for i in getattr(note, field)]
            scopes = dict(Memory.objects.filter(space=self.space, pk__in=dict(named)).values_list("id", "scope"))
            for memory_id, scope_id in named:
                if scopes.get(memory_id) != scope_id:
                    raise InvalidInput(f"{field} names {memory_id}, which is no memory of the same space and scope.")

    def _safe(self, note: Note) -> Note:
        return quarantine.without_secrets_around(note) if self._screened and quarantine.kinds(note) else note

    def _plan(self, offered: Note, now: datetime) -> Written:
        note = self._safe(offered)
        memory = _memory(note, self._scopes[note.scope], now)
        identity, has_secret = (memory.scope_id, memory.digest), note is not offered
        planned, twins = self._planned.get(identity), self._twins[identity]
        waiting = [twin for twin in ([planned.memory] if planned else twins) if twin.state == State.QUARANTINED]
        if waiting and has_secret:
            return Written(waiting[0].id, WriteResult.QUARANTINED)
        if planned and not waiting and planned.memory.valid_until == memory.valid_until:
            absorb(planned.memory, traits(memory, *REPEATED, "expires_at"))
            planned.citations += note.sources
            return Written(planned.memory.id, WriteResult.FOLDED)
        twins = [twin for twin in twins if twin.state != State.QUARANTINED]
        if memory.valid_until:  # history repeats only the same history
            twins = [twin for twin in twins if twin.valid_until == memory.valid_until]
        if twins and (folded_into := self._repeat(note, memory, twins)):
            return Written(folded_into, WriteResult.FOLDED)
        addition = Addition(memory, None if has_secret else self.vectors[note.text], self.reason, list(note.sources))
        if has_secret:
            memory.text = secrets.mask(note.text, note.secrets)
            memory.state, memory.valid_until = State.QUARANTINED, None
            addition.withheld = quarantine.withhold(memory, offered)
        if not (planned and memory.valid_until):
            self._planned[identity] = addition
        self.change.additions.append(addition)
        return Written(memory.id, WriteResult.QUARANTINED if has_secret else WriteResult.STORED)

    def _repeat(self, note: Note, memory: Memory, twins: list[Memory]) -> UUID | None:
        """The memory that the note folds into, or None if it is to be stored again."""
        twin = max(twins, key=lambda twin: (twin.is_current, twin.id))
        repeated = traits(memory, *REPEATED)
        labels = {name: value for name, value in repeated.items() if name not in REPEATED[:2]}
        if twin.state == State.RETIRED and twin.entries.latest("id").reason == Reason.REVERT:
            return None  # its write was undone, so this one counts as the first
        heirs, reasons = ([twin], set()) if twin.is_current else heirs_of(twin)
        stands_for_it = heirs[0] if len(heirs) == 1 and reasons <= {*LOSSLESS, Reason.RELEASE} else None
        cited = set().union(*(self._cited[twin.id] for twin in [*twins, *heirs]))
        known = bool(note.sources) and all(source.digest in cited for source in note.sources)
        if known and not (note.observed_at and note.observed_at > twin.last_observed_at):
            # The same evidence again, as when a file is imported twice, is no new observation.
            if twin.is_current:
                self._amend(twin, note, labels)
            return (stands_for_it or twin).id
        recalled = (stands_for_it or twin).last_recalled_at
        is_echo = memory.authority == Authority.AGENT and recalled and recalled > clock.now() - ECHO_WINDOW
        if is_echo and note.sources:  # the agent cites itself for what it has just been told
            return self._amend(stands_for_it, replace(note, sources=[]), labels) if stands_for_it else twin.id
        if stands_for_it:
            taken = labels if Reason.REWRITE in reasons else repeated  # a rewrite may say more than this
            reinforced = {**traits(memory, "written_at", "expires_at"), "restatements": stands_for_it.restatements + 1}
            return self._amend(stands_for_it, note, taken if is_echo else taken | reinforced)
        if Reason.UPDATE in reasons:
            newer = [heir for heir in heirs if heir.observed_at > twin.observed_at] or heirs
            if any(heir.last_observed_at >= memory.observed_at for heir in newer):
                return self._amend(twin, note, {})
            absorb(memory, {"replaces": [heir.id for heir in newer], "key": twin.key})
        return None

    def _amend(self, target: Memory, note: Note, values: dict[str, object]) -> UUID:
        self.change.amendments.append(Amendment(target.id, self.reason, absorbs=values, citations=note.sources))
        return target.id


def _memory(note: Note, scope: Scope, now: datetime) -> Memory:
    tier, observed_at = note.tier or _tier(note), note.observed_at or now
    ended = note.valid_until if note.valid_until and note.valid_until <= now else None
    if ended:
        observed_at = min(observed_at, ended - timedelta(microseconds=1))
    return Memory(
        space=scope.space,
        scope=scope,
        digest=text_digest(note.text),
        tier=tier,
        protection=Protection.PINNED if note.pinned else "",
        authority=max((source.authority for source in note.sources), default=Authority.AGENT),
        observed_at=observed_at,
        last_observed_at=observed_at,
        written_at=now,
        expires_at=note.expires_at or (None if ended else note.valid_until),
        valid_until=ended,
        state=State.RETIRED if ended else State.CURRENT,
        **{name: getattr(note, name) for name in AS_WRITTEN},
    )


def _tier(note: Note) -> Tier:
    if chatter.is_chatter(note.text) and not note.pinned:
        return Tier.WORKING
    return Tier.DURABLE if note.durable else Tier.EPISODIC if note.type == MemoryType.EPISODE else Tier.CANDIDATE


def heirs_of(memory: Memory) -> tuple[list[Memory], set[str]]:
    """The current memories at the end of its supersede chain, and the reasons met on the way."""
    seen, reasons, frontier = [memory], set[str](), [memory]
    while frontier:
        links = Succession.objects.filter(predecessor__in=frontier).select_related("successor")
        reasons.update(link.reason for link in links)
        frontier = [one for one in dict.fromkeys(link.successor for link in links) if one not in seen]
        seen += frontier
    return [one for one in seen[1:] if one.is_current], reasons
