"""What the routes share."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict

from memconsole.access import keys
from memconsole.access.models import Key, KeyRole
from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.notes import Citation, ScopeKey
from memconsole.core.vocabulary import Authority
from memconsole.store.models import Space

PAGE = 200

Json = dict[str, Any]
Row = TypeVar("Row", bound=Model)


class Body(BaseModel):
    """A field that is not understood is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")


class ScopeIn(Body):
    user: str = ""
    agent: str = ""
    project: str = ""

    def key(self) -> ScopeKey:
        return ScopeKey(self.user, self.agent, self.project)


class SourceIn(Body):
    ref: str
    quote: str | None = None
    author: str = ""
    authority: Literal["agent", "document", "user"] = "document"

    def citation(self) -> Citation:
        return Citation(self.ref, self.quote or "", self.author, Authority[self.authority.upper()])


def key_of(request: HttpRequest) -> Key:
    return request.auth  # type: ignore[attr-defined]


def open_space(request: HttpRequest, name: str, role: KeyRole) -> Space:
    return keys.space_for(key_of(request), name, role)


def one(rows: QuerySet[Row], row_id: str) -> Row:
    try:
        return rows.get(pk=UUID(row_id))
    except (ValueError, rows.model.DoesNotExist):  # type: ignore[attr-defined]
        raise NotFound(f"There is no {rows.model._meta.verbose_name} {row_id[:40]!r} in this space.") from None


def page(rows: QuerySet[Row], cursor: str | None, shown: Callable[[Row], Json]) -> Json:
    """Oldest first. The cursor is the last id, so writes during paging neither repeat nor hide a row."""
    if cursor:
        is_number = rows.model._meta.pk.get_internal_type() != "UUIDField"
        rows = rows.filter(pk__gt=parse_cursor(cursor).int % 2**63 if is_number else parse_cursor(cursor))
    found = list(rows.order_by("pk")[: PAGE + 1])
    next_cursor = str(UUID(int=int(found[PAGE - 1].pk))) if len(found) > PAGE else None
    return {"items": [shown(row) for row in found[:PAGE]], "next_cursor": next_cursor}


def parse_cursor(cursor: str) -> UUID:
    try:
        return UUID(cursor)
    except ValueError:
        raise InvalidInput("cursor is not one that this server gave out.") from None
