"""The SDK's client for synchronous tests, and requests made up from a JSON schema."""

import sys
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth

COMMAND = [sys.executable, "-m", "memconsole"]


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:

        def call(tool, **arguments):
            return portal.call(partial(client.call_tool, tool, arguments))

        def use(tool, **arguments):
            result = call(tool, **arguments)
            assert not result.is_error, result.content
            return result.structured_content

        def refusal(tool, **arguments):
            result = call(tool, **arguments)
            assert result.is_error, result.content
            return result.content[0].text

        def prompts():
            listed = portal.call(client.list_prompts).prompts
            return {one.name: portal.call(client.get_prompt, one.name).messages[0].content.text for one in listed}

        def tools():
            return portal.call(client.list_tools).tools

        yield SimpleNamespace(call=call, use=use, refusal=refusal, tools=tools, prompts=prompts)


def over_http(url, key, **options):
    return connected(url, auth=BearerAuth(key), **options)


def over_stdio(arguments, environment):
    return connected(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *arguments], env=environment))


def _plain(schema, root):
    """Without its reference, and as the first of its alternatives."""
    while schema.keys() & {"$ref", "anyOf", "allOf"}:
        if "$ref" not in schema:
            schema = (schema.get("anyOf") or schema["allOf"])[0]
        else:
            reference, schema = schema["$ref"], root
            for step in reference.split("/")[1:]:
                schema = schema[step]
    return schema


def smallest(schema, root, text, uuid):
    """A value with the required fields, and those that take an id."""
    schema = _plain(schema, root)
    if "enum" in schema:
        return schema["enum"][-1]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        wanted = [name for name in fields if name in schema.get("required", []) or name in ("id", "memory_id")]
        return {name: smallest(fields[name], root, text, uuid) for name in wanted}
    if schema.get("type") == "array":
        return [smallest(schema["items"], root, text, uuid)]
    return {"string": uuid if schema.get("format") == "uuid" else text, "boolean": True}.get(schema.get("type"), 1)


def spoiled(schema, root, bad, uuid, name=""):
    """Each field's name, with a value that is sound but for `bad` in that field."""
    schema = _plain(schema, root)
    if schema.get("type") == "array":
        yield from ((field, [value]) for field, value in spoiled(schema["items"], root, bad, uuid, name))
    elif "properties" in schema:
        sound = smallest(schema, root, "Sound.", uuid)
        for inner, its_schema in schema["properties"].items():
            yield from ((field, sound | {inner: value}) for field, value in spoiled(its_schema, root, bad, uuid, inner))
    elif schema.get("type") == "object":
        yield from ((name, {"note": [bad]}), (name, {bad: 1}))
    elif schema.get("type") == "string":
        yield name, bad


def body_of(operation):
    return operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")


def documents():
    from memconsole.api.app import api
    from memconsole.api.mem0.app import api as mem0

    return [api.get_openapi_schema(path_prefix="/api/v1/"), mem0.get_openapi_schema(path_prefix="/")]
