"""What routes and tools both take. The descriptions end up in the OpenAPI document and in the tools' schemas."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic_core import PydanticCustomError

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, ScopeKey
from memconsole.core.text import check_storable
from memconsole.core.vocabulary import Authority
from memconsole.probes.models import ProbeKind

FAULTS_SHOWN = 10


class Closed(BaseModel):
    """A field that is not understood is refused, never ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Body(Closed):
    """No field can bring in a character that PostgreSQL refuses."""

    @field_validator("*")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        pending = [value]
        while pending:
            part = pending.pop()
            if isinstance(part, dict | list):
                pending += [*part, *part.values()] if isinstance(part, dict) else part
            elif isinstance(part, str):
                try:
                    check_storable(part, "It", len(part))
                except InvalidInput as error:
                    raise PydanticCustomError("unstorable", str(error).rstrip(".")) from None
        return value


class ScopeIn(Body):
    """Whom a memory belongs to. As a filter, each part that is given must match."""

    user: str = ""
    agent: str = ""
    project: str = ""

    def key(self) -> ScopeKey:
        return ScopeKey(self.user, self.agent, self.project)


class SourceIn(Closed):
    """Evidence for a memory."""

    ref: str
    """Where it is from: a message's id, a file or an address."""
    quote: str | None = None
    """Its own words."""
    author: str = ""
    authority: Literal["agent", "document", "user"] = "document"

    def citation(self) -> Citation:
        return Citation(self.ref, self.quote or "", self.author, Authority[self.authority.upper()])


class OwnProbeIn(Body):
    """A test that the memory must go on passing."""

    question: str
    answer: str
    """A few words from the memory's text."""


class ProbeIn(Body):
    question: str = Field(max_length=limits.QUERY_CHARS)
    """What recall is asked. It must not contain its answer."""
    answer: str = Field("", max_length=limits.QUERY_CHARS)
    """The short expected answer."""
    memory_id: UUID | None = None
    """The memory that it protects. Without claims, the sentence of it that holds the answer is the claim."""
    claims: list[str] = Field([], max_length=limits.PARTS_PER_PROBE)
    """Sentences that recall must support."""
    fails_if: str = Field("", max_length=limits.QUERY_CHARS)
    """A statement that recall must not return."""
    kind: ProbeKind = ProbeKind.FACT
    """An abstention passes only if recall returns nothing."""
    scope: ScopeIn | None = None
    """Where it asks. With memory_id, that is the memory's scope."""


def faults(found: Iterable[tuple[Sequence[str | int], str]]) -> str:
    """Validation errors, each a field's path and a message, as sentences. They never repeat the value."""
    lines = [f"{'.'.join(map(str, path))[:200] or 'The body'}: {message}." for path, message in found]
    return " ".join(lines[:FAULTS_SHOWN]).encode(errors="backslashreplace").decode()
