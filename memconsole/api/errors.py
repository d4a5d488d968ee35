"""Who is calling, and the one shape of every error."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.security import HttpBearer

from memconsole.access import keys
from memconsole.access.models import Key
from memconsole.core.errors import InvalidInput, UserError
from memconsole.schemas.inputs import faults


class KeyAuth(HttpBearer):
    def __call__(self, request: HttpRequest) -> Key:
        return self.authenticate(request, request.headers.get("Authorization", ""))

    def authenticate(self, request: HttpRequest, token: str) -> Key:
        return keys.admit(token)


def refusal(error: UserError, status: int | None = None) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=status or error.status, headers=keys.challenge(error))


def handle(api: NinjaAPI, *, invalid: int = InvalidInput.status) -> None:
    """`invalid` is the status for malformed input."""

    @api.exception_handler(UserError)
    def user_error(request: HttpRequest, error: UserError) -> HttpResponse:
        return refusal(error, invalid if isinstance(error, InvalidInput) else None)

    @api.exception_handler(ValidationError)
    def malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
        found = ((fault["loc"][2 if fault["loc"][0] == "body" else 1 :], fault["msg"]) for fault in error.errors)
        return refusal(InvalidInput(faults(found)), invalid)

    @api.exception_handler(HttpError)
    def unparsed(request: HttpRequest, error: HttpError) -> HttpResponse:
        detail = "The body is not JSON." if error.status_code == 400 else str(error)
        return refusal(UserError(detail), error.status_code)
