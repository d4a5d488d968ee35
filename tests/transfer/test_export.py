import csv
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from consolidation import submit
from consolidation.models import Veto
from memconsole.access.models import Membership
from memconsole.core.notes import Citation, ScopeKey
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.files.formats import archive
from memconsole.health import alerts
from memconsole.launcher import binaries
from memconsole.launcher.home import Home
from memconsole.probes import suite
from memconsole.store import entities, spaces
from memconsole.store.models import IndexEntry, Space
from memconsole.transfer import tables
from tests import helpers
from tests.helpers import AGENT, configure, current, decide, items_in, recalled, write

RELEASED = Path(__file__).parents[1] / "data" / "space-1.jsonl"
SECRET = "The database is at postgresql://app:h7Kq2zzPw9@db.internal/shop"


@pytest.fixture
def lived_in(space):
    configure(space, probe_k=3, decay={"fact": {"curve": "exponential", "days": 400}})
    cited = {"sources": [Citation("chat 4", "Odile signs.")], "scope": ScopeKey(user="ana")}
    first, _ = write(space, "Odile signs the leases.", "The leases are signed by Odile.", **cited)
    kiln, gone = write(
        space, "The kiln is fired at 1240 degrees.", "Quillhaven owes rent.", metadata={"of": str(first.id)}
    )
    write(space, SECRET)
    helpers.consolidate(space)
    helpers.propose(space, helpers.update(kiln, "The kiln is fired at 1260 degrees."))
    erase(space, Target(gone.id), helpers.PERSON)
    older, newer = write(space, "The van is green.", "The van is blue.")
    space.disputes.create(older=older, newer=newer, how="colour")
    decide(space, items_in(space, "conflict")[0], "keep both")
    entities.join(space.entities.get(name="Odile"), "Ms Marsh")
    recalled(space, "Who signs the leases?")
    space.labels.create(memory=older, reviewer=str(helpers.PERSON), shape="semantic")
    space.trials.create(memory=newer, model="any", verdict="admitted", run=space.runs.earliest("id"))
    suite.run_all(space)
    alerts.catch_up(space)
    return space


def rows_in(text):
    return [
        (table, row) for _, table, row in archive.read("", io.BytesIO(text.encode())) if table not in tables.RETIRED
    ]


def content(text):
    """Its rows, with each id replaced by its rank, and without the space's name."""
    rows, ranks = rows_in(text), {}
    for table, row in rows:
        if isinstance(row.get("id"), int):
            ranks.setdefault(table, {})[row["id"]] = len(ranks.get(table, ()))
    for table, row in rows:
        for name, field in tables.fields_of(table).items():
            target = tables.name_of(field.related_model) if field.is_relation else table
            if field.is_relation or field.primary_key:
                row[name] = ranks.get(target, {}).get(row[name], row[name])
        if table == "store.space":
            del row["name"]
        if table == "reviews.decision":
            row["undo"]["vetoes"] = [ranks["consolidation.veto"][veto] for veto in row["undo"]["vetoes"]]
    return rows


def by_rank(rows):
    ids = {}
    return re.sub(
        r'(?<!"of": ")\w{8}(-\w{4}){3}-\w{12}', lambda m: str(ids.setdefault(m[0], len(ids))), json.dumps(rows)
    )


def index_of(name):
    entries = list(IndexEntry.objects.filter(space__name=name).order_by("pk").values())
    vectors = [value for entry in entries for value in entry["vector"]]
    return [entry | dict.fromkeys(("memory_id", "space_id", "vector")) for entry in entries], vectors


def test_every_table_of_a_space_is_exported_or_left_out_on_purpose():
    def holds_a_space(model, seen=()):
        links = [f.related_model for f in model._meta.concrete_fields if f.is_relation and f.related_model not in seen]
        return model is Space or any(holds_a_space(link, (*seen, model)) for link in links)

    found = [tables.name_of(model) for model in apps.get_models(include_auto_created=True) if holds_a_space(model)]
    assert sorted(found) == sorted([*tables.EXPORTED, *tables.LEFT_OUT])


