"""The changes that can be proposed to the gate."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import AsJson, Citation, check_count, check_time
from memconsole.core.text import clean
from memconsole.core.vocabulary import Reason, Tier


class Op(StrEnum):
    REWRITE = "rewrite"
    GENERALISE = "generalise"
    UPDATE = "update"
    FORGET = "forget"
    PROMOTE = "promote"
    EXTRACT = "extract"
    RELABEL = "relabel"


@dataclass
class Operation(AsJson):
    """Replace the memories `ids` with new `texts`, with the stored memory `into`, or with nothing.

    A generalise draws a rule from them, and replaces only those that the rule covers. A promote replaces nothing,
    nor does an extract, which states a fact that its sources hold, nor a relabel, which changes their metadata.
    """

    op: Op
    ids: list[UUID]
    texts: list[str] = field(default_factory=list)
    into: UUID | None = None
    sources: list[Citation] = field(default_factory=list)
    observed_at: datetime | None = None  # for an update: when the fact changed
    policy: Reason | None = None  # for a forget that a run asks for. No route takes it.
    tier: Tier = Tier.DURABLE  # for a promote
    judge: str = ""  # the LLM that proposed or confirmed it, if one did
    traits: dict[str, Any] = field(default_factory=dict)  # an extract's type, tier and so on, or a relabel's metadata
    exceptions: list[UUID] = field(default_factory=list)  # for a generalise: memories that the rule does not hold for
    # For an update: the texts are all that still holds, so the gate does not ask which claims they update.
    # Only a reviewer's own word or the reuse of a key says so, as in LangGraph's put.
    is_whole: bool = False
    retracts: bool = False  # for a reviewer's update: what it replaces was never true, so no `as_of` returns it
    is_requested: bool = False  # for a forget: a guess at what somebody asked for in a conversation
    waits: str = ""  # why a person must agree, where the run that proposes it only offers it

    def __post_init__(self) -> None:
        self.ids = list(dict.fromkeys(self.ids))
        self.texts = list(dict.fromkeys(clean(text, "texts", limits.TEXT_CHARS) for text in self.texts))
        if self.policy != Reason.ROLL_UP:  # a series is one decision, however long
            check_count(self.ids, "ids", limits.MEMORIES_PER_OPERATION)
        check_count(self.texts, "texts", limits.MEMORIES_PER_OPERATION)
        check_count(self.sources, "sources", limits.SOURCES_PER_MEMORY)
        if self.observed_at:
            self.observed_at = check_time(self.observed_at, "observed_at")
        if not self.ids:
            raise InvalidInput("ids is empty: an operation names the memories that it replaces.")
        if self.op == Op.UPDATE and not (self.texts or self.into):
            raise InvalidInput("An update needs the newer fact, as texts or as into.")
        if self.op == Op.GENERALISE and not self.texts:
            raise InvalidInput("A generalise needs the rule, as texts.")
        if self.op in (Op.FORGET, Op.GENERALISE) and self.into and self.policy != Reason.OVERRULE:
            raise InvalidInput(f"A {self.op} takes no into.")
        if self.op == Op.EXTRACT and (self.into or not self.texts or not self.sources):
            raise InvalidInput("An extract takes texts, and the sources that state them.")
        if self.op == Op.PROMOTE and (self.texts or self.into or self.sources):
            raise InvalidInput("A promote takes only ids.")
        if self.op == Op.RELABEL and (self.texts or self.into or not self.traits):
            raise InvalidInput("A relabel is made by changing a memory's metadata, and cannot be sent.")
        if self.op != Op.UPDATE and self.observed_at:
            raise InvalidInput("Only an update takes observed_at.")

    @property
    def reason(self) -> Reason:
        return self.policy or Reason(self.op)

    def to_json(self) -> dict[str, Any]:
        """Proposals are compared and queried in this form, so it leaves out the options that are not set."""
        tier = self.tier if self.op == Op.PROMOTE else None
        data = super().to_json() | {"observed_at": self.observed_at and self.observed_at.isoformat(), "tier": tier}
        always = ("op", "ids", "texts", "into", "sources", "observed_at")
        return {name: value for name, value in data.items() if value or name in always}


def check_changeset(operations: list[Operation]) -> None:
    if not operations:
        raise InvalidInput("operations is empty.")
    check_count(operations, "operations", limits.OPERATIONS_PER_CHANGESET)
    replaced = Counter(memory_id for operation in operations for memory_id in operation.ids)
    for memory_id, times in replaced.items():
        if times > 1:
            raise InvalidInput(f"Memory {memory_id} is replaced by {times} operations; it can be replaced once.")
    for operation in operations:
        if operation.into in replaced:
            raise InvalidInput(f"Memory {operation.into} is named as into, but the changeset also replaces it.")
