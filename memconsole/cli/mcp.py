"""MCP over stdio. It only relays to the running server, so it needs no database and loads no model."""

import os
from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

import typer

from memconsole.core.errors import UserError
from memconsole.launcher.home import Home

REPLY_SECONDS = 300
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(
    space: Annotated[str, typer.Option(help="Needed if the key opens more than one.", show_default=False)] = "",
    url: Annotated[
        str, typer.Option(envvar="MEMCONSOLE_URL", help="The server. By default, where `memconsole up` last started.")
    ] = "",
) -> None:
    """Serve MCP over stdio, with the key in MEMCONSOLE_KEY."""
    import anyio

    key = os.environ.get("MEMCONSOLE_KEY", "").strip()
    if not (key.isascii() and key.isprintable() and key):
        raise UserError("Set MEMCONSOLE_KEY to a key. `memconsole key create --role agent --space NAME` makes one.")
    url = (url or Home.find().console_url()).rstrip("/")
    if not url.startswith(("http://", "https://")):
        raise UserError("The server's address starts with http:// or https://.")
    anyio.run(_relay, f"{url}/mcp/{quote(space, safe='')}".rstrip("/"), key)


async def _relay(address: str, key: str) -> None:
    from mcp import MCPError, types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    async def greeting(client: Any) -> dict[str, Any]:
        return {"version": client.server_info.version, "instructions": client.instructions}

    def relayed(question: Callable[[Any, Any], Awaitable[Any]]) -> Callable[[Any, Any], Awaitable[Any]]:
        async def handle(context: Any, params: Any) -> Any:
            try:
                return await _ask(address, key, lambda client: question(client, params))
            except UserError as error:
                if isinstance(params, types.CallToolRequestParams):  # a tool's failure is for the model to read
                    return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
                raise MCPError(types.INTERNAL_ERROR, str(error)) from None

        return handle

    server = Server(
        "memconsole",
        **await _ask(address, key, greeting),
        on_call_tool=relayed(lambda client, params: client.call_tool(params.name, params.arguments)),
        on_list_tools=relayed(lambda client, params: client.list_tools()),
        on_list_prompts=relayed(lambda client, params: client.list_prompts()),
        on_get_prompt=relayed(lambda client, params: client.get_prompt(params.name)),
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _ask(address: str, key: str, question: Callable[[Any], Awaitable[Any]]) -> Any:
    """Each on a connection of its own, so that the relay outlives a restart of the server."""
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    problem = f"memconsole does not answer at {address}. Start it with `memconsole up`."

    async def note_refusal(response: httpx2.Response) -> None:
        """The SDK reports only that the request failed, and the server has said why."""
        nonlocal problem
        if response.is_error and response.headers.get("content-type") == "application/json":
            await response.aread()
            problem = response.json().get("detail", problem)

    try:
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"},
            timeout=REPLY_SECONDS,
            event_hooks={"response": [note_refusal]},
            trust_env=urlsplit(address).hostname not in LOOPBACK,  # a proxy cannot reach this machine's own port
        )
        async with http, Client(streamable_http_client(address, http_client=http), validate_tool_results=False) as mcp:
            return await question(mcp)
    except Exception:  # the SDK's task groups wrap whatever went wrong
        raise UserError(problem) from None
