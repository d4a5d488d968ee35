"""MCP at /mcp and /mcp/SPACE, beside Django. None of Django's middleware sees it, so it checks keys itself."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from django.conf import settings
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.core import limits
from memconsole.core.errors import UserError
from memconsole.mcp import server

PATH = "/mcp"


def with_mcp(django: ASGIApp) -> ASGIApp:
    hosts = [f"{host}{port}" for host in settings.ALLOWED_HOSTS for port in ("", ":*")]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    # Without sessions, any web process can answer any request, and a revoked key is shut out by the next one.
    manager = StreamableHTTPSessionManager(
        server.build(),
        stateless=True,
        json_response=True,
        security_settings=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
        max_request_body_size=limits.REQUEST_BYTES,
    )

    @asynccontextmanager
    async def running(application: Any) -> AsyncIterator[None]:
        async with manager.run():
            yield

    lifespan = Router(lifespan=running).lifespan

    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        authorization, space = Headers(scope=scope).get("authorization", ""), scope["path"][len(PATH) :].strip("/")
        try:
            caller = await server.in_thread(lambda: _admit(authorization, space))
        except UserError as error:
            return await JSONResponse({"detail": str(error)}, error.status, keys.challenge(error))(scope, receive, send)
        return await manager.handle_request({**scope, server.CALLER: caller}, receive, send)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        is_mcp = scope["type"] == "http" and f"{scope['path']}/".startswith(f"{PATH}/")
        await (lifespan if scope["type"] == "lifespan" else mcp if is_mcp else django)(scope, receive, send)

    return application


def _admit(authorization: str, space: str) -> server.Caller:
    key = keys.admit(authorization)
    if space:
        return server.Caller(key, keys.space_for(key, space, KeyRole.READ))
    return server.Caller(key, keys.only_space(key, f"Name one, as in {PATH}/SPACE or `memconsole mcp --space SPACE`."))
