"""MCP at /mcp and /mcp/SPACE, beside Django. None of Django's middleware sees it, so it checks keys itself."""

import json
import re
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.core import limits
from memconsole.core.errors import Forbidden, UserError
from memconsole.mcp import server
from memconsole.schemas.inputs import faults

PATH = "/mcp"
_SURROGATE = re.compile("[\ud800-\udfff]")


class UnknownHost(UserError):
    status = 421


def with_mcp(django: ASGIApp) -> ASGIApp:
    # Without sessions, any web process can answer any request, and a revoked key is shut out by the next one.
    manager = StreamableHTTPSessionManager(
        server.build(),
        stateless=True,
        json_response=True,
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # see _check_hosts
        max_request_body_size=limits.REQUEST_BYTES,
    )
    lifespan = Router(lifespan=lambda application: manager.run()).lifespan
    handle = RequestBodyLimitMiddleware(_naming_surrogates(manager.handle_request), limits.REQUEST_BYTES)

    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        headers, space = Headers(scope=scope), scope["path"][len(PATH) :].strip("/")
        try:
            _check_hosts(headers)
            caller = await server.in_thread(lambda: _admit(headers.get("authorization", ""), space))
        except UserError as error:
            return await JSONResponse({"detail": str(error)}, error.status, keys.challenge(error))(scope, receive, send)
        return await handle({**scope, server.CALLER: caller}, receive, send)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        is_mcp = scope["type"] == "http" and f"{scope['path']}/".startswith(f"{PATH}/")
        await (lifespan if scope["type"] == "lifespan" else mcp if is_mcp else django)(scope, receive, send)

    return application


def _naming_surrogates(handle: ASGIApp) -> ASGIApp:
    """The SDK's parser refuses a lone surrogate with "Parse error" alone. The body arrives here as one message."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        unread = [await receive()]
        if path := _surrogate_in(unread[0].get("body", b"")):
            detail = faults([(path, "It contains a lone surrogate, which cannot be stored")])
            return await JSONResponse({"detail": detail}, 400)(scope, receive, send)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await handle(scope, replay, send)

    return checked


def _surrogate_in(body: bytes) -> list[str | int]:
    """The path to a field that has one."""
    pending: list[tuple[list[str | int], Any]] = []
    with suppress(ValueError, RecursionError):
        pending = [([], json.loads(body))] if b"\\ud" in body.lower() else []
    while pending:
        path, value = pending.pop()
        if any(isinstance(text, str) and _SURROGATE.search(text) for text in (*path[-1:], value)):
            return path
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [([*path, name], part) for name, part in parts if isinstance(part, str | dict | list)]
    return []


def _check_hosts(headers: Headers) -> None:
    """Checks the host by Django's rule, so that a name which opens the console opens MCP too.

    The SDK's rule has no patterns.
    """

    def is_allowed(host: str) -> bool:
        domain, _ = split_domain_port(host)
        return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)

    if not is_allowed(",".join(headers.getlist("host"))):
        raise UnknownHost("The request's host is in neither MEMCONSOLE_PUBLIC_URL nor MEMCONSOLE_ALLOWED_HOSTS.")
    for origin in headers.getlist("origin"):
        scheme, _, host = origin.partition("://")
        if scheme not in ("http", "https") or not is_allowed(host):
            raise Forbidden("A page from another origin cannot call MCP.")


def _admit(authorization: str, space: str) -> keys.Caller:
    key = keys.admit(authorization)
    if space:
        return keys.Caller(key, keys.space_for(key, space, KeyRole.READ))
    return keys.Caller(key, keys.only_space(key, f"Name one, as in {PATH}/SPACE or `memconsole mcp --space SPACE`."))