def test_a_space_reads_back_equal_beside_itself_and_on_another_installation(run, lived_in):
    assert run("export", "--space", "main", "--with-secrets", "-o", "main.jsonl").status == 0
    original, (index, vectors) = Path("main.jsonl").read_text(), index_of("main")
    assert "h7Kq2zzPw9" in original and "quillhaven" not in original.lower()
    assert Path("main.jsonl").stat().st_mode & 0o077 == 0

    assert "Restored 8 memories (4 current)" in run("import", "main.jsonl", "--space", "copy").out
    copy, beside = spaces.find("copy"), run("export", "--space", "copy", "--with-secrets").out
    assert by_rank(content(beside)) == by_rank(content(original))
    assert index_of("copy") == (index, pytest.approx(vectors, abs=1e-4))
    assert not [m.id for m in lived_in.memories.all() if str(m.id) in re.sub(r'"of": "[^"]*"', "", beside)]
    helpers.undo(copy, copy.decisions.get())
    assert Veto.objects.get().space == lived_in
    assert helpers.finish(submit.revert(copy.changesets.get(reason="changeset"), helpers.PERSON)).changeset
    assert "The kiln is fired at 1240 degrees." in recalled(copy, "How hot is the kiln?")
    assert rows_in(run("export", "--space", "main", "--with-secrets").out) == rows_in(original)
    assert "not empty" in run("import", "main.jsonl", "--space", "copy").err

    call_command("flush", interactive=False)
    alerts.catch_up(spaces.find_or_create("elsewhere"))
    assert run("import", "main.jsonl", "--space", "elsewhere").status == 0
    assert content(run("export", "--space", "elsewhere", "--with-secrets").out) == content(original)
    assert run("test", "--space", "elsewhere").status == 0


def test_an_export_holds_no_secret_and_its_import_starts_no_run(run, space):
    write(space, SECRET, sources=[Citation("chat", SECRET)], metadata={"password": "h7Kq2zzPw9"})
    space.channels.create(url="json://user:h7Kq2zzPw9@example.org", created_by="person:a")
    submit.consolidation(space, AGENT)
    for kind in ("markdown", "csv", "probes", "space"):
        exported = run("export", "--space", "main", "--format", kind).out
        assert "h7Kq2zzPw9" not in exported
    Path("saved").write_text(exported)
    run("import", "saved", "--space", "copy")
    copy = spaces.find("copy")
    assert copy.runs.get().status == "failed"
    decide(copy, items_in(copy, "quarantine")[0], "release")
    assert current(copy) == [SECRET.replace("h7Kq2zzPw9", "[secret]")]


def forged(change):
    """The released file with its rows changed, under a checksum that matches."""
    rows = rows_in(RELEASED.read_text())
    change(dict(reversed(rows)), rows)
    return "".join(archive.write({}, rows))


