"""In Settings, by command and by REST."""

import io
import json
import sys
import threading
from pathlib import Path

import pytest
from django.db import DatabaseError, connection, transaction

from consolidation import leases, runs, submit
from memconsole.access import keys
from memconsole.access.models import Key, KeyRole
from memconsole.cli import common
from memconsole.core.notes import Note
from memconsole.erasure.deleting import delete_space
from memconsole.guard.journal import Journal
from memconsole.health import alerts
from memconsole.health.models import Watched
from memconsole.launcher.home import Home
from memconsole.loading import guarding, sync
from memconsole.store import spaces
from memconsole.store.models import Space
from tests.api.conftest import call  # noqa: F401
from tests.helpers import AGENT, current, forget, propose, recalled, snapshot, write
from tests.stack.harness import eventually
from tests.transfer.test_export import lived_in  # noqa: F401
from tests.web.test_access import member

VAN, LIFT = "The van is blue.", "The lift is slow."


def names():
    return sorted(Space.objects.values_list("name", flat=True))


def row_counts():
    with connection.cursor() as cursor:
        tables = connection.introspection.django_table_names()
        return {table: cursor.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0] for table in tables}


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def counts_beside(transactional_db):
    """The tables with another space in them, before the one under test exists."""
    snapshot(spaces.find_or_create("beside", "mirror"), VAN)
    return row_counts()


def test_deleting_leaves_every_table_as_it_was_before_the_space(counts_beside, lived_in):  # noqa: F811
    keys.create(KeyRole.AGENT, lived_in, name="kiln bot")
    lived_in.channels.create(url="json://127.0.0.1/hook", created_by=str(AGENT))
    propose(lived_in, forget(*lived_in.memories.filter(state="current")))
    alerts.catch_up(lived_in)
    assert sum(count > counts_beside[table] for table, count in row_counts().items()) > 30
    delete_space(lived_in, "main")
    assert row_counts() == counts_beside
    assert recalled(spaces.find("beside"), "van") == [VAN]


def test_the_ledger_is_protected_again_after_a_deletion(space, mirror):
    write(space, VAN)
    snapshot(mirror, VAN)
    delete_space(space, "main")
    with pytest.raises(DatabaseError, match="Cannot"), connection.cursor() as cursor:
        cursor.execute("DELETE FROM store_entry")


def test_a_key_for_other_spaces_too_is_kept(space, mirror):
    shared, every = keys.create(KeyRole.AGENT, space, mirror), keys.create(KeyRole.READ)
    keys.create(KeyRole.AGENT, space)
    delete_space(space, "main")
    assert set(Key.objects.all()) == {keys.find(shared), keys.find(every)}


def test_a_worker_at_a_run_of_the_deleted_space_ends_quietly(mirror, caplog):
    submit.snapshot(mirror, [Note(VAN)], AGENT)
    run = leases.claim(mirror.pk)
    delete_space(mirror, "mirror")
    assert runs.carry_out(run) is False and not caplog.records and names() == ["main"]


def test_a_worker_that_holds_a_row_and_waits_for_the_space_does_not_stop_the_deletion(space):
    alerts.catch_up(space)
    holding = threading.Event()

    def deletion_waits():
        with connection.cursor() as cursor:
            return cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0]

    def work():
        with transaction.atomic():
            connection.cursor().execute("SET LOCAL deadlock_timeout = '1min'")  # so that the deletion is the one undone
            Watched.objects.select_for_update().get()
            holding.set()
            eventually(deletion_waits)
            space.vetoes.create(memory_ids=[], actor=str(AGENT))
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    holding.wait()
    delete_space(space, "main")
    worker.join()
    assert names() == []


