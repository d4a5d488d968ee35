"""Finding agents' memory under a home folder of the test's own, and watching it."""

import json
from pathlib import Path

import pytest

from consolidation import runs
from memconsole.erasure.deleting import delete_space
from memconsole.health import sources
from memconsole.loading import discovery, watching
from memconsole.store import spaces
from memconsole.store.models import Space
from tests.helpers import current
from tests.web.test_access import member

VAN, LIFT, ROOF = "The van is blue.", "The lift is slow.", "The roof is flat."
NOTES = "memory-bank/notes.md"


def listed(*notes):
    return "".join(f"- {note}\n" for note in notes)


@pytest.fixture(autouse=True)
def data_folder(space, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(watching, "SETTLE_SECONDS", 0)


def watch(owner, path):
    owner.post("/watch/", {"path": str(Path(path).resolve()), "title": "Shop"})
    return spaces.find("shop")


def look(space):
    """As the workers do: one look notices a change, and the next finds it settled."""
    for _ in range(2):
        watching.record_changes()
    runs.work_through(space.pk)


def progress(owner):
    return " ".join(owner.get("/spaces/shop/watching/").text.split())


def test_it_finds_each_agent_s_memory_and_nothing_empty(home, write):
    shop = home / "code" / "my.shop"
    kept_under = "".join(character if character.isalnum() else "-" for character in str(shop))
    write(home / ".claude.json", {"projects": {str(shop): {}, str(home / "gone"): {}}})
    write(home / ".claude/projects/-empty/memory/MEMORY.md", "")
    for path in (
        home / ".claude/projects" / kept_under / "memory/MEMORY.md",
        home / ".openclaw/workspace/memory/2026-03-01.md",
        shop / ".claude/agent-memory/tester/MEMORY.md",
        shop / NOTES,
    ):
        write(path, listed(VAN))
    assert sorted((found.agent, found.title) for found in discovery.find()) == [
        ("Claude Code", "my.shop"),
        ("Claude Code", "my.shop tester"),
        ("Cline", "my.shop"),
        ("OpenClaw", "workspace daily notes"),
    ]


@pytest.mark.parametrize("settings", ["{not json", "[]", '{"projects": 3, "autoMemoryDirectory": ["x"]}'])
def test_malformed_settings_hide_nothing_else(home, write, settings):
    for name in (".claude.json", ".claude/settings.json", ".openclaw/openclaw.json"):
        write(home / name, settings)
    notes = write(home / ".claude/CLAUDE.md", listed(VAN))
    assert [found.path for found in discovery.find()] == [notes]


def test_the_first_page_offers_it_until_there_is_a_space(owner, space, home, write):
    notes = write(home / ".openclaw/workspace/MEMORY.md", listed(VAN))
    assert str(notes) not in owner.get("/").text
    delete_space(space, "main")
    assert str(notes) in owner.get("/").text


@pytest.mark.parametrize("variable", [None, "DATABASE_URL", "MEMCONSOLE_PUBLIC_URL", "MEMCONSOLE_ALLOWED_HOSTS"])
def test_it_is_only_for_the_owner_of_a_local_embedded_install(owner, space, write, monkeypatch, variable):
    if variable:
        monkeypatch.setenv(variable, "set")
    else:
        member(owner, space, "admin")
    path = write("MEMORY.md", listed(VAN)).resolve()
    assert "/watch/" not in owner.get("/").text
    assert {owner.get("/watch/").status_code, owner.post("/watch/", {"path": path}).status_code} == {403}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("notes.md", "whole path"),
        ("~/missing", "no file or folder"),
        ("~/empty.md", "no notes"),
        ("~/a.json", "a.json"),
    ],
)
def test_a_path_that_cannot_be_watched_makes_no_space(owner, home, write, path, cause):
    write(home / "empty.md", "")
    write(home / "a.json", "{broken")
    assert cause in owner.post("/watch/", {"path": path}).context["form"].errors["path"][0]
    assert Space.objects.count() == 1


def test_a_path_is_watched_once_and_a_name_is_not_taken_twice(owner, write):
    first, second = (write(name, listed(VAN)).resolve() for name in ("a.md", "b.md"))
    assert owner.post("/watch/", {"path": first, "title": "Main"}).url == "/spaces/main-2/watching/"
    assert "main-2 watches" in owner.post("/watch/", {"path": first}).text
    assert owner.post("/watch/", {"path": second}).url == "/spaces/b/watching/"


def test_it_shows_what_the_history_lost_and_skips_commits_that_only_add(owner, commit):
    for notes in ([VAN], [VAN, LIFT], [VAN, LIFT, ROOF], [VAN, ROOF]):
        commit({NOTES: listed(*notes)})
    shop = watch(owner, "memory-bank")
    look(shop)
    assert "A rewrite lost or changed 1" in progress(owner) and LIFT in progress(owner)
    assert shop.replayed_commits.count() == 2 and "hx-trigger" not in progress(owner)


def test_what_a_rewrite_removed_is_shown_before_the_judge_has_read_it(owner, commit):
    commit({NOTES: listed(VAN, LIFT)})
    shop = watch(owner, "memory-bank")
    look(shop)
    Path(NOTES).write_text(listed(VAN))
    for _ in range(2):
        watching.record_changes()
    assert "removed or reworded 1 of 2 notes" in progress(owner) and LIFT in progress(owner)


def test_it_records_changes_through_a_renaming_until_it_is_stopped(owner, write):
    shop = watch(owner, write("MEMORY.md", listed(VAN)))
    look(shop)
    spaces.rename(shop, "fleet")
    write("MEMORY.md", listed(VAN, LIFT))
    look(shop)
    owner.post("/spaces/fleet/watching/")
    write("MEMORY.md", listed(VAN, LIFT, ROOF))
    look(shop)
    assert [text.splitlines()[-1] for text in current(shop)] == [LIFT, VAN]


def test_files_that_have_gone_raise_an_alert_and_stay_in_the_mirror(owner, write):
    shop = watch(owner, write("MEMORY.md", listed(VAN)))
    look(shop)
    Path("MEMORY.md").unlink()
    look(shop)
    assert "Its source has gone" in owner.get("/").text and len(current(shop)) == 1


def test_deleting_the_space_ends_the_watch(owner, write, tmp_path):
    shop = watch(owner, write("MEMORY.md", listed(VAN)))
    (record,) = (tmp_path / "data" / sources.FOLDER).iterdir()
    assert json.loads(record.read_text())["path"].endswith("MEMORY.md")
    delete_space(shop, "shop")
    assert not record.exists() and sources.watched() == []
