"""Errors, in the form that the caller can show: a page, a line for htmx, or JSON."""

import sys
from http import HTTPStatus

from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from memconsole.core import limits
from memconsole.store import outages

MEM0_PATHS = ("/v1/", "/v2/", "/v3/", "/api/v1/orgs/", "/api/v1/webhooks/")


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/", *MEM0_PATHS))


def error_page(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if wants_json(request):
        return JsonResponse({"detail": message}, status=status)
    if request.headers.get("HX-Request"):
        return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)
    # Without the request, so that it renders even when the database is what failed.
    page = render_to_string("error.html", {"title": HTTPStatus(status).phrase, "message": message})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed, or its host is not in MEMCONSOLE_PUBLIC_URL or MEMCONSOLE_ALLOWED_HOSTS."
    if isinstance(exception, TooManyFilesSent | TooManyFieldsSent):
        message = f"An upload takes {limits.UPLOAD_FILES:,} files. `memconsole import` takes more."
    return error_page(request, message, 400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(MEM0_PATHS):
        return error_page(request, f"memconsole does not support Mem0's {request.method} {request.path[:200]}", 404)
    return error_page(request, "There is nothing at this address.", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    if outages.is_from_a_full_disk(sys.exception()):
        return error_page(request, outages.FULL_DISK, 507)
    if outages.is_outage(sys.exception()):
        return error_page(request, "The database cannot be reached. Send the request again in a moment.", 503)
    if outages.has_lost_a_race(sys.exception()):
        return error_page(request, "What this request was about has just been changed or deleted.", 409)
    return error_page(request, "Something went wrong in memconsole. The web process's log has the trace.", 500)
