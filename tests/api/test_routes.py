import re
import uuid

import pytest

from consolidation import runs
from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.api import entities, losses, memories, probes, recalls, spaces
from memconsole.api import runs as run_routes
from memconsole.core import limits
from memconsole.store.spaces import find_or_create
from tests.helpers import consolidate, write, write_for_review

BODIES = {
    "PATCH": {"name": "x"},
    "DELETE": {"confirm": "x"},
    "/events": {"events": []},
    "/snapshot": {"memories": []},
    "/memories": {"memories": []},
    "/recall": {"query": "x"},
    "/changesets": {"operations": []},
    "/probes": {"question": "x"},
    "/memories/{memory_id}/update": {"text": "x"},
    "/entities/{entity_id}/join": {"name": "x"},
}
ROUTES = [
    (method, path.removeprefix("/{space}"))
    for module in (spaces, memories, run_routes, losses, recalls, probes, entities)
    for path, view in module.router.path_operations.items()
    for operation in view.operations
    for method in operation.methods
    if path
]


def test_write_read_recall_and_rewrite(call, space):
    written = {"memories": [{"text": "Priya manages the mobile team.", "sources": [{"ref": "chat"}]}] * 2}
    first, second = call("POST", "/memories", written).json()["results"]
    assert (first["outcome"], second) == ("stored", {"id": first["id"], "outcome": "folded"})
    assert call("POST", "/recall", {"query": "mobile", "k": 1}).json()["results"][0]["id"] == first["id"]

    operation = {"op": "rewrite", "ids": [first["id"]], "texts": ["The mobile team is managed by Priya."]}
    job = call("POST", "/changesets", {"operations": [operation]}).json()
    assert (job["status"], job["gate"]) == ("queued", None)
    runs.work_through(space.pk)
    job = call("GET", f"/changesets/{job['id']}").json()
    (new,) = call("GET", "/memories").json()["items"]
    old = call("GET", f"/memories/{first['id']}").json()
    assert (job["gate"], old["state"], old["superseded_by"]) == ("passed", "superseded", [new["id"]])

    call("POST", f"/ledger/{job['ledger_id']}/revert", {})
    runs.work_through(space.pk)
    assert [item["reason"] for item in call("GET", "/ledger").json()["items"]] == ["write", "changeset", "revert"]
    assert [probe["answer"] for probe in call("GET", "/probes").json()["items"]] == ["team"]


@pytest.mark.parametrize("path", ["/memories", "/reviews"])
def test_lists_page_through_everything_once(call, space, path):
    write_for_review(space, *(f"Ticket {number} is closed." for number in range(250)))
    first = call("GET", path).json()
    second = call("GET", f"{path}?cursor={first['next_cursor']}").json()
    assert (len({item["id"] for item in first["items"] + second["items"]}), second["next_cursor"]) == (250, None)
    assert call("GET", f"{path}?cursor=nonsense").status_code == 422


def test_every_route_needs_a_key_for_its_own_space(call, space):
    stranger, revoked = keys.create(KeyRole.ADMIN, find_or_create("other")), keys.create(KeyRole.ADMIN)
    keys.revoke(revoked)
    assert len(ROUTES) > 10
    for method, path in ROUTES:
        body, path = BODIES.get(path or method, {}), re.sub(r"\{\w+\}", str(uuid.uuid4()), path)
        statuses = [call(method, path, body, key=key).status_code for key in (None, "mc_wrong", revoked, stranger)]
        assert statuses == [401, 401, 401, 404], (method, path)


def test_an_id_from_another_space_is_not_found(call, space):
    other = find_or_create("other")
    (memory,) = write(other, "Cyd drinks cocoa.")
    assert call("GET", f"/memories/{memory.id}").status_code == 404
    assert call("GET", f"/runs/{consolidate(other).id}").status_code == 404
    assert call("POST", f"/ledger/{other.changesets.get().id}/revert", {}).status_code == 404
    assert call("POST", "/changesets", {"operations": [{"op": "forget", "ids": [str(memory.id)]}]}).status_code == 404


def test_roles(call, space):
    reader, agent = keys.create(KeyRole.READ), keys.create(KeyRole.AGENT, space)
    assert call("POST", "/recall", {"query": "x"}, key=reader).status_code == 200
    assert call("POST", "/memories", {"memories": []}, key=reader).status_code == 403
    assert call("PUT", "", {"mode": "managed"}, key=reader, space="new").status_code == 403
    assert call("PUT", "", {"mode": "managed"}, key=agent).status_code == 200
    assert call("PUT", "", {"automatic_runs": True}, key=agent).status_code == 403
    assert call("GET", "/probes", key=agent).status_code == 403


def test_a_mirror_takes_no_writes_and_a_full_space_keeps_its_mode(call, space):
    assert call("PUT", "", {"mode": "mirror"}, space="m").json()["mode"] == "mirror"
    assert call("POST", "/memories", {"memories": [{"text": "x"}]}, space="m").status_code == 409
    write(space, "Likes tea.")
    assert call("PUT", "", {"mode": "mirror"}).status_code == 409


@pytest.mark.parametrize(
    ("memory", "named"),
    [
        ({"text": "a\u0000b"}, "memories.1.text"),
        ({"text": "a\ud800"}, "memories.1.text"),
        ({"text": " "}, "memories.1.text is empty"),
        ({"text": "x" * 20_001}, "20,000"),
        ({"text": "a", "observed_at": "2026-03-01T10:00"}, "needs an offset"),
        ({"text": "a", "observed_at": "0001-01-01T00:00+09:00"}, "observed_at"),
        ({"text": "a", "sources": [{"ref": "\u0000"}]}, "sources.ref"),
        ({"text": "a", "scope": {"user": "\u0000"}}, "scope.user"),
        ({"text": "a", "metadata": {"k\u0000": 1}}, "metadata"),
        ({"text": "a", "colour": "red"}, "colour"),
        ({}, "memories.1.text"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_input_names_its_field_and_stores_nothing(call, space, memory, named):
    response = call("POST", "/memories", {"memories": [{"text": "Fine."}, memory]})
    assert (response.status_code, space.memories.count()) == (422, 0)
    assert named in response.json()["detail"]


def test_other_malformed_calls(call):
    assert call("POST", "/memories", "{").json() == {"detail": "The body is not JSON."}
    assert call("POST", "/memories", "[" * 100_000).status_code == 400
    assert call("POST", "/memories", "[]").status_code == 422
    assert call("POST", "/recall", {"query": "x", "k": 0}).status_code == 422
    assert call("PUT", "", {}, space="no spaces").status_code == 422
    assert call("GET", "/nothing").json() == {"detail": "There is nothing at this address."}


def test_the_rate_limit_says_when_to_come_back(call, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_MINUTE", 1)
    refused = [response for response in (call("GET", "") for _ in range(4)) if response.status_code == 429]
    assert refused and 0 < int(refused[0]["Retry-After"]) <= 60
