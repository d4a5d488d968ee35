"""What Mem0's client sends. An option that is not listed here is refused by its name."""

from collections import Counter
from datetime import UTC, date, datetime, time
from itertools import chain
from typing import Annotated, Any, Literal

from django.db.models import Q
from pydantic import Field, StringConstraints

from memconsole.api.common import each
from memconsole.api.mem0 import filters, rows
from memconsole.api.mem0.messages import MessageIn
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import check_time
from memconsole.remembering.events import RawEvent
from memconsole.schemas.inputs import Body
from memconsole.store.models import Space

Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_CHARS)]


class Call(Body):
    """Options that the npm client and Mem0's integrations add. None of them asks for anything that is not done."""

    source: str | None = None  # the integration's name, for Mem0's statistics
    version: Literal["v1", "v2", "v3"] | None = None
    api_version: Literal["v1", "v2", "v3"] | None = None
    output_format: Literal["v1.1"] | None = None  # replies are {"results": [...]}
    async_mode: bool | None = None  # a call has finished when it returns, which suits a caller that would poll too


class Identity(Body):
    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None


class AddIn(Call, Identity):
    messages: list[MessageIn] = Field(min_length=1, max_length=limits.EVENTS_PER_WRITE)
    filters: Identity = Identity()
    metadata: dict[str, Any] = {}
    infer: bool = True
    timestamp: float | str | None = None
    expiration_date: date | None = None

    def read(self, ref: str) -> tuple[list[RawEvent], Counter[str]]:
        """What was said, in order, and how many messages and parts of each other type were left out."""
        inside = self.filters.model_dump(exclude_none=True)
        identity = inside | self.model_dump(include=set(rows.IDENTITIES), exclude_none=True)
        for name, value in identity.items():
            if value == filters.ANY or inside.get(name, value) != value:
                raise InvalidInput(f"{name} must be one name, and the same inside filters and outside.")
        day = self.expiration_date
        shared: dict[str, Any] = {
            "ref": ref,
            "scope": rows.scope_of(identity),
            "metadata": rows.metadata_of(self.metadata, identity),
            "observed_at": None if self.timestamp is None else filters.moment(self.timestamp, "timestamp"),
            "expires_at": day and check_time(datetime.combine(day, time.max, UTC), "expiration_date"),
        }
        left_out = Counter[str]()

        def said(message: MessageIn) -> list[RawEvent]:
            return [RawEvent(text, role=role, author=author, **shared) for role, author, text in message.read(left_out)]

        return list(chain(*each(said, self.messages, "messages.{}: "))), left_out


class Selection(Call):
    filters: dict[str, Any] = {}
    categories: list[str] | None = None
    show_expired: bool = False
    latest_only: Literal[True] = True

    def condition(self, space: Space, **more: Any) -> Q:
        beside = {name: value for name, value in {"categories": self.categories, **more}.items() if value}
        return filters.condition(space, self.filters) & filters.condition(space, beside)


class SearchIn(Selection):
    query: str
    top_k: int = Field(10, ge=1, le=limits.RECALL_RESULTS)
    threshold: float = Field(0, ge=0, le=1)
    rerank: bool | None = None
    metadata: dict[str, Any] = {}
    fields: list[str] | None = None
    keyword_search: Literal[True] = True


class ListIn(Selection):
    start_date: str | None = None
    end_date: str | None = None

    def period(self) -> dict[str, str]:
        """Returns the range of days as a filter, with the first and the last counted whole."""
        end = f"{self.end_date}T{time.max}" if len(self.end_date or "") == len("2026-01-31") else self.end_date
        ends = (("gte", self.start_date, "start_date"), ("lte", end, "end_date"))
        return {order: filters.moment(value, name).isoformat() for order, value, name in ends if value is not None}


class UpdateIn(Call):
    text: str | None = None
    metadata: dict[str, Any] | None = None
    timestamp: float | str | None = None


class Named(Body):
    memory_id: str


class NamedUpdateIn(Named, UpdateIn):
    pass


class BatchUpdateIn(Call):
    memories: list[NamedUpdateIn] = Field(min_length=1, max_length=limits.OPERATIONS_PER_CHANGESET)


class BatchDeleteIn(Call):
    memories: list[Named] = Field(min_length=1, max_length=limits.MEMORIES_PER_WRITE)
