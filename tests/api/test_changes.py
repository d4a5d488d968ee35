import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.cache import cache
from django.db import connections

from consolidation import tasks
from memconsole.access import keys, receipts
from memconsole.access.models import KeyRole
from memconsole.changing import changes
from memconsole.core.errors import Conflict
from memconsole.remembering import probing
from tests.helpers import current, items_in, later, tables_holding, write


def settled(call, started):
    return call("GET", f"/runs/{started.json()['id']}?wait=30").json()


def test_update_forget_and_history(call, space):
    agent, (old,) = keys.create(KeyRole.AGENT, space), write(space, "The depot opens at 7.")
    job = settled(call, call("POST", f"/memories/{old.id}/update", {"text": "The depot opens at 9."}, key=agent))
    (new,) = job["proposals"][0]["operations"][0]["after"]
    assert current(space) == [new["text"]] and call("POST", f"/memories/{old.id}/forget").status_code == 409
    assert settled(call, call("POST", f"/memories/{new['id']}/forget", key=agent))["ledger_id"]
    first, second = (call("GET", f"/memories/{i}/history").json()["items"] for i in (old.id, new["id"]))
    assert first == second and [(entry["text"][-2], entry["state"]) for entry in first] == [
        ("7", "current"),
        ("7", "superseded"),
        ("9", "current"),
        ("9", "retired"),
    ]


def test_an_agent_can_pin_but_not_get_round_a_pin(call, space):
    agent, (memory, _) = keys.create(KeyRole.AGENT, space), write(space, "The van is blue.", "The bike is red.")
    assert call("POST", f"/memories/{memory.id}/pin", key=agent).json()["protection"] == "pinned"
    assert [found["text"] for found in call("GET", "/memories?pinned=true").json()["items"]] == [memory.text]
    assert settled(call, call("POST", f"/memories/{memory.id}/forget", key=agent))["proposals"][0]["outcome"] == "held"
    for action in ("unpin", "erase", "restore"):
        assert call("POST", f"/memories/{memory.id}/{action}", key=agent).status_code == 403
    assert call("POST", f"/memories/{memory.id}/unpin").json()["protected"] is False
    assert "POST" in call("DELETE", f"/memories/{memory.id}/pin").json()["detail"]


def test_an_agents_probe_gates_and_only_failures_are_shown_to_it(call, space, monkeypatch):
    agent, (memory,) = keys.create(KeyRole.AGENT, space), write(space, "The van is blue.")
    passing = {"question": "What colour is the van?", "claims": ["The van is blue."]}
    first, again = (call("POST", "/probes", passing, key=agent).json() for _ in range(2))
    assert first == again and first["status"] == "passing" and len(items_in(space, "new")) == 1
    failing = call("POST", "/probes", {"question": "Who drives?", "claims": ["Olga drives."]}, key=agent).json()
    suite = call("POST", "/probes/run", key=agent).json()
    assert (suite["status"], suite["passing"], suite["failures"]) == ("done", 2, [failing])
    (proposal,) = settled(call, call("POST", f"/memories/{memory.id}/forget", key=agent))["proposals"]
    assert (proposal["outcome"], [probe["probe_id"] for probe in proposal["failed_probes"]]) == (
        "refused",
        [first["id"]],
    )

    leaking = {"question": "Where is it?", "claims": ["It is at postgres://app:hunter2secret@db.internal/app"]}
    assert "secret" in call("POST", "/probes", leaking, key=agent).json()["detail"]
    monkeypatch.setattr(probing, "UNREVIEWED_WITHOUT_MEMORY", 2)
    assert call("POST", "/probes", {"question": "Any cats?", "kind": "abstention"}, key=agent).status_code == 409


def test_a_large_suite_is_left_to_a_live_worker(call, space, monkeypatch):
    write(space, "The van is blue.")
    monkeypatch.setattr(probing, "SMALL_SUITE", 0)
    monkeypatch.setattr(changes, "WAIT_SECONDS", 0)
    cache.set(tasks.HEARTBEAT, True)
    assert call("POST", "/probes/run").json()["status"] == "running"
    tasks.run_probes(space.pk)
    suite = call("POST", "/probes/run").json()
    assert (suite["status"], suite["passing"]) == ("done", 1)


