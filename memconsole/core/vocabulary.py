"""The fixed values of the store. They are written to the database, so none may be renamed."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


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


class Authority(IntEnum):
    """How far a source is trusted."""

    AGENT = 10
    DOCUMENT = 20
    USER = 30
    REVIEWER = 40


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
