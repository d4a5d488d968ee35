"""What the routes share."""

from collections.abc import Callable, Iterable, Sequence
from functools import update_wrapper
from inspect import Signature, signature
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Manager, Model, QuerySet
from django.http import HttpRequest
from ninja import Router

from memconsole.access import keys, receipts
from memconsole.access.keys import Caller
from memconsole.access.models import Key, KeyRole
from memconsole.api.replies import Job
from memconsole.core import limits
from memconsole.core.errors import InvalidInput, NotFound
from memconsole.core.text import clean
from memconsole.schemas.jobs import job
from memconsole.store.models import Space

PAGE = 200
IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "The same request with the same value is carried out once in 24 hours, and answered each time.",
    "schema": {"type": "string", "minLength": 1, "maxLength": limits.NAME_CHARS},
}

Json = dict[str, Any]
Row = TypeVar("Row", bound=Model)
Given = TypeVar("Given")
Read = TypeVar("Read")
View = Callable[..., Any]


def key_of(request: HttpRequest) -> Key:
    return request.auth  # type: ignore[attr-defined]


class SpaceRouter(Router):
    """Routes under /{space}. A view gets a `Caller` in place of the request, once the key is known to have the role."""

    def route(
        self, method: str, path: str, role: KeyRole, reply: Any, shown: Callable[[Space, Any], Any] | None = None
    ) -> Callable[[View], View]:
        """With `shown`, it honours an Idempotency-Key: the view returns ids, which are kept and then shown."""

        def register(view: View) -> View:
            def opening(request: HttpRequest, space: str, **given: Any) -> Any:
                caller = Caller(key_of(request), keys.space_for(key_of(request), space, role))
                result = _once(request, lambda: view(caller, **given)) if shown else view(caller, **given)
                return shown(caller.space, result) if shown else result

            # Ninja reads the parameters off the signature, which is the request, the space and then the view's own.
            ours, its = (list(signature(function).parameters.values()) for function in (opening, view))
            update_wrapper(opening, view).__signature__ = Signature(ours[:2] + its[1:])  # type: ignore[attr-defined]
            extra = {"parameters": [IDEMPOTENCY_KEY]} if shown else None
            self.add_api_operation(
                f"/{{space}}{path}", [method], opening, response=reply, exclude_unset=reply is Job, openapi_extra=extra
            )
            return view

        return register

    def job(self, method: str, path: str, role: KeyRole) -> Callable[[View], View]:
        """For a view that starts a run and returns its id. The reply is the job as it then stands."""
        return self.route(method, path, role, Job, lambda space, run_id: job(space.runs.get(pk=run_id)))


def _once(request: HttpRequest, act: Callable[[], Any]) -> Any:
    if (name := request.headers.get("Idempotency-Key")) is None:
        return act()
    asked = f"{request.path}\n".encode() + request.body
    return receipts.once(key_of(request), clean(name, "Idempotency-Key", limits.NAME_CHARS), asked, act)


def each(read: Callable[[Given], Read], listed: Iterable[Given], place: str) -> list[Read]:
    """Reads the parts of a list. An error then starts with `place`, in which {} stands for the part's position."""
    done = []
    try:
        for part in listed:
            done.append(read(part))
    except InvalidInput as error:
        raise InvalidInput(f"{place.format(len(done))}{error}") from None
    return done


def one(rows: Manager[Row] | QuerySet[Row], row_id: str) -> Row:
    try:
        return rows.get(pk=int(row_id) if _is_numbered(rows.model) else UUID(row_id))
    except (ValueError, rows.model.DoesNotExist):  # type: ignore[attr-defined]
        raise NotFound(f"There is no {rows.model._meta.verbose_name} {row_id[:40]!r} in this space.") from None


def page(rows: Manager[Row] | QuerySet[Row], cursor: str | None, shown: View = lambda row: row) -> Json:
    """Oldest first. The cursor is the last id, so writes during paging neither repeat nor hide a row."""
    if cursor:
        last = parse_cursor(cursor)
        rows = rows.filter(pk__gt=last.int % 2**63 if _is_numbered(rows.model) else last)
    return first_page(list(rows.order_by("pk")[: PAGE + 1]), shown)


def first_page(found: Sequence[Any], shown: View) -> Json:
    next_cursor = str(UUID(int=int(found[PAGE - 1].id))) if len(found) > PAGE else None
    return {"items": list(map(shown, found[:PAGE])), "next_cursor": next_cursor}


def parse_cursor(cursor: str) -> UUID:
    try:
        return UUID(cursor)
    except ValueError:
        raise InvalidInput("cursor is not one that this server gave out.") from None


def _is_numbered(model: type[Model]) -> bool:
    return model._meta.pk.get_internal_type() != "UUIDField"
