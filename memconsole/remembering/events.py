"""Raw events: each is kept as a source, and what it tells becomes episodes."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import chain
from uuid import UUID

from consolidation import submit
from memconsole.conversation.turns import Heard, Setting, Turn, hear
from memconsole.core import limits, speakers
from memconsole.core.notes import Citation, Note, ScopeKey, check_count, check_time
from memconsole.core.operations import Op, Operation
from memconsole.core.text import check_storable, clean
from memconsole.core.thresholds import REQUESTED_SCORE, REQUESTED_SHARE
from memconsole.core.vocabulary import Actor, Authority, EventKind, MemoryType, Role, TaskOutcome, Tier
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember, secrets_in
from memconsole.store import clock, spaces, usage
from memconsole.store.cache import Models
from memconsole.store.commit import source_ids
from memconsole.store.models import Event, Space
from memconsole.store.writes import Written
from memconsole.text.scaffolding import without_scaffolding
from memconsole.text.screening import secrets

AUTHORITY = {Role.USER: Authority.USER, Role.ASSISTANT: Authority.AGENT, Role.TOOL: Authority.DOCUMENT}
# After this long a silence, a turn answers no question and a role play is over.
PAUSE = timedelta(hours=2)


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
    expires_at: datetime | None = None

    def __post_init__(self) -> None:
        self.text = clean(self.text, "text", limits.EVENT_CHARS)
        role = Role(self.role or (Role.USER if self.kind == EventKind.MESSAGE else Role.TOOL))
        local_time = self.observed_at or clock.now()  # "tomorrow" goes by the speaker's own day
        self.role, self.observed_at = role, self.observed_at and check_time(self.observed_at, "observed_at")
        self.at = self.observed_at or local_time
        spoken = check_storable(without_scaffolding(self.text, by_tool=role == Role.TOOL), "text", limits.TEXT_CHARS)
        self.turn = Turn(spoken, role, "" if self.author.casefold() == role else self.author, local_time.date())
        # Without a ref, an event is known by when it happened, so that sending it again adds nothing.
        ref = self.ref or f"{self.kind} of {self.at:%Y-%m-%d %H:%M:%S}"
        self.citation = Citation(ref, spoken, self.author or role, AUTHORITY[role])
        self.episode("-")  # checks the metadata

    def episode(self, text: str) -> Note:
        return Note(
            text,
            self.scope,
            [self.citation],
            self.observed_at,
            MemoryType.EPISODE,
            durable=False,
            tier=Tier.EPISODIC,
            metadata=dict(self.metadata),
            expires_at=self.expires_at,
        )

    @property
    def is_unsafe(self) -> bool:
        return bool(secrets.find(self.turn.text) or secrets.find(self.ref))


@dataclass(frozen=True)
class Recorded:
    episodes: list[Written]
    dropped: int  # sentences that tell nothing
    to_forget: list[UUID]  # memories that the event asks to be forgotten. A person is asked.


@dataclass(frozen=True)
class _Message:
    """The latest in a scope."""

    text: str
    author: str
    at: datetime
    in_play: bool
    to_forget: tuple[str, ...] = ()


def record(space: Space, events: list[RawEvent], actor: Actor) -> list[Recorded]:
    """An event with a secret or a planted instruction is quarantined whole, as one memory."""
    check_count(events, "events", limits.EVENTS_PER_WRITE)
    spaces.require_managed(space)
    heard = _heard(space, events)
    cited = [replace(event.citation, quote=one.source) for event, one in zip(events, heard, strict=True)]
    read = list(zip(events, heard, cited, strict=True))

    def keep_sources(locked: Space) -> None:
        safe = [(event, one, c) for event, one, c in read if one.source and not (event.is_unsafe or one.secrets)]
        ids = source_ids(locked, [citation for _, _, citation in safe])
        rows = [
            Event(
                space=locked,
                scope=spaces.scope_of(locked, event.scope),
                source_id=ids[citation.digest],
                kind=event.kind,
                outcome=event.outcome or "",
                observed_at=event.at,
                in_play=one.in_play,
            )
            for event, one, citation in safe
        ]
        Event.objects.bulk_create(rows, ignore_conflicts=True)
        usage.count_intake(locked, {"dropped": sum(one.dropped for one in heard)})

    notes = [
        replace(event.episode(text), sources=[citation], secrets=one.secrets)
        for event, one, citation in read
        for text in one.episodes
    ]
    written = iter(remember(space, notes, actor, limit=len(notes), along=keep_sources))
    return [
        Recorded([next(written) for _ in one.episodes], one.dropped, _put_up_for_forgetting(space, event, one, actor))
        for event, one, _ in read
    ]


def _heard(space: Space, events: list[RawEvent]) -> list[Heard]:
    models, heard = Models(space), []
    latest = {scope: _latest_message(space, scope, events) for scope in {event.scope for event in events}}
    for event in events:
        before, setting = latest[event.scope], Setting()
        if before and event.kind == EventKind.MESSAGE and timedelta(0) <= event.at - before.at <= PAUSE:
            asked = "" if before.author == event.citation.author else before.text
            setting = Setting(asked, before.in_play, before.to_forget)
        if event.is_unsafe:  # no model sees it
            heard.append(Heard(event.turn.text, setting.in_play, [event.turn.text]))
            continue
        one = hear(event.turn, setting, models)
        # All of a user's turn has been read. What the write would find in another's must not stay in its source.
        if event.role != Role.USER and not one.secrets and (told := secrets_in(one.episodes, models)):
            one = replace(one, episodes=[one.source], secrets=list(chain(*told.values())))
        heard.append(one)
        if event.kind == EventKind.MESSAGE and not one.secrets:
            latest[event.scope] = _Message(one.source, event.citation.author, event.at, one.in_play, (*one.to_forget,))
    return heard


def _latest_message(space: Space, scope: ScopeKey, events: list[RawEvent]) -> _Message | None:
    """Other than these, which may have been sent before."""
    scopes = space.scopes.filter(user=scope.user, agent=scope.agent, project=scope.project)
    stored = Event.objects.filter(scope__in=list(scopes), kind=EventKind.MESSAGE).select_related("source")
    found = stored.exclude(source__digest__in=[event.citation.digest for event in events]).order_by("-id").first()
    if not found:
        return None
    return _Message(
        found.source.quote, found.source.author, found.observed_at or found.source.created_at, found.in_play
    )


def _put_up_for_forgetting(space: Space, event: RawEvent, heard: Heard, actor: Actor) -> list[UUID]:
    """The speaker's memories that the requests seem to mean. That is a guess, so the change waits for a person."""
    own = ("", speakers.said_by(event.turn.who))
    ids: list[UUID] = []
    for request in heard.to_forget:
        found = recall(space, request, scope=event.scope, include_faded=True, hop=False, rerank=False)
        hits = [
            hit for hit in found if hit.document.scope == event.scope and speakers.of_memory(hit.document.text) in own
        ]
        least = max(REQUESTED_SCORE, REQUESTED_SHARE * hits[0].score) if hits else 0
        ids += [hit.document.id for hit in hits if hit.score >= least and hit.document.id not in ids]
    if ids:
        submit.changeset(space, [Operation(Op.FORGET, ids, is_requested=True)], actor)
    return ids
