"""What an import does with rows that are no longer current, and how it names what it read."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from memconsole.store import spaces
from tests.helpers import as_shown, current, day, recalled, tables_holding

ROWS = [
    {"id": 1, "text": "The van is green.", "date": "2026-03-01", "superseded_by": 2},
    {"id": 2, "text": "The van is blue.", "date": "2026-03-09"},
    {"id": 3, "text": "The van was clamped in Lyon.", "deleted": True},
    {"id": 4, "text": "The van failed its test in Lyon.", "deleted": True},
]
EXPORT = "".join(f"{json.dumps(row)}\n" for row in ROWS)


def test_a_deleted_row_is_counted_and_its_text_is_stored_nowhere(run, write):
    done = run("import", write("van.jsonl", EXPORT), "--space", "main", "--no-report")
    assert done.status == 0 and "Left out van.jsonl:3-4: Marked as deleted by its field deleted." in done.err
    assert done.out.startswith("4 notes") and done.out.endswith("0 refused, 2 left out as deleted or replaced.\n")
    assert not tables_holding("Lyon")


def test_a_replaced_row_is_recalled_only_as_of_its_time(run, write, space):
    done = run("import", write("van.jsonl", EXPORT), "--space", "main", "--no-report")
    assert "only as history: 1 note" in done.err
    assert current(space) == recalled(space, "the van's colour") == ["The van is blue."]
    assert recalled(space, "the van's colour", as_of=day(5)) == ["The van is green."]
    assert "0 stored, 2 folded" in run("import", "van.jsonl", "--space", "main", "--no-report").out


def test_the_title_can_be_named(run, write, space):
    table = write("a.csv", "job,text\nLift inspection,Every spring.\n")
    run("import", table, "--space", "main", "--no-report", "--title-field", "job")
    assert current(space) == ["# Lift inspection\nEvery spring."]


def test_a_sync_names_the_title_as_an_import_does(run, write):
    run("sync", write("a.csv", "job,text\nLift inspection,Every spring.\n"), "--space", "jobs", "--title-field", "job")
    assert current(spaces.find("jobs")) == ["# Lift inspection\nEvery spring."]


def test_an_imports_pages_name_its_files(owner, space):
    def post(**fields):
        contents = {"<b>c#.jsonl": EXPORT, "time.mdc": "- Name dates in UTC.\n- Never guess a zone.\n"}
        files = [SimpleUploadedFile(name, content.encode()) for name, content in contents.items()]
        return owner.post("/spaces/main/import/", {"files": files, **fields}).text

    preview, result = post(preview=""), post()
    report = owner.get(f"/spaces/main/import/{space.imports.get().id}/").text
    for page in (preview, result, report):
        listed = page.partition('id="imported-files"')[2]
        assert "<code>&lt;b&gt;c#.jsonl</code>" in listed and "<code>time.mdc</code>" in listed
    assert "Marked as deleted" in preview and "Marked as deleted" in result
    assert "from &lt;b&gt;c#.jsonl and 1 more" in as_shown(owner.get("/spaces/main/import/"))
