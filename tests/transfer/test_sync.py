import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from memconsole.files.formats.mapping import FieldMap
from memconsole.loading import sync
from memconsole.store import spaces
from memconsole.store.models import Space
from tests.helpers import current, day, fresh, write

RULE = "- Never ship on Fridays, except for security fixes.\n"
FACT = "- The kiln is fired at 1240 degrees.\n"
MORE = "- Odile signs the leases.\n"


def test_a_loss_exits_with_1_and_its_notes_can_be_put_back(run, owner):
    notes = Path("MEMORY.md")
    notes.write_text(f"# Studio\n## Rules\n{RULE}{FACT}{MORE}")
    assert run("sync", notes, "--space", "main").status == 0
    space = spaces.find("main")
    assert (space.mode, space.size) == ("mirror", 3)

    notes.write_text(shorter := f"# Studio\n## Rules\n- Never ship on Fridays.\n{MORE}")
    done = run("sync", notes, "--space", "main")
    assert done.status == 1 and "2 claims were lost or changed" in done.out and notes.read_text() == shorter
    for page in (f"runs/{space.runs.latest('id').id}/", "deletions/"):
        assert "ledger/2/lost/" in owner.get(f"/spaces/main/{page}").text
    lost = owner.get("/spaces/main/ledger/2/lost/?download").text
    assert lost == f"# Studio\n\n## Rules\n\n{RULE}{FACT}\n"

    notes.write_text(f"{shorter}\n{lost}")
    assert run("sync", notes, "--space", "main").status == 0
    assert space.memories.filter(revision=1, state="current").count() == 3
    assert "Nothing that this change lost is still missing" in owner.get("/spaces/main/ledger/2/lost/").text


def test_what_cannot_be_read_whole_is_no_snapshot(run, space):
    Path("empty").mkdir()
    files = {
        "broken.jsonl": '{"text": "Tea."}\n{"text": "Cof',
        "failed.json": "",
        "page.json": '{"results": [{"memory": "Tea."}], "next": "?page=2"}',
    }
    for name, content in files.items():
        Path(name).write_text(content)
    causes = ["broken.jsonl:2", "is empty", "one page", "No such file", "no Markdown"]
    for name, cause in zip([*files, "gone.md", "empty"], causes, strict=True):
        done = run("sync", name, "--space", "new")
        assert done.status == 2 and cause in done.err
    assert not Space.objects.filter(name="new").exists()

    write(space, "The kiln is electric.")
    Path("MEMORY.md").write_text(FACT)
    assert "managed here" in run("sync", "MEMORY.md", "--space", "main").err and fresh(space).mode == "managed"


def commit(when, content):
    Path("MEMORY.md").write_bytes(content.encode("latin-1")) if content else Path("MEMORY.md").unlink()
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Edit", "--date", when.isoformat()]):
        subprocess.run([*git, *step], check=True, env={"PATH": os.environ["PATH"]})


def test_history_is_replayed_with_its_dates_and_goes_on_where_it_stopped(run):
    commit(day(1), FACT)
    commit(day(9), FACT + MORE)
    commit(day(10), "- Caf\xe9, in another encoding.\n")
    commit(day(4), FACT + MORE + RULE)
    done = run("sync", "MEMORY.md", "--space", "past", "--history")
    assert done.status == 0 and "Skipped: MEMORY.md:1: The file is not UTF-8" in done.err
    assert "No commit is newer" in run("sync", "MEMORY.md", "--space", "past", "--history").out

    commit(day(2), "")
    commit(day(20), RULE)
    assert run("sync", "MEMORY.md", "--space", "past", "--history").status == 1
    ledger = spaces.find("past").changesets.order_by("revision").values_list("at", "size")
    assert list(ledger) == [(day(1), 1), (day(9), 2), (day(9), 3), (day(9), 0), (day(20), 1)]
    assert "has no typo.md" in run("sync", "typo.md", "--space", "past", "--history").err


@pytest.mark.parametrize(
    "names", [("NOTES.md", "kiln.md", "MEMORY.md"), ("old/a.md", "agent/notes/a.md", "memory/a.md")]
)
def test_history_follows_a_file_or_folder_through_its_renames(run, git, names):
    paths = [Path(name).parent if "/" in name else Path(name) for name in names]
    Path("agent").mkdir()
    Path(names[0]).parent.mkdir(exist_ok=True)
    for number, content in enumerate([FACT + RULE, FACT + RULE + MORE, FACT + MORE]):
        if number:
            git("mv", paths[number - 1], paths[number])
            git("commit", "-qm", "Rename", "--date", day(2 * number).isoformat())
        Path(names[number]).write_text(content)
        git("add", "-A")
        git("commit", "-qm", "Edit", "--date", day(2 * number + 1).isoformat())
    assert run("sync", paths[-1], "--space", "past", "--history").status == 1
    ledger = spaces.find("past").changesets.order_by("revision").values_list("at", "size")
    assert list(ledger) == [(day(1), 2), (day(3), 3), (day(5), 2)]


def test_history_is_never_replayed_over_a_newer_snapshot(run):
    commit(day(1), FACT)
    Path("MEMORY.md").write_text(MORE)
    run("sync", "MEMORY.md", "--space", "live")
    assert "No commit is newer" in run("sync", "MEMORY.md", "--space", "live", "--history").out
    assert current(spaces.find("live")) == ["Odile signs the leases."]


@pytest.fixture
def script(tmp_path, monkeypatch):
    """A clock on which each poll takes a second, and MEMORY.md is given this content at these seconds."""

    def play(steps, until):
        now = 0

        def sleep(seconds):
            nonlocal now
            now += seconds
            if now > until:
                raise KeyboardInterrupt
            if now in steps:
                notes = tmp_path / "MEMORY.md"
                notes.unlink() if steps[now] is None else notes.write_text(steps[now])

        monkeypatch.setattr(sync, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: now))

    return play


def test_watching_records_no_half_written_or_vanished_file(tmp_path, script):
    (notes := tmp_path / "MEMORY.md").write_text(FACT)
    rewritten_slowly = {10: "", 20: FACT[:12], 30: FACT + MORE[:9], 32: FACT + MORE}
    script(rewritten_slowly | {50: None, 100: FACT + MORE + RULE, 120: RULE}, until=160)
    states, warnings = [], []
    with pytest.raises(KeyboardInterrupt):
        for state in sync.changes(notes, FieldMap(), 5, warnings.append):
            states.append("".join(f"- {note.text}\n" for note in state))
    assert states == [FACT, FACT + MORE, FACT + MORE + RULE, RULE]
    assert len(warnings) == 1 and "No such file" in warnings[0]


def test_watching_goes_on_until_it_is_interrupted(run, script):
    Path("MEMORY.md").write_text(FACT)
    script({10: FACT + MORE}, until=20)
    done = run("sync", "MEMORY.md", "--space", "main", "--watch")
    assert done.status == 0 and done.out.count("1 added and 0 removed") == 2


def test_deleting_every_watched_file_raises_an_alert(run, script, owner):
    Path("MEMORY.md").write_text(FACT)
    script({10: None}, until=60)
    run("sync", ".", "--space", "main", "--watch")
    assert "healthy" not in owner.get("/spaces/main/").text
    assert "Its source has gone" in spaces.find("main").alerts.get().summary
