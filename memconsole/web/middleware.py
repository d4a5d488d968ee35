from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRefresh

from memconsole.core.errors import UserError
from memconsole.web.errors import error_page, wants_json

# Plotly needs inline styles. Nothing needs an inline script, so memory text cannot become one.
CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ConsoleMiddleware:
    """Sets the headers of every page, and shows a UserError as one."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == 405 and wants_json(request):
            allowed = response["Allow"]
            response = error_page(request, f"This address takes {allowed}, and not {request.method}.", 405)
            response["Allow"] = allowed
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return error_page(request, str(error), error.status) if isinstance(error, UserError) else None


class SignInMiddleware(LoginRequiredMiddleware):
    """Every view needs sign-in unless it says otherwise. The APIs ask for a key instead."""

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if request.resolver_match and request.resolver_match.namespace in ("api", "mem0"):
            return None
        redirect = super().process_view(request, view_func, view_args, view_kwargs)
        return HttpResponseClientRefresh() if redirect and request.headers.get("HX-Request") else redirect
