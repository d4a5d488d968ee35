"""Routes, pages and tools are found by looking, so one that is added later is walked too."""

import json
import re
import uuid

import httpx
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.urls import URLResolver, get_resolver

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.health import alerts
from memconsole.store.spaces import find_or_create
from tests.connect.clients import body_of, documents, over_http, smallest, spoiled
from tests.helpers import current, forget, propose, recalled, write

SECRET = "Zanzibar"
WORDS = {"tab": "recalls", "name": "new", "token": "x", "revision": "1", "kind": "space"}


def addresses(patterns, prefix="/"):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from addresses(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", f"{prefix}{each.pattern}")


def real_id(parameter):
    """The oldest row of the model that the parameter is named after. All of those are the victim's."""
    noun = parameter.removesuffix("_id")
    model = min((m for m in apps.get_models() if noun in m._meta.model_name), key=lambda m: len(m._meta.model_name))
    return str(model.objects.earliest("pk").pk)


def rows():
    with connection.cursor() as cursor:
        tables = [table for table in connection.introspection.table_names() if not table.startswith(("django", "auth"))]
        cursor.execute(" UNION ALL ".join(f"SELECT '{table}', row::text FROM {table} AS row" for table in tables))
        return set(cursor.fetchall())


def test_another_spaces_key_or_person_gets_nothing(url, client, space, mem0):
    kept, *gone = write(space, f"Wanda ships cloves from {SECRET}.", *(f"{SECRET} has {n} docks." for n in range(12)))
    propose(space, forget(*gone))
    recalled(space, f"cloves of {SECRET}", reinforce=True)
    event = mem0().add(f"The {SECRET} office is shut.", user_id="wanda")["event_id"]
    alerts.catch_up(space)
    space.channels.create()
    measured = space.measurements.create(kind="strength", status="done", sample=1, seed=0)
    measured.mutants.create(memory=kept, damage="delete", caught=False)
    space.imports.create(actor=f"user:{SECRET}", files=1, notes=1)
    space.memberships.create(user=User.objects.create_user(SECRET), role="admin")
    own_key = keys.create(KeyRole.ADMIN, space, name=SECRET)
    walked = sorted(set(addresses(get_resolver().url_patterns)) - {"/logout/"})
    parameters = {name for address in walked for name in re.findall(r"{(\w+_id)}", address)} - {"event_id"}
    ids = {name: real_id(name) for name in parameters} | {"event_id": event}
    assert SECRET in client.get("/api/v1/spaces/main/memories", headers={"Authorization": f"Bearer {own_key}"}).text
    before = rows()

    other = find_or_create("other", automatic_runs=False)
    key, stranger = keys.create(KeyRole.ADMIN, other), User.objects.create_user("stranger")
    other.memberships.create(user=stranger, role="admin")
    client.force_login(stranger)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {key}"
    operations = {path: (found, root) for root in documents() for path, found in root["paths"].items()}
    # Pages also take ids in their query strings and forms.
    named = {"memory": kept.id, "ids": kept.id, "probe": ids["probe_id"], "from": ids["run_id"], "also": space.pk}
    named |= {"q": "cloves", "role": "admin"}

    def send(address, path):
        if address not in operations:
            return [client.get(path, named), client.post(f"{path}?memory={kept.id}&probe={ids['probe_id']}", named)]
        found, root = operations[address]
        bodies = {
            method: body_of(op) and smallest(body_of(op), root, "cloves", str(kept.id)) for method, op in found.items()
        }
        return [client.generic(m, path, json.dumps(body or {}), "application/json") for m, body in bodies.items()]

    assert len(walked) > 80 and set(operations) <= set(walked)
    for address in walked:
        for name in ("main", "other") if "{space}" in address else ("other",):
            path = address.format(space=name, **ids, **WORDS)
            must_be_absent = name == "main" or "_id}" in address
            for response in send(address, path):
                assert not re.search(f'{SECRET}|/spaces/main|"main"[,}}]', str(response.getvalue())), path
                assert response.status_code in ((404, 405) if must_be_absent else range(500)), path

    sent = {"Authorization": f"Bearer {key}"}
    assert httpx.post(f"{url}/mcp/main", json={}, headers=sent).json() == {"detail": "There is no space named 'main'."}
    with over_http(f"{url}/mcp", key) as mcp:
        assert len(mcp.tools()) >= 10
        for tool in mcp.tools():
            for victims in (str(kept.id), ids["run_id"]):
                arguments = smallest(tool.input_schema, tool.input_schema, "cloves", victims)
                result = mcp.call(tool.name, **arguments)
                assert SECRET not in result.model_dump_json(), tool.name
                assert victims not in str(arguments) or "There is no" in result.content[0].text, tool.name
    assert before <= rows() and space.keys.count() == 2


def test_a_nul_or_a_lone_surrogate_in_any_field_is_refused_by_name(url, client, space, agent):
    (memory,) = write(space, "Wanda sells cloves.")
    ids = {"space": "main", "memory_id": memory.id, "entity_id": real_id("entity_id"), "changeset_id": uuid.uuid4()}
    headers, tried = {"Authorization": f"Bearer {keys.create(KeyRole.ADMIN, space)}"}, 0
    routes = [(r, path, m, op) for r in documents() for path, ops in r["paths"].items() for m, op in ops.items()]
    for bad in ("a\x00b", "a\ud800"):
        for root, path, method, operation in routes:
            for field, body in spoiled(body_of(operation) or {}, root, bad, str(memory.id)):
                response = client.generic(
                    method, path.format(**ids), json.dumps(body), "application/json", headers=headers
                )
                assert response.status_code in (400, 422) and field in response.json()["detail"], (path, ascii(body))
                tried += 1
    with over_http(f"{url}/mcp", agent) as mcp:
        for tool in mcp.tools():
            for field, arguments in spoiled(tool.input_schema, tool.input_schema, "a\x00b", str(memory.id)):
                assert field in mcp.refusal(tool.name, **arguments), (tool.name, arguments)
    # The SDK's client cannot send a lone surrogate, but JavaScript's JSON can hold one.
    asked = {"method": "tools/call", "params": {"name": "remember", "arguments": {"text": "🙂", "tags": ["\ud800"]}}}
    answer = httpx.post(f"{url}/mcp", content=json.dumps(asked), headers=headers)
    assert answer.status_code == 400 and "arguments.tags.0" in answer.json()["detail"]
    assert tried > 150 and current(space) == [memory.text]
