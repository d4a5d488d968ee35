"""A route for each of LangGraph's operations. All are POST, since a key or a query can hold anything."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from ninja import Schema
from pydantic import AfterValidator, Field, StringConstraints

from memconsole.access.keys import Caller
from memconsole.access.models import KeyRole
from memconsole.api import replies
from memconsole.api.common import Json, SpaceRouter
from memconsole.api.langgraph import filters, items, values, writing
from memconsole.core import limits
from memconsole.schemas.inputs import Body

router = SpaceRouter()

LABELS = 16  # in a namespace, which commonly has two to four
MOST = 10**9  # for a limit or an offset, so that a caller can ask for everything

Label = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_CHARS, pattern=r"^[^.]+$")]
Labels = Annotated[list[Label], Field(max_length=LABELS)]
Fields = Annotated[dict[str, Any], AfterValidator(values.checked)]


class AddressIn(Body):
    namespace: Labels
    key: str = Field(max_length=limits.REF_CHARS)

    def address(self) -> items.Address:
        return items.Address(tuple(self.namespace), self.key)


class PutIn(AddressIn):
    namespace: Annotated[Labels, Field(min_length=1)]
    value: Fields
    indexed: bool = True
    """If false, a search's query does not rank it."""


class WindowIn(Body):
    limit: int = Field(10, ge=0, le=MOST)
    offset: int = Field(0, ge=0, le=MOST)

    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class ItemSearchIn(WindowIn):
    prefix: Labels = []
    query: str = ""
    filter: Fields = {}
    """Fields of the value, each with a value or with $eq, $ne, $gt, $gte, $lt and $lte."""


class NamespacesIn(WindowIn):
    prefixes: list[Labels] = Field([], max_length=LABELS)
    """A namespace must start with each. The label * stands for any."""
    suffixes: list[Labels] = Field([], max_length=LABELS)
    max_depth: int | None = Field(None, ge=0, le=MOST)

    def admits(self, namespace: tuple[str, ...]) -> bool:
        starts = all(filters.starts_with(namespace, prefix) for prefix in self.prefixes)
        return starts and all(filters.starts_with(namespace[::-1], suffix[::-1]) for suffix in self.suffixes)


class LangGraphItem(Schema):
    namespace: list[str]
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    memory_ids: list[UUID]
    score: float | None = None


class LangGraphChange(Schema):
    outcome: Literal["landed", "held", "refused", "pending", "quarantined"]
    detail: str
    job_id: UUID | None = None


@router.route("POST", "/langgraph/get", KeyRole.READ, replies.Results[LangGraphItem])
def get_item(caller: Caller, body: AddressIn) -> Json:
    """The item, or an empty list."""
    item = items.find(caller.space, body.address())
    return {"results": items.shown([item] if item else [])}


@router.route("POST", "/langgraph/search", KeyRole.READ, replies.Results[LangGraphItem])
def search_items(caller: Caller, body: ItemSearchIn) -> Json:
    """The items under a prefix that pass the filter. Those that the query recalls come first, with a score."""
    filters.check(body.filter)
    found = items.search(caller.space, body.prefix, body.filter, body.query, body.window(), caller.actor)
    shown = items.shown([item for item, _ in found])
    return {"results": [row | {"score": score} for row, (_, score) in zip(shown, found, strict=True)]}


@router.route("POST", "/langgraph/namespaces", KeyRole.READ, replies.Results[list[str]])
def list_namespaces(caller: Caller, body: NamespacesIn) -> Json:
    """The namespaces that hold an item, in order."""
    found = filter(body.admits, items.namespaces(caller.space))
    return {"results": sorted({namespace[: body.max_depth] for namespace in found})[body.window()]}


@router.route("POST", "/langgraph/put", KeyRole.AGENT, LangGraphChange)
def put_item(caller: Caller, body: PutIn) -> Json:
    """Stores a new item at once. An overwrite waits for the gate, and has happened only if its outcome is `landed`."""
    return writing.write(caller, body.address(), values.as_text(body.value), indexed=body.indexed)


@router.route("POST", "/langgraph/delete", KeyRole.AGENT, LangGraphChange)
def delete_item(caller: Caller, body: AddressIn) -> Json:
    """Waits for the gate, and has happened only if its outcome is `landed`. The item's memory can be restored."""
    return writing.write(caller, body.address(), None)
