"""What a page says of the store is so."""

import json
import re
import shutil
from collections import namedtuple

import psycopg
import pytest
from django.db import OperationalError
from django.urls import URLPattern

from consolidation import runs, submit
from memconsole.core.notes import Citation
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.files.formats.folders import File
from memconsole.health import alerts
from memconsole.loading import load
from memconsole.loading.imports import undoing
from memconsole.probes import suite
from memconsole.store import spaces
from memconsole.web import health, urls
from reviews import queues
from tests.helpers import (
    AGENT,
    PERSON,
    configure,
    consolidate,
    current,
    finish,
    forget,
    later,
    propose,
    recalled,
    rewrite,
    snapshot,
    update,
    write,
)

VAN, LIFT, ROOF = "The van is blue.", "The lift is slow.", "The roof is flat."
TICKETS = [f"Ticket {number} is closed." for number in range(10, 30)]


def said(owner, path):
    return " ".join(owner.get(f"/spaces/main/{path}").text.split())


def post(owner, space, path, data=None):
    reply = owner.post(f"/spaces/main/{path}", data or {})
    runs.work_through(space.pk)
    return reply


def addresses(space):
    """Every page and tab that needs no id, and those of the space's own memories, runs, probes and alerts."""
    paths = [str(route.pattern) for route in urls.of_a_space if isinstance(route, URLPattern)]
    paths = [path for path in paths if "<" not in path]
    paths += [f"health/{tab}/" for tab in health.TABS] + [f"review/{queue.name}/" for queue in queues.IN_TABS]
    paths += [f"memories/?only={only}" for only in health.LISTS]
    for name in ("memories", "runs", "probes", "alerts", "entities"):
        paths += [f"{name}/{key}/" for key in getattr(space, name).values_list("pk", flat=True)]
    return paths + [f"ledger/{revision}/" for revision in space.changesets.values_list("revision", flat=True)]


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("mode", ["managed", "mirror"])
def test_every_page_opens(owner, space, mirror, mode, is_full):
    shown = space if mode == "managed" else mirror
    if is_full and mode == "managed":
        van, lift, _ = write(space, VAN, LIFT, "Tove lives in Leeds.")
        propose(space, update(van, "The van is red."))
        propose(space, forget(lift))
    elif is_full:
        snapshot(mirror, VAN, LIFT, "Tove lives in Leeds.")
        snapshot(mirror, "The van is red.")
    suite.run_all(shown)
    recalled(shown, "van", reinforce=True)
    alerts.catch_up(shown)
    statuses = {path: owner.get(f"/spaces/{shown}/{path}").status_code for path in addresses(shown)}
    assert {path: status for path, status in statuses.items() if status >= 500} == {}
    assert statuses["health/decay/"] == 200 and len(statuses) > 40


def test_each_bar_that_counts_rows_is_as_high_as_its_list_is_long(owner, space):
    van, lift, *_ = write(space, VAN, LIFT, ROOF, "The lift is slow!", "The password is tulip4tulip")
    write(space, VAN, sources=[Citation("chat")])
    consolidate(space)
    propose(space, rewrite([van], "The van is green."))
    with later(days=1):
        propose(space, update(van, "The van is red."))
        propose(space, forget(lift))
        counted = []
        for tab in ("size", "probes"):
            for figure in re.findall(
                r'<script id="figure-[^>]+>(.*?)</script>', owner.get(f"/spaces/main/health/{tab}/").text
            ):
                figure = json.loads(figure)
                if "%" not in figure["layout"]["yaxis"]["title"]["text"]:
                    bars = [trace for trace in figure["data"] if trace["type"] == "bar"]
                    counted += [point for bar in bars for point in zip(bar["y"], bar["customdata"], strict=True)]
        listed = [(height, len(owner.get(link).context["page"])) for height, (link,) in counted if link]
    assert len(listed) > 15 and [pair for pair in listed if pair[0] != pair[1]] == []


def test_a_past_day_of_probes_lists_those_that_failed_then(owner, mirror):
    snapshot(mirror, VAN, LIFT, ROOF)
    for days, texts in ((1, [VAN, ROOF]), (2, [VAN, LIFT])):
        with later(days=days):
            snapshot(mirror, *texts)
    for row in mirror.suite_days.all():
        listed = owner.get(f"/spaces/mirror/probes/?failing_on={row.day}").context["page"]
        assert len(listed) == row.total - row.passing
    assert mirror.suite_days.count() == 3


