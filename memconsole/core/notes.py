"""What a writer offers to the store, checked once for every way in."""

import json
import math
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Self
from uuid import UUID

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.text import check_storable, clean, digest
from memconsole.core.vocabulary import Actor, Authority, MemoryType, Priority, Tier

YEARS = range(1000, 9000)  # keeps date arithmetic clear of datetime's own bounds


class AsJson:
    """For a dataclass that is kept in a JSON column."""

    def to_json(self: Any) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self), default=str))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls._adapter().validate_python(data)

    @classmethod
    @cache
    def _adapter(cls) -> Any:
        from pydantic import TypeAdapter  # a hook has no time to import it

        return TypeAdapter(cls)


@dataclass(frozen=True)
class ScopeKey:
    """Whom a memory belongs to. As a filter, a blank part matches anything."""

    user: str = ""
    agent: str = ""
    project: str = ""

    def __post_init__(self) -> None:
        for part, value in self.named().items():
            check_storable(value, f"scope.{part}", limits.NAME_CHARS)

    def named(self) -> dict[str, str]:
        return {part: value for part, value in vars(self).items() if value}

    def admits(self, other: "ScopeKey", *, wider: bool = False) -> bool:
        """Whether a memory of that scope passes this filter.

        With `wider`, a blank part of the memory's scope matches too.
        """
        theirs = self.named() | other.named() if wider else other.named()
        return self.named().items() <= theirs.items()


@dataclass(frozen=True)
class Citation(AsJson):
    """A source as the writer gives it."""

    ref: str
    quote: str = ""
    author: str = ""
    authority: Authority = Authority.DOCUMENT
    line: int | None = None

    def __post_init__(self) -> None:
        clean(self.ref, "sources.ref", limits.REF_CHARS)
        check_storable(self.quote, "sources.quote", limits.TEXT_CHARS)
        check_storable(self.author, "sources.author", limits.NAME_CHARS)

    @classmethod
    def by_reviewer(cls, person: Actor, text: str) -> "Citation":
        return cls("the console", quote=text, author=person.name, authority=Authority.REVIEWER)

    @property
    def digest(self) -> str:
        """Leaves the line out: a note that only moved within its file is the same evidence."""
        return digest(self.ref, self.quote, self.author)


@dataclass(frozen=True)
class OwnProbe:
    """A test that the writer attaches to its note."""

    question: str
    answer: str

    def __post_init__(self) -> None:
        clean(self.question, "probes.question", limits.QUERY_CHARS)
        clean(self.answer, "probes.answer", limits.QUERY_CHARS)


@dataclass
class Note(AsJson):
    text: str
    scope: ScopeKey = field(default_factory=ScopeKey)
    sources: list[Citation] = field(default_factory=list)
    observed_at: datetime | None = None
    type: MemoryType = MemoryType.FACT
    priority: Priority = Priority.NORMAL
    confidence: float = 1.0
    durable: bool = True
    pinned: bool = False
    key: str = ""
    replaces: list[UUID] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    probes: list[OwnProbe] = field(default_factory=list)
    tier: Tier | None = None  # without one, it follows from `durable` and the text
    expires_at: datetime | None = None
    valid_until: datetime | None = None  # a fact that has already stopped being true is stored as history
    exception_to: list[UUID] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)  # in its text, which the classifier found and screening would not

    def __post_init__(self) -> None:
        self.text = clean(self.text, "text", limits.TEXT_CHARS)
        self.key = check_storable(self.key.strip(), "key", limits.NAME_CHARS)
        self.tags = sorted({clean(tag, "tags", limits.NAME_CHARS) for tag in self.tags})
        check_count(self.tags, "tags", limits.TAGS_PER_MEMORY)
        check_count(self.sources, "sources", limits.SOURCES_PER_MEMORY)
        check_count(self.replaces, "replaces", limits.MEMORIES_PER_OPERATION)
        check_count(self.exception_to, "exception_to", limits.MEMORIES_PER_OPERATION)
        check_count(self.probes, "probes", limits.PROBES_PER_WRITE)
        if not 0 <= self.confidence <= 1:
            raise InvalidInput("confidence must lie between 0 and 1.")
        for name in ("observed_at", "expires_at", "valid_until"):
            if moment := getattr(self, name):
                setattr(self, name, check_time(moment, name))
        if self.tier == Tier.DURABLE and not self.durable:
            raise InvalidInput("tier is durable, but durable is false.")
        _check_metadata(self.metadata, depth=1)
        check_storable(json.dumps(self.metadata, ensure_ascii=False), "metadata", limits.METADATA_CHARS)


def check_count(items: list[Any], name: str, limit: int) -> None:
    if len(items) > limit:
        raise InvalidInput(f"{name} has {len(items):,} entries, and the limit is {limit:,}.")


def check_time(value: datetime, name: str) -> datetime:
    if value.tzinfo is None:
        raise InvalidInput(f"{name} needs an offset, as in 2026-03-09T20:30:00Z.")
    if value.year not in YEARS:
        raise InvalidInput(f"{name} must lie between the years {YEARS[0]} and {YEARS[-1]}.")
    return value.astimezone(UTC)


def check_observed(value: datetime | None, now: datetime) -> None:
    """A fact dated in the future would outrank every later correction. A day is allowed, for clocks and time zones."""
    if value and value > now + timedelta(days=1):
        raise InvalidInput(f"observed_at is {value:%Y-%m-%d}, which lies in the future. Say when it was observed.")


def _check_metadata(value: Any, depth: int) -> None:
    if isinstance(value, str):
        check_storable(value, "metadata", limits.METADATA_CHARS)
    elif isinstance(value, float) and not math.isfinite(value):
        raise InvalidInput("metadata contains NaN or infinity, which JSON does not allow.")
    elif isinstance(value, dict | list):
        if depth > limits.METADATA_DEPTH:
            raise InvalidInput(f"metadata is nested more than {limits.METADATA_DEPTH} levels deep.")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_metadata(inner, depth + 1)
