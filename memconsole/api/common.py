"""What the routes share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Router
from ninja.operation import Operation
from ninja.utils import contribute_operation_callback

from memconsole.access import keys, receipts
from memconsole.access.models import Key, KeyRole
from memconsole.api.replies import Job
from memconsole.core import limits
from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.text import clean
from memconsole.schemas.inputs import Body, ScopeIn
from memconsole.schemas.jobs import job
from memconsole.store.models import Space

__all__ = ["Body", "ScopeIn"]

PAGE = 200
IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "The same request with the same value is carried out once in 24 hours, and answered each time.",
    "schema": {"type": "string", "minLength": 1, "maxLength": limits.NAME_CHARS},
}

Json = dict[str, Any]
Row = TypeVar("Row", bound=Model)
View = Callable[..., Any]


def key_of(request: HttpRequest) -> Key:
    return request.auth  # type: ignore[attr-defined]


def open_space(request: HttpRequest, name: str, role: KeyRole) -> Space:
    return keys.space_for(key_of(request), name, role)


def idempotent(shown: Callable[[Space, Any], Json] = lambda space, ids: ids) -> Callable[[View], View]:
    """Honours an Idempotency-Key. The view returns only ids, which are kept, and `shown` makes the reply from them."""

    def document(operation: Operation) -> None:
        operation.openapi_extra = {"parameters": [IDEMPOTENCY_KEY]}

    def decorate(view: View) -> View:
        @wraps(view)
        def replayable(request: HttpRequest, space: str, **given: Any) -> Json:
            found, name = open_space(request, space, KeyRole.READ), request.headers.get("Idempotency-Key")
            if name is None:
                return shown(found, view(request, space, **given))
            name, asked = clean(name, "Idempotency-Key", limits.NAME_CHARS), f"{request.path}\n".encode() + request.body
            return shown(found, receipts.once(key_of(request), name, asked, lambda: view(request, space, **given)))

        contribute_operation_callback(replayable, document)
        return replayable

    return decorate


def job_route(router: Router, path: str, method: str = "POST") -> Callable[[View], View]:
    """For a view that starts a run and returns its id. The reply is the job as it then stands."""
    register = router.api_operation([method], path, response=Job, exclude_unset=True)
    return lambda view: register(idempotent(lambda space, run_id: job(space.runs.get(pk=run_id)))(view))


def one(rows: QuerySet[Row], row_id: str) -> Row:
    try:
        return rows.get(pk=int(row_id) if _is_numbered(rows) else UUID(row_id))
    except (ValueError, rows.model.DoesNotExist):  # type: ignore[attr-defined]
        raise NotFound(f"There is no {rows.model._meta.verbose_name} {row_id[:40]!r} in this space.") from None


def page(rows: QuerySet[Row], cursor: str | None, shown: Callable[[Row], Json]) -> Json:
    """Oldest first. The cursor is the last id, so writes during paging neither repeat nor hide a row."""
    if cursor:
        rows = rows.filter(pk__gt=parse_cursor(cursor).int % 2**63 if _is_numbered(rows) else parse_cursor(cursor))
    found = list(rows.order_by("pk")[: PAGE + 1])
    next_cursor = str(UUID(int=int(found[PAGE - 1].pk))) if len(found) > PAGE else None
    return {"items": [shown(row) for row in found[:PAGE]], "next_cursor": next_cursor}


def parse_cursor(cursor: str) -> UUID:
    try:
        return UUID(cursor)
    except ValueError:
        raise InvalidInput("cursor is not one that this server gave out.") from None


def _is_numbered(rows: QuerySet[Row]) -> bool:
    return rows.model._meta.pk.get_internal_type() != "UUIDField"
