"""The fixed values of the store. They are written to the database, so none may be renamed."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

ERASED = "[erased]"  # stands where a text or a name was


class Mode(StrEnum):
    MANAGED = "managed"
    MIRROR = "mirror"


class State(StrEnum):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    RETIRED = "retired"
    QUARANTINED = "quarantined"
    ERASED = "erased"


class MemoryType(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    RULE = "rule"
    EXCEPTION = "exception"
    PROCEDURE = "procedure"
    EPISODE = "episode"


class Priority(IntEnum):
    LOW = 10
    NORMAL = 20
    HIGH = 30


class Tier(IntEnum):
    """How far a memory has earned its place. One that has left the store is a tombstone, which its state says."""

    WORKING = 10
    EPISODIC = 20
    CANDIDATE = 30
    DURABLE = 40


class Protection(StrEnum):
    """Why a memory does not fade, from the least strict to the most."""

    PROJECT = "active project"
    PREFERENCE = "durable preference"
    IDENTITY = "identity"
    BOUNDARY = "account boundary"
    SAFETY = "safety"
    REMEMBER = "remember this"
    PINNED = "pinned"


class Authority(IntEnum):
    """How far a source is trusted."""

    AGENT = 10
    DOCUMENT = 20
    USER = 30
    REVIEWER = 40


class ProbeKind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    PATTERN = "pattern"
    EXCEPTION = "exception"
    UPDATE = "update"
    MULTI_HOP = "multi-hop"
    ABSTENTION = "abstention"
    BEHAVIOUR = "behaviour"
    SITUATION = "situation"  # its `fails_if` is a wrong answer, which recall may well mention


class ConflictPolicy(StrEnum):
    """Which side of a certain conflict wins. A tie goes to the newer."""

    RECENCY = "recency"
    AUTHORITY = "authority"
    CONFIDENCE = "confidence"
    ASK = "ask"


class EventKind(StrEnum):
    MESSAGE = "message"
    TOOL_RESULT = "tool_result"
    TRAJECTORY = "trajectory"


class Role(StrEnum):
    """Who produced an event."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class TaskOutcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"


class Reason(StrEnum):
    """Why the ledger changed. A code rather than a sentence, since the ledger holds no text."""

    WRITE = "write"
    IMPORT = "import"
    CONSOLIDATION = "consolidation"
    CHANGESET = "changeset"
    FOLD = "fold"
    REWRITE = "rewrite"
    GENERALISE = "generalise"
    UPDATE = "update"
    FORGET = "forget"
    REVERT = "revert"
    PIN = "pin"
    REVIEW = "review"
    RELEASE = "release"
    ERASE = "erase"
    SNAPSHOT = "snapshot"
    PROMOTE = "promote"
    EXPIRE = "expire"
    DEGRADE = "degrade"
    ARCHIVE = "archive"
    OVERRULE = "overrule"
    EXTRACT = "extract"
    ROLL_UP = "roll up"
    OUTDATE = "outdate"
    RELABEL = "relabel"


# The retention policy's reasons to forget, and all deliberate forgetting.
BY_POLICY = (Reason.EXPIRE, Reason.DEGRADE, Reason.ARCHIVE, Reason.OUTDATE)
FORGETTING = (Reason.FORGET, Reason.OVERRULE, *BY_POLICY)
# The gate has shown that these keep every claim.
LOSSLESS = (Reason.FOLD, Reason.REWRITE, Reason.GENERALISE)
# These make the store smaller on purpose, so they raise no alert.
CONDENSING = (*LOSSLESS, Reason.ROLL_UP)


class KeyRole(StrEnum):
    """Each role can do all that the one before it can."""

    READ = "read"
    AGENT = "agent"
    ADMIN = "admin"


class ActorKind(StrEnum):
    PERSON = "person"
    KEY = "key"
    SYSTEM = "system"


@dataclass(frozen=True)
class Actor:
    kind: ActorKind
    name: str

    @property
    def is_person(self) -> bool:
        return self.kind == ActorKind.PERSON

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}"

    @classmethod
    def parse(cls, stored: str) -> "Actor":
        kind, _, name = stored.partition(":")
        return cls(ActorKind(kind), name)