def test_deletions_counts_each_memory_that_is_out_once(owner, space):
    van, lift, roof = write(space, VAN, LIFT, ROOF)
    propose(space, forget(van, lift, roof))
    finish(submit.restore(space.memories.get(pk=van.id), PERSON))
    erase(space, Target(lift.id), PERSON)
    page = owner.get("/spaces/main/deletions/").context
    assert page["recent"] == len(owner.get("/spaces/main/deletions/?show=recent").context["page"]) == 2
    assert page["without_heir"] == len(owner.get("/spaces/main/deletions/?show=bare").context["page"]) == 2


def test_restore_all_stays_when_the_top_row_has_been_restored(owner, space):
    memories = write(space, VAN, LIFT, ROOF)
    gone = propose(space, forget(*memories)).changeset
    post(owner, space, f"memories/{memories[-1].id}/restore/")
    assert "Restore all" in said(owner, "deletions/")
    post(owner, space, "deletions/restore/", {"revision": gone.revision})
    assert len(current(space)) == 3


def test_the_selected_deletions_are_restored_in_one_change(owner, space):
    for memory in write(space, VAN, LIFT, ROOF):
        propose(space, forget(memory))
    rows = owner.get("/spaces/main/deletions/").context["rows"]
    post(owner, space, "deletions/restore/", {"ids": [row.entry.id for row in rows[:2]]})
    assert current(space) == [LIFT, ROOF] and space.changesets.latest("revision").entered == 2


def test_restoring_a_superseded_fact_asks_before_it_retires_the_current_one(owner, space):
    (van,) = write(space, VAN)
    propose(space, update(van, "The van is red."))
    asked = post(owner, space, f"memories/{van.id}/restore/")
    assert "The van is red." in asked.text and current(space) == ["The van is red."]


