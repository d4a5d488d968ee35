import json
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from memconsole.core import limits
from memconsole.probes import editing
from memconsole.probes.models import Probe
from memconsole.store.models import Space
from memconsole.text.split import Claim
from tests.helpers import PERSON, as_shown, consolidate, current, day, finish, fresh, recalled, tables_holding, write

SECRET = "The database is at postgresql://app:h7Kq2zzPw9@db.internal/shop"
ROWS = [
    {"text": "Odile signs the leases."},
    {"text": "The leases are signed by Odile."},
    {"text": "Odile signs the leases."},
    {"text": "Billing runs on Postgres.", "key": "db", "date": "2026-03-01"},
    {"text": "Billing runs on MySQL.", "key": "db", "date": "2026-03-09"},
    {"text": "Thanks, got it!"},
    {"text": SECRET},
]


def saved(*rows):
    Path("notes.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return "notes.jsonl"


def test_the_preview_stores_nothing_and_the_report_changes_nothing(run):
    preview = run("import", saved(*ROWS, {"title": "No text"}), "--space", "new", "--dry-run")
    assert (
        "quarantined notes.jsonl:7" in preview.out and "text from text; title from title; time from date" in preview.out
    )
    assert "Refused notes.jsonl:8" in preview.err and "h7Kq2zzPw9" not in preview.out
    assert not tables_holding("Odile") and not Space.objects.filter(name="new").exists()

    done = run("import", "notes.jsonl", "--space", "new", "--report")
    assert done.out.endswith("5 stored, 1 folded into a memory already there, 1 quarantined, 1 refused.\n")
    assert preview.out.endswith(f"Dry run. {done.out}") and preview.status == done.status == 2
    assert "1 duplicate, 1 conflict, 1 note in quarantine and 1 of mere chatter" in done.err
    assert Space.objects.get(name="new").revision == 1


def test_an_import_of_many_changesets_is_undone_as_one_even_after_a_run(run, space, monkeypatch):
    monkeypatch.setattr(limits, "MEMORIES_PER_WRITE", 2)
    (displaced,) = write(space, "The shop opens at nine.", key="hours", observed_at=day(1))
    (repeated,) = write(space, "The kiln is electric.")
    older = [{"text": "The shop opens at ten.", "key": "hours"}, {"text": repeated.text, "priority": "high"}]
    ended = {"text": "The van is green.", "date": "2026-01-01", "valid_until": "2026-02-01"}
    notes = saved(*ROWS, *older, ended, {"text": "Glaze comes from Delft."})
    run("import", notes, "--space", "main", "--no-report")
    consolidate(space)
    write(space, "Clay comes from Stoke.", "Glaze comes from Delft.")
    before, imported = fresh(space).revision, current(space)
    assert fresh(displaced).state == "superseded" and recalled(space, "the van's colour", as_of=day(9, month=1))

    assert run("undo-import", "--space", "main").status == 0
    assert current(space) == ["Clay comes from Stoke.", "Glaze comes from Delft.", repeated.text, displaced.text]
    assert fresh(space).revision == before + 1 and (fresh(repeated).priority, repeated.sources.count()) == (20, 0)
    assert ended["text"] not in recalled(space, "the van's colour", as_of=day(9, month=1))
    assert not tables_holding("h7Kq2zzPw9") and run("test", "--space", "main").status == 0
    assert {probe.memory.text for probe in space.probes.filter(active=True, as_of=None)} == set(current(space))
    assert "already been undone" in run("undo-import", "--space", "main").err

    run("import", notes, "--space", "main", "--no-report")
    assert set(imported) <= set(current(space))


def test_an_undo_that_breaks_another_probe_needs_force(run, space):
    run("import", saved(ROWS[0]), "--space", "main", "--no-report")
    content = editing.Content(["Who signs the leases?"], [Claim(ROWS[0]["text"])])
    editing.create(Probe(space=space, scope=space.scopes.get()), content, PERSON)
    refused = run("undo-import", "--space", "main")
    assert refused.status == 2 and "Who signs the leases?" in refused.err and current(space)
    assert run("undo-import", space.imports.get().id, "--space", "main", "--force").status == 0
    assert current(space) == []


def test_the_browser_previews_maps_confirms_reports_and_undoes(owner, space):
    def post(**fields):
        table = SimpleUploadedFile("a.csv", b"<i>said</i>;who;when\nAna drinks tea.;ana;03/04/2026\n")
        return owner.post("/spaces/main/import/", {"files": table, **fields})

    unmapped = post(preview="").text
    assert "Name the text field" in unmapped and "Confirm" not in unmapped and "<i>" not in unmapped
    assert "with commas: &lt;i&gt;said&lt;/i&gt;, who, when" in unmapped
    mapping = {"text_field": "<i>said</i>", "user_field": "who", "time_field": "when", "date_order": "day-first"}
    assert "3 Apr 2026, 00:00 UTC · user ana" in as_shown(post(preview="", **mapping))
    assert not tables_holding("drinks tea") and not space.scopes.exists()

    assert "Stored 1 new memory." in as_shown(post(**mapping))
    assert space.memories.values_list("scope__user", "observed_at").get() == ("ana", day(3, month=4))
    record = space.imports.get()
    page = f"/spaces/main/import/{record.id}/"
    assert page in owner.get("/spaces/main/import/").text and "Waiting for a worker" in as_shown(owner.get(page))
    finish(record.run)
    assert owner.get(page).text.count("None found.") == 3
    assert "was undone: 1 removed" in as_shown(owner.post(page, follow=True)) and current(space) == []