def test_what_the_guard_left_for_the_space_does_not_bring_it_back(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_HOME", str(tmp_path / "data"))
    journal = Journal(Home.find())
    for name in ("mirror", "other"):
        journal.spool(name, "claude-code", {"/notes/MEMORY.md": journal.versions.save(b"- Tea.")}, was_stopped=False)
    delete_space(mirror, "mirror")
    guarding.record()
    assert names() == ["main", "other"]


def test_rest_renames_and_the_space_s_key_follows(call, space):  # noqa: F811
    write(space, VAN)
    key = keys.create(KeyRole.ADMIN, space)
    assert call("PATCH", "", {"name": "fleet"}, key=key).json()["name"] == "fleet"
    assert call("GET", "", key=key).status_code == 404
    assert call("POST", "/recall", {"query": "van"}, key=key, space="fleet").json()["results"][0]["text"] == VAN


@pytest.mark.parametrize(
    ("method", "body", "role", "status"),
    [
        ("PATCH", {"name": "mirror"}, KeyRole.ADMIN, 409),
        ("PATCH", {"name": "a/b"}, KeyRole.ADMIN, 422),
        ("PATCH", {"name": "fleet"}, KeyRole.AGENT, 403),
        ("DELETE", {"confirm": "Main"}, KeyRole.ADMIN, 422),
        ("DELETE", None, KeyRole.ADMIN, 422),
        ("DELETE", {"confirm": "main"}, KeyRole.AGENT, 403),
    ],
)
def test_rest_refuses(call, mirror, method, body, role, status):  # noqa: F811
    assert call(method, "", body, key=keys.create(role)).status_code == status
    assert names() == ["main", "mirror"]


def test_a_write_sent_again_to_a_new_space_of_the_name_is_stored(call, client):  # noqa: F811
    headers = {"Authorization": f"Bearer {keys.create(KeyRole.AGENT)}", "Idempotency-Key": "once"}
    body = json.dumps({"memories": [{"text": VAN}]})
    client.post("/api/v1/spaces/main/memories", body, "application/json", headers=headers)
    assert call("DELETE", "", {"confirm": "main"}).json()["size"] == 1
    assert call("PUT", "", {}).json()["size"] == 0
    client.post("/api/v1/spaces/main/memories", body, "application/json", headers=headers)
    assert current(spaces.find("main")) == [VAN]


def test_settings_renames_and_says_why_not(owner, mirror):
    assert "a space named mirror already" in owner.post("/spaces/main/settings/space/", {"name": "mirror"}).text
    assert owner.post("/spaces/main/settings/space/", {"name": "fleet"}).url == "/spaces/fleet/settings/space/"


def test_settings_offers_an_export_and_deletes_only_on_the_name(owner):
    page = owner.post("/spaces/main/settings/delete/", {"confirm": "yes"}).text
    assert "/spaces/main/export/space/" in page and "Nothing was deleted" in page and names() == ["main"]
    assert "has been deleted" in owner.post("/spaces/main/settings/delete/", {"confirm": "main"}, follow=True).text
    assert names() == []


def test_the_page_counts_earlier_versions_apart_from_current_memories(owner, space):
    lift, *_ = write(space, "The lift is broken.", "Parking is free.", "The office opens at 9.")
    propose(space, forget(lift))

    page = owner.get("/spaces/main/settings/delete/").text

    assert "its 2 memories?" in page and "1 earlier version," in page


def test_a_reviewer_can_do_neither(client, space):
    member(client, space, "reviewer")
    for page in ("space", "delete"):
        assert client.post(f"/spaces/main/settings/{page}/", {"name": "x", "confirm": "main"}).status_code == 403


def test_the_command_renames(space, memconsole):
    assert memconsole("space", "rename", "main", "fleet").status == 0 and names() == ["fleet"]


def test_the_command_offers_an_export_that_imports_back(space, memconsole, monkeypatch):
    write(space, VAN)
    monkeypatch.setattr(sys, "stdin", Terminal("\n\nmain\n"))
    assert memconsole("space", "delete", "main").status == 0 and names() == []
    memconsole("import", "main.jsonl", "--space", "again")
    assert current(spaces.find("again")) == [VAN]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Add --confirm main"),
        (["--confirm", "other"], "confirm with its name"),
        (["--confirm", "main", "--export", "missing/copy.jsonl"], "Cannot write"),
        (["--confirm", "main", "--export", "."], "exists already"),
    ],
)
def test_the_command_deletes_nothing(space, memconsole, options, cause):
    done = memconsole("space", "delete", "main", *options)
    assert (done.status, cause in done.err, names()) == (2, True, ["main"])


def test_a_watch_follows_a_renaming_and_ends_with_the_space(space, memconsole, monkeypatch):
    def changes(*_):
        yield [Note(VAN)]
        renamed = spaces.rename(spaces.find("files"), "fleet")
        yield [Note(VAN), Note(LIFT)]
        assert current(renamed) == [LIFT, VAN]
        delete_space(renamed, "fleet")
        yield [Note(LIFT)]

    monkeypatch.setattr(sync, "changes", changes)
    monkeypatch.setattr(common, "WORKER_SECONDS", 0)
    done = memconsole("sync", Path(), "--space", "files", "--watch")
    assert (done.status, "has been deleted" in done.err, names()) == (2, True, ["main"])