def test_a_shrink_alert_covers_its_window_restores_it_and_shows_that_it_is_mended(owner, space):
    for memory in write(space, *TICKETS)[:5]:
        propose(space, forget(memory))
    assert "mended" not in said(owner, "alerts/")
    path = f"alerts/{space.alerts.get(kind='shrink').id}/"
    assert all(ticket in said(owner, path) for ticket in TICKETS[:5])
    post(owner, space, path)
    assert current(space) == TICKETS and "mended" in said(owner, "alerts/")
    assert {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_any_alert_of_a_long_run_of_removals_restores_all_of_it(owner, space):
    for memory in write(space, *TICKETS)[:-1]:
        propose(space, forget(memory))
    said(owner, "alerts/")
    raised = space.alerts.filter(kind="shrink").order_by("at")
    assert len(raised) > 2
    post(owner, space, f"alerts/{raised[1].id}/")
    assert current(space) == TICKETS


def imported(space, name, *notes):
    file = File(name, "".join(f"- {note}\n" for note in notes).encode())
    return load.store(space, load.read([file]), AGENT).record


@pytest.mark.parametrize("order", [1, -1])
def test_undoing_two_imports_that_share_a_note_takes_it_back(space, order):
    records = [imported(space, "MEMORY.md", VAN, LIFT), imported(space, "notes.md", ROOF, VAN)]
    for record in records[::order]:
        undoing.undo(record, PERSON)
    assert current(space) == []


def test_an_imports_page_follows_the_ledger(owner, space):
    record = imported(space, "MEMORY.md", VAN)
    revert = finish(submit.revert(space.changesets.get(), PERSON)).changeset
    assert "This import was undone" in said(owner, f"import/{record.id}/")
    finish(submit.revert(revert, PERSON))
    assert "Imported 1 note" in said(owner, f"import/{record.id}/") and "Reverted in" not in said(owner, "ledger/1/")


def test_a_run_after_a_revert_does_not_say_that_there_are_no_duplicates(owner, space):
    write(space, LIFT, "The lift is slow!")
    finish(submit.revert(consolidate(space).changeset, PERSON))
    assert "It leaves alone what a person has reverted" in said(owner, f"runs/{consolidate(space).id}/")


@pytest.mark.parametrize(
    ("settings", "concern"),
    [({"embedder": "another"}, "he embedder has changed"), ({"size_budget": 1}, "over its budget of 1")],
)
def test_the_overview_is_not_healthy_when(owner, space, settings, concern):
    write(space, VAN, LIFT)
    suite.run_all(space)
    assert "is healthy" in said(owner, "")
    configure(space, **settings)
    assert concern in said(owner, "") and "is healthy" not in said(owner, "")


def test_the_overview_is_not_healthy_when_most_has_faded(owner, space):
    write(space, VAN, LIFT)
    with later(days=3_650):
        suite.run_all(space)
        assert "Only 0% of probes pass in ordinary recall" in said(owner, "")


def test_a_full_disk_is_named_by_the_overview_and_the_health_check(owner, space, monkeypatch):
    write(space, VAN)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    check = owner.get("/healthz")
    assert "The disk is full" in said(owner, "") and (check.status_code, "disk is full" in check.text) == (503, True)


def test_a_write_to_a_full_disk_says_so(owner, space, monkeypatch):
    def fail(space):
        raise OperationalError from psycopg.errors.DiskFull()

    (van,) = write(space, VAN)
    monkeypatch.setattr(spaces, "locked", fail)
    owner.raise_request_exception = False
    reply = owner.post(f"/spaces/main/memories/{van.id}/pin/")
    assert reply.status_code == 507 and "The disk is full" in reply.text


def test_an_edit_that_changes_nothing_says_so_and_starts_no_run(owner, space):
    (van,) = write(space, VAN)
    reply = post(owner, space, f"memories/{van.id}/edit/", {"text": VAN, "op": "rewrite"})
    assert "nothing to change" in reply.text and not space.runs.exists()


def test_a_merge_keeps_what_was_typed_if_one_of_its_memories_has_gone(owner, space):
    van, lift = write(space, VAN, LIFT)
    propose(space, forget(lift))
    reply = post(owner, space, f"memories/merge/?ids={van.id}&ids={lift.id}", {"text": "Blue van, slow lift."})
    assert "has been retired since" in reply.text and "Blue van, slow lift." in reply.text


def test_under_a_filter_restore_all_restores_just_the_rows_shown(owner, space):
    propose(space, forget(*write(space, VAN, LIFT, "The van is insured.")))
    (form,) = re.findall(
        r"(?s)Restore the 2 shown.*?Restore all shown", owner.get("/spaces/main/deletions/?q=van").text
    )
    post(owner, space, "deletions/restore/", {"confirmed": "", "ids": re.findall(r'"ids" value="(\d+)', form)})
    assert current(space) == [VAN, "The van is insured."]


def test_search_finds_a_superseded_memory_by_its_words(owner, space):
    van, lift = write(space, VAN, LIFT)
    propose(space, update(van, "The van is red."), update(lift, "The lift is quick."))
    found = said(owner, "memories/?state=superseded&q=blue+vans")
    assert VAN in found and LIFT not in found


def test_a_second_reviewer_is_warned_even_after_a_validation_error(owner, space):
    write(space, VAN)
    probe = space.probes.get()
    path, typed = f"probes/{probe.id}/", {"kind": "fact", "questions": "What colour is the van?", "claims": VAN}

    def token(page):
        return re.findall(r'name="seen" value="([^"]+)"', page.text)[-1]

    first_seen = token(owner.get(f"/spaces/main/{path}"))
    post(owner, space, path, {**typed, "seen": first_seen})
    refused = post(owner, space, path, {**typed, "questions": "", "seen": first_seen})
    assert "save again to replace theirs" in post(owner, space, path, {**typed, "seen": token(refused)}).text


def test_a_decay_curve_links_to_the_memories_of_its_own_types(owner, space):
    write(space, VAN)
    write(space, LIFT, type="procedure")
    curves = owner.get("/spaces/main/health/decay/").context["charts"][1].figure["data"]
    linked = {
        curve["name"]: [one.text for one in owner.get(curve["customdata"][0][0]).context["page"]] for curve in curves
    }
    assert linked == {"fact": [VAN], "preference, rule, exception, procedure": [LIFT], "episode": []}