def test_waiting_ends_even_if_the_gate_is_busy(call, space):
    (memory,) = write(space, "The van is blue.")
    space.runs.create(kind="consolidation", actor="key:other", status="running")
    waiting = space.runs.get(pk=call("POST", f"/memories/{memory.id}/forget").json()["id"])
    assert changes.wait(waiting, 0.1).status == "queued"


def test_an_admin_joins_and_splits_aliases(call, space):
    write(space, "Katarzyna runs payroll.")
    (entity,) = call("GET", "/entities").json()["items"]
    path = f"/entities/{entity['id']}/join"
    assert call("POST", path, {"name": "Bunny"}, key=keys.create(KeyRole.AGENT)).status_code == 403
    (alias,) = call("POST", path, {"name": "Bunny"}).json()["aliases"]
    assert len(call("GET", f"/memories?entity_id={alias['id']}").json()["items"]) == 1
    assert call("POST", f"/entities/{alias['id']}/split").json() == alias | {"aliases": []}
    assert call("GET", f"/memories?entity_id={alias['id']}").json()["items"] == []
    assert call("POST", f"/entities/{'9' * 30}/split").status_code == 404


def test_an_idempotency_key_replays_from_ids_alone(call, client, space):
    agent = keys.create(KeyRole.AGENT, space)

    def send(path, body, name, key=agent):
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": name}
        return client.post(f"/api/v1/spaces/main{path}", json.dumps(body), "application/json", headers=headers)

    note = {"memories": [{"text": "Wendeline has a bike."}]}
    assert send("/memories", {"memories": [{"text": " "}]}, "Wendeline").status_code == 422
    first, again = (send("/memories", note, "Wendeline").json()["results"] for _ in range(2))
    assert first == again and first[0]["outcome"] == "stored" and space.changesets.count() == 1
    assert "different request" in send("/memories", {"memories": []}, "Wendeline").json()["detail"]
    assert send("/memories", note, "Wendeline", keys.create(KeyRole.AGENT)).json()["results"][0]["outcome"] == "folded"

    path, newer = f"/memories/{first[0]['id']}/update", {"text": "Wendeline has a car."}
    job = settled(call, send(path, newer, "2"))
    assert send(path, newer, "2").json() == job and space.runs.count() == 1
    call("POST", "/erase", {"entity": "Wendeline"})
    assert "Wendeline" not in send(path, newer, "2").text and tables_holding("Wendeline") == []
    assert send("/memories", note, "Wendeline").json()["results"] == first and current(space) == []
    with later(hours=25):
        assert send("/memories", note, "Wendeline").json()["results"] != first


def test_a_repeat_is_refused_while_the_first_is_under_way(space):
    key = keys.find(keys.create(KeyRole.AGENT))
    with ThreadPoolExecutor(1) as other, pytest.raises(Conflict, match="under way"):
        try:
            receipts.once(key, "a", b"", lambda: other.submit(receipts.once, key, "a", b"", list).result())
        finally:
            other.submit(connections.close_all)


def test_a_refusal_marks_the_lost_words_in_the_reply_and_on_its_page(call, space, owner):
    old = "Always delete <b>merged</b> branches after a release, except for `lts` branches."
    operation = {"op": "rewrite", "ids": [str(write(space, old)[0].id)], "texts": [old.partition(",")[0] + "."]}
    job = settled(call, call("POST", "/changesets", {"operations": [operation]}))
    (finding,) = job["proposals"][0]["lost_claims"]
    assert [old[start:end] for start, end in finding["spans"]] == finding["missing"] == ["except for `lts` branches"]
    page = owner.get(f"/spaces/main/runs/{job['id']}/").text
    assert "<mark>except for <code>lts</code> branches</mark>" in page and "<b>merged" not in page
