from prometheus_client.parser import text_string_to_metric_families

from consolidation import runs
from memconsole.access import keys
from memconsole.access.models import KeyRole
from tests.helpers import current, forget, propose, write


def test_snapshots_raise_alerts_that_only_an_admin_acknowledges(call, mirror):
    for texts, taken_at in ((["The van is blue."], "2026-03-01T10:00:00+02:00"), ([], "2026-03-02T10:00:00Z")):
        body = {"memories": [{"text": text} for text in texts], "taken_at": taken_at}
        assert call("PUT", "/snapshot", body, space="mirror").json()["status"] == "queued"
    runs.work_through(mirror.pk)
    raised = {alert["kind"]: alert for alert in call("GET", "/alerts", space="mirror").json()["items"]}
    assert raised.keys() == {"shrink", "failing"} and raised["shrink"]["at"] == "2026-03-02T10:00:00Z"
    path = f"/alerts/{raised['shrink']['id']}/acknowledge"
    assert call("POST", path, key=keys.create(KeyRole.AGENT), space="mirror").status_code == 403
    assert call("POST", path, space="mirror").json()["acknowledged_at"]


def test_deletions_restore_and_erase(call, space):
    van, _ = write(space, "The van is blue.", "Wendeline has a bike.")
    propose(space, forget(van))
    (gone,) = call("GET", "/deletions").json()["items"]
    assert (gone["text"], gone["reason"], gone["actor"]) == (van.text, "forget", "key:mc_agent")
    call("POST", f"/memories/{van.id}/restore")
    runs.work_through(space.pk)
    assert call("POST", f"/memories/{van.id}/erase", {}, key=keys.create(KeyRole.AGENT)).status_code == 403
    assert call("POST", "/erase", {}).status_code == call("POST", "/erase", {"entity": " "}).status_code == 422
    assert call("POST", "/erase", {"everything": True, "dry_run": True}).json()["erased"]["memories"] == 2
    job = call("POST", f"/memories/{van.id}/erase", {}).json()
    assert call("GET", f"/runs/{job['id']}").json()["status"] == "done" and current(space) == ["Wendeline has a bike."]
    shown = call("GET", f"/memories/{van.id}").json()
    assert (shown["state"], shown["text"], shown["tier"]) == ("erased", "", "tombstone")


def test_metrics_need_a_key_and_show_only_its_space(client, space, mirror):
    write(space, "The van is blue.")
    assert client.get("/metrics").status_code == 401
    text = client.get("/metrics", headers={"Authorization": f"Bearer {keys.create(KeyRole.READ, space)}"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    assert {sample.labels["space"] for sample in samples} == {"main"}
    assert {s.name: s.value for s in samples}["memconsole_memories_entered_total"] == 1


def test_an_erasure_can_be_previewed_and_a_near_match_added(call, space):
    write(space, "Wendeline Voss has a bike.", "Dr Voss is away.")
    rows = call("POST", "/erase/preview", {"entity": "Wendeline Voss"}).json()["rows"]
    (near,) = [row for row in rows if row["part"] == "near-match"]
    assert call("POST", "/erase", {"entity": "Wendeline Voss", "also": [near["id"]]}).json()["erased"]["memories"] == 2
