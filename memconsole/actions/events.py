"""Raw events: each is kept as a source, and its informative sentences become episodes."""

from dataclasses import dataclass, field
from datetime import datetime

from memconsole.actions.remember import remember
from memconsole.claims import informative, secrets
from memconsole.core import limits
from memconsole.core.notes import Citation, Note, ScopeKey, check_count, check_time
from memconsole.core.text import clean
from memconsole.core.vocabulary import Actor, Authority, EventKind, MemoryType, Role, TaskOutcome, Tier
from memconsole.store import clock, spaces, usage
from memconsole.store.commit import source_ids
from memconsole.store.models import Event, Space
from memconsole.store.writes import Written

AUTHORITY = {Role.USER: Authority.USER, Role.ASSISTANT: Authority.AGENT, Role.TOOL: Authority.DOCUMENT}


@dataclass
class RawEvent:
    text: str
    kind: EventKind = EventKind.MESSAGE
    role: Role | None = None  # by default a message is the user's, and anything else a tool's
    author: str = ""
    ref: str = ""
    observed_at: datetime | None = None
    scope: ScopeKey = field(default_factory=ScopeKey)
    outcome: TaskOutcome | None = None
    metadata: dict[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.text = clean(self.text, "text", limits.TEXT_CHARS)
        self.role = self.role or (Role.USER if self.kind == EventKind.MESSAGE else Role.TOOL)
        self.observed_at = self.observed_at and check_time(self.observed_at, "observed_at")
        # Without a ref, an event is known by when it happened, so that sending it again adds nothing.
        ref = self.ref or f"{self.kind} of {(self.observed_at or clock.now()):%Y-%m-%d %H:%M:%S}"
        self.citation = Citation(ref, self.text, self.author or self.role, AUTHORITY[self.role])
        self.episode(self.text)  # checks the metadata

    def episode(self, text: str) -> Note:
        return Note(
            text, self.scope, [self.citation], self.observed_at, MemoryType.EPISODE,
            durable=False, tier=Tier.EPISODIC, metadata=dict(self.metadata),
        )  # fmt: skip


@dataclass(frozen=True)
class Recorded:
    episodes: list[Written]
    dropped: int  # sentences of filler


def record(space: Space, events: list[RawEvent], actor: Actor) -> list[Recorded]:
    """An event with a secret or a planted instruction is quarantined whole, as one memory."""
    check_count(events, "events", limits.EVENTS_PER_WRITE)
    unsafe = [bool(secrets.find(event.text) or secrets.find(event.ref)) for event in events]
    picked = [
        ([event.text], 0) if is_unsafe else informative.sentences(event.text, by_user=event.role == Role.USER)
        for event, is_unsafe in zip(events, unsafe, strict=True)
    ]

    def keep_sources(locked: Space) -> None:
        safe = [event for event, is_unsafe in zip(events, unsafe, strict=True) if not is_unsafe]
        ids = source_ids(locked, [event.citation for event in safe])
        rows = [
            Event(
                space=locked,
                scope=spaces.scope_of(locked, event.scope),
                source_id=ids[event.citation.digest],
                kind=event.kind,
                outcome=event.outcome or "",
            )
            for event in safe
        ]
        Event.objects.bulk_create(rows, ignore_conflicts=True)
        usage.count_intake(locked, {"dropped": sum(dropped for _, dropped in picked)})

    notes = [event.episode(text) for event, (texts, _) in zip(events, picked, strict=True) for text in texts]
    written = iter(remember(space, notes, actor, limit=len(notes), along=keep_sources))
    return [Recorded([next(written) for _ in texts], dropped) for texts, dropped in picked]
