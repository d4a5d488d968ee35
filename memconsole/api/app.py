"""The API's root: who is calling, and the one shape of its errors."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer
from prometheus_client import CONTENT_TYPE_LATEST

from memconsole.access import keys, rates
from memconsole.access.models import Key
from memconsole.api import losses, memories, recalls, runs, spaces
from memconsole.core import limits
from memconsole.core.errors import RateLimited, UserError
from memconsole.health.metrics import exposition


class KeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Key | None:
        if key := keys.find(token):
            rates.count(f"key:{key.pk}", limits.REQUESTS_PER_MINUTE)
        return key


api = NinjaAPI(title="memconsole", version="1", auth=KeyAuth(), docs_url=None, openapi_url=None, urls_namespace="api")
for router in (spaces.router, memories.router, recalls.router, runs.router, losses.router):
    api.add_router("/spaces", router)


@login_not_required
@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    """Of every space that the key may read."""
    try:
        if not (key := KeyAuth()(request)):
            return _no_key(request, AuthenticationError())
    except UserError as error:
        return _user_error(request, error)
    return HttpResponse(exposition(keys.spaces_of(key).order_by("name")), content_type=CONTENT_TYPE_LATEST)


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(UserError)
def _user_error(request: HttpRequest, error: UserError) -> HttpResponse:
    response = _error(request, error.status, str(error))
    if isinstance(error, RateLimited):
        response["Retry-After"] = error.retry_after
    return response


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    def field(location: tuple[str | int, ...]) -> str:
        return ".".join(map(str, location[2:] if location[0] == "body" else location[1:])) or "The body"

    return _error(request, 422, " ".join(f"{field(fault['loc'])}: {fault['msg']}." for fault in error.errors[:10]))


@api.exception_handler(AuthenticationError)
def _no_key(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _error(request, 401, "Send a key as `Authorization: Bearer KEY`. `memconsole key create` makes one.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _unparsed(request: HttpRequest, error: HttpError) -> HttpResponse:
    return _error(request, error.status_code, "The body is not JSON." if error.status_code == 400 else str(error))
