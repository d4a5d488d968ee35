from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from memconsole.core.errors import UserError
from memconsole.web.errors import error_page, wants_json

# Plotly needs inline styles. Nothing needs an inline script, so memory text cannot become one.
CONTENT_POLICY = (
    "default-src 'self'; script-src 'self'; object-src 'none'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
TYPED_FIELDS = ("text", "questions", "claims", "answer", "fails_if", "note", "reason")
FORWARDED = "HTTP_X_FORWARDED_PROTO"
ASSUMED = "memconsole.assumed_https"


class ContentPolicyMiddleware(MiddlewareMixin):
    """Stands first, so that it also covers static files and what other middleware answers by itself."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        return response


class ProxyMiddleware(MiddlewareMixin):
    """With an https address, a request is redirected only if the proxy says that it came by plain HTTP.

    Django would also redirect a caller on this host, and for ever behind a proxy that does not say.
    """

    def process_request(self, request: HttpRequest) -> None:
        if FORWARDED not in request.META:
            request.META |= {FORWARDED: "https", ASSUMED: True}

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        """Past the redirect, a caller on this host gets its own scheme back, which links and the CSRF check need."""
        if ASSUMED in request.META and request.get_host() != settings.SECURE_SSL_HOST:
            del request.META[FORWARDED]


class ConsoleMiddleware(MiddlewareMixin):
    """Keeps pages out of caches, and shows a UserError as one."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405 and wants_json(request):
            allowed = response["Allow"]
            response = error_page(request, f"This address takes {allowed}, and not {request.method}.", 405)
            response["Allow"] = allowed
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
        if not redirect:
            return None
        # A redirect to the sign-in page would drop what the person typed.
        if request.headers.get("HX-Request"):
            ended = "Your sign-in has ended. Sign in again in another tab, then send this again."
            return error_page(request, ended, 401) if request.method == "POST" else HttpResponseClientRefresh()
        typed = "\n\n".join(request.POST[name] for name in TYPED_FIELDS if request.POST.get(name))
        return render(request, "signed_out.html", {"typed": typed}, status=401) if typed else redirect
