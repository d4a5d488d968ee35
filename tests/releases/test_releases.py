"""What was written against a release, or stored with it, still works. 1 is commit cac6963, and 2 is eb7c74a."""

import gzip
import io
import re
import shutil
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from memconsole.core.text import digest
from memconsole.engine.follow.placed import spelling
from memconsole.files.formats import archive
from memconsole.probes import suite
from memconsole.store import spaces
from memconsole.transfer import tables
from tests.helpers import current, items_in, recalled
from tests.releases.interface import describe

FIRST, SECOND = (Path(__file__).parent / number for number in "12")
KEY = "mc_of_the_first_release"  # both databases have it


@pytest.fixture(scope="module", params=[FIRST, SECOND], ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def interfaces(release):
    return set((release / "interface.txt").read_text().splitlines()), set(describe())


def test_every_url_route_field_flag_and_tool_is_still_there(interfaces):
    then, now = interfaces
    assert sorted(line for line in then - now if " | needs " not in line) == []


def test_no_call_needs_more_than_it_did(interfaces):
    then, now = interfaces
    newly_needed = [line.split(" | needs ") for line in now - then if " | needs " in line]
    # A field that is required within a new, optional one concerns no earlier caller.
    of_old_inputs = [
        (call, field)
        for call, field in newly_needed
        if call in then and ("." not in field or f"{call} | takes {field.rpartition('.')[0]}" in then)
    ]
    assert of_old_inputs == []


def export_of(release):
    return gzip.decompress((release / "main.jsonl.gz").read_bytes())


def rows_of(export):
    found = {}
    for _, table, row in archive.read("", io.BytesIO(export)):
        found.setdefault(table, []).append(row)
    return found


def assert_holds_all_of_the_export(release, memconsole, *, numbers_change):
    """Every row is there with every value. An import gives new numbers to the rows whose ids are numbers."""
    then, now = (
        rows_of(export_of(release)),
        rows_of(memconsole("export", "--space", "main", "--with-secrets").out.encode()),
    )
    for table in then.keys() - tables.RETIRED:
        fields = tables.fields_of(table)
        names = [name for name in then[table][0] if name in fields and name not in ("tested_revision", "epoch")]
        if numbers_change:
            is_a_link = {name for name in names if fields[name].is_relation or fields[name].primary_key}
            numbered = {name for name in is_a_link if any(isinstance(row[name], int) for row in then[table])}
            names = [name for name in names if name not in {*numbered, "undo", "status_change"}]
        values = [[[row[name] for name in names] for row in side[table]] for side in (then, now)]
        assert values[0] == values[1], table


def assert_it_works(release, space):
    assert recalled(space, "How hot is the kiln fired?")[0] == "The kiln is fired at 1260 degrees."
    assert len(current(space)) == 6 and len(items_in(space, "quarantine")) == 1
    if release == SECOND:
        assert len(items_in(space, "conflict")) == len(items_in(space, "held")) == 1
    assert {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_its_export_imports_whole(release, space, memconsole, write):
    assert memconsole("import", write("main.jsonl", export_of(release)), "--space", "main").status == 0
    assert_holds_all_of_the_export(release, memconsole, numbers_change=True)
    assert_it_works(release, spaces.find("main"))


def test_its_database_migrates_whole(release, space, client, memconsole):
    dump = gzip.decompress((release / "database.sql.gz").read_bytes()).decode()
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        cursor.execute(dump)
    connection.close()
    call_command("migrate", verbosity=0)

    assert_holds_all_of_the_export(release, memconsole, numbers_change=False)
    assert_it_works(release, spaces.find("main"))
    assert current(spaces.find("files")) == ["# Depot\nThe depot opens at 7."]
    assert client.get("/api/v1/spaces/main/memories", headers={"Authorization": f"Bearer {KEY}"}).status_code == 200
    client.force_login(User.objects.get(username="rita" if release == FIRST else "owner"))
    overview = client.get("/spaces/main/").text
    for link in set(re.findall(r'href="(/spaces/main/[^"#]*)"', overview)):
        assert client.get(link).status_code == 200, link
    assert memconsole("undo-import", "--space", "main").status == 0


def test_the_guard_puts_back_a_loss_that_the_second_release_recorded(memconsole, write, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_HOME", str(tmp_path / "home"))
    (record,) = (shutil.copytree(SECOND / "guard", tmp_path / "home" / "guard") / "records").iterdir()
    rule = spelling("Never fire the kiln unattended.")
    then, now = (digest(f"{top}/CLAUDE.md", rule) for top in ("/tmp/depot", tmp_path))
    record.write_text(record.read_text().replace("/tmp/depot", str(tmp_path)).replace(then, now))
    memory = write("CLAUDE.md", "- The van is insured with Ardent.\n")
    assert "1 rule gone" in memconsole("hook", "log").out
    assert memconsole("hook", "restore", record.name).status == 0
    assert memory.read_text() == "- Never fire the kiln unattended.\n- The van is insured with Ardent.\n"