def test_a_file_of_the_first_release_is_read_however_it_was_copied(run):
    Path("windows.json").write_bytes(b"\xef\xbb\xbf" + RELEASED.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert "would restore 8 memories" in run("import", "windows.json", "--space", "old", "--dry-run").out
    assert run("import", "windows.json", "--space", "old").status == 0
    assert "The kiln is fired at 1260 degrees." in recalled(spaces.find("old"), "How hot is the kiln?")

    assert (spaces.find("old").probe_k, spaces.find("old").hop) == (3, True)  # the file has no `hop`

    Path("foreign").write_text(forged(lambda first, _: first["store.space"].update(embedder="another/model")))
    run("import", "foreign", "--space", "foreign")
    assert recalled(spaces.find("foreign"), "How hot is the kiln?")


def test_a_damaged_file_is_refused_whole_and_none_links_to_another_space(run, space):
    (other,) = write(space, "The safe is behind the clock.")
    whole = RELEASED.read_text()
    lines = whole.splitlines(keepends=True)
    cases = {
        "cut short": whole[: len(whole) // 2],
        "the checksum, is missing": "".join(lines[:-1]),
        "checksum does not match": whole.replace("1260", "1270"),
        "more after": whole + whole,
        "version 2": whole.replace('"version": 1', '"version": 2'),
        "no field 'mood'": forged(lambda first, _: first["store.memory"].update(mood=1)),
        "no table 'access.key'": forged(lambda _, rows: rows.append(("access.key", {}))),
        "text of store.memory": forged(lambda first, _: first["store.memory"].update(text=[1])),
        "twice": forged(lambda _, rows: rows.append(rows[1])),
        "cannot be stored": forged(lambda first, _: first["store.memory"].update(state="retired")),
        "memory names a row": forged(lambda first, _: first["probes.probe"].update(memory=str(other.id))),
        "space names a row": forged(lambda first, _: first["store.scope"].update(space=10**6)),
    }
    for cause, text in cases.items():
        Path("bad.jsonl").write_text(text)
        done = run("import", "bad.jsonl", "--space", "new")
        assert done.status == 2 and cause in done.err
    assert Space.objects.get() == space and not helpers.tables_holding("Odile")

    Path("sly").write_text(forged(lambda first, _: first["store.entry"].update(successors=[other.id.hex])))
    assert run("import", "sly", "--space", "new").status == 0
    assert str(other.id) not in run("export", "--space", "new").out


def test_markdown_and_csv_read_back_and_no_cell_is_a_formula(run, space):
    texts = [
        "# Shop › Kiln\nFire it slowly:\n\n```\nramp 60\n```",
        '=HYPERLINK("x"), a "sum"',
        "# Shop\n-5 °C cracks clay.",
    ]
    write(space, *texts, tags=["a,b"])
    for name in ("memory.md", "memory.csv"):
        run("export", "--space", "main", "--output", name)
        run("import", name, "--space", name, "--no-report")
        assert current(spaces.find(name)) == sorted(texts)
    assert spaces.find("memory.csv").memories.first().tags == ["a,b"]
    rows = list(csv.DictReader(io.StringIO(Path("memory.csv").read_text("utf-8-sig"))))
    assert rows[1]["text"] == f"'{texts[1]}"


def test_probes_go_out_and_come_in_once(run, space, owner):
    write(space, "Odile Marsh signs the leases.", scope=ScopeKey(user="ana"))
    run("export", "--space", "main", "-o", "probes.yaml")
    assert ": 0 new" in run("import", "probes.yaml", "--space", "main").out
    upload = SimpleUploadedFile("probes.yaml", Path("probes.yaml").read_bytes())
    assert "0 already there" in owner.post("/new/", {"name": "copy", "files": upload}, follow=True).text
    assert run("export", "--space", "copy", "--format", "probes").out == Path("probes.yaml").read_text() != ""
    assert run("test", "--space", "copy").status == 1

    Path("bad.yml").write_text(
        "- {question: 'Who?', claim: Ana.}\n- {question: 'Is it Ana?', claim: Ana., answer: Ana}"
    )
    assert "bad.yml:2" in run("import", "bad.yml", "--space", "new").err
    assert not Space.objects.filter(name="new").exists()


def test_only_an_admin_downloads_or_uploads_a_whole_space(owner, space):
    def upload(**fields):
        return owner.post(
            "/spaces/main/import/", {"files": SimpleUploadedFile("a.jsonl", RELEASED.read_bytes()), **fields}
        )

    async def streamed(response):
        return b"".join([chunk async for chunk in response]).decode()

    assert "A whole space" in upload(preview="").text and not space.memories.exists()
    assert upload().status_code == 302
    download = owner.get("/spaces/main/export/space/")
    assert "attachment" in download["Content-Disposition"]
    assert len(rows_in(async_to_sync(streamed)(download))) == len(rows_in(RELEASED.read_text()))

    owner.force_login(reviewer := User.objects.create_user("reviewer"))
    Membership.objects.create(user=reviewer, space=space, role="reviewer")
    assert owner.get("/spaces/main/export/space/").status_code == upload().status_code == 403
    assert "export/space/" not in owner.get("/spaces/main/export/").text
    assert b"# For user ana <!-- scope: user=ana -->\n\n- Odile signs" in b"".join(
        owner.get("/spaces/main/export/markdown/")
    )


def test_pg_dump_restores_as_the_manual_says(run, tmp_path):
    run("import", RELEASED, "--space", "main")
    before = run("export", "--space", "main").out
    programs, database = str(binaries.ensure(Home.find())), connection.settings_dict
    target = ["-h", database["HOST"], "-U", database["USER"], "-d", database["NAME"]]
    subprocess.run([shutil.which("pg_dump", path=programs), *target, "-Fc", "-f", "all.dump"], check=True)
    call_command("flush", interactive=False)
    restore = [shutil.which("pg_restore", path=programs), *target, "--clean", "--if-exists", "--single-transaction"]
    subprocess.run([*restore, "all.dump"], check=True)
    connection.close()
    assert rows_in(run("export", "--space", "main").out) == rows_in(before)


def test_an_import_indexes_single_chinese_characters_as_a_write_does(run, space):
    write(space, "我的猫很胖。")
    run("export", "--space", "main", "-o", "main.jsonl")
    run("import", "main.jsonl", "--space", "copy")
    written, imported = IndexEntry.objects.order_by("space").values_list("terms", flat=True)
    assert "猫" in imported and imported == written


@pytest.mark.parametrize("kind", ["markdown", "csv", "probes", "space"])
def test_an_export_to_a_terminal_has_no_escape_codes(run, space, monkeypatch, kind):
    write(space, "The van is \x1b[31mred\x1b[0m and \x9b2J old.")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: True)
    shown = run("export", "--space", "main", "--format", kind).out
    assert "red" in shown and not {"\x1b", "\x9b"} & set(shown)


def test_reembed_says_when_the_console_uses_another_embedder(run, monkeypatch, tmp_path):
    monkeypatch.setattr(Home, "embedder_record", tmp_path / "embedder")
    (tmp_path / "embedder").write_text("another/embedder")
    done = run("reembed")
    assert done.status == 2 and "The console was started with another/embedder" in done.err
