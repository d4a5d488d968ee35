import pytest

from consolidation import explain, submit
from memconsole.core.errors import Conflict, InvalidInput, ModelUnavailable
from memconsole.ml import judge
from memconsole.store import clock
from tests.helpers import AGENT, as_shown, current, day, later, snapshot

VAN, REPORTS, LIFT = "The van is insured with Ardent.", "Reports go out weekly, as CSV.", "The lift is serviced in May."


def failing(space):
    return sorted(probe.expected[0].text for probe in space.probes.filter(active=True, status="failing"))


def test_a_lossy_rewrite_is_recorded_and_its_probes_show_what_it_lost(mirror, owner):
    snapshot(mirror, VAN, REPORTS, LIFT, taken_at=day(1))
    run = snapshot(mirror, f"{VAN} Reports go out weekly.", taken_at=day(2))
    assert (run.status, run.gate, run.changeset.at) == ("done", "failed", day(2))
    assert current(mirror) == [f"{VAN} Reports go out weekly."] and failing(mirror) == [REPORTS, LIFT]
    assert explain.summary(run) == "1 added and 3 removed. 2 claims were lost or changed, and 2 probes now fail."
    assert mirror.memories.get(text=LIFT).state == "retired" and mirror.memories.get(text=VAN).state == "superseded"
    assert "CSV</mark>" in owner.get(f"/spaces/mirror/runs/{run.id}/").text
    assert list(mirror.suite_days.values_list("day", flat=True).order_by("day")) == [day(1).date(), day(2).date()]

    owner.post(f"/spaces/mirror/runs/{run.id}/accept/")
    assert failing(mirror) == []


def test_a_deleted_lesson_is_removed_though_another_shares_its_date_and_a_sentence(mirror, owner):
    shared = "**Date:** 2026-03-02\n\nThe nightly build was red for a week."
    kept = f"# Lesson: Pin the driver\n{shared} An unpinned driver changed how dates were parsed."
    gone = f"# Lesson: Warm the cache\n{shared} A cold cache made each test wait for the registry."
    snapshot(mirror, kept, gone)
    run = snapshot(mirror, kept)
    (step,) = run.proposals.get().report["steps"]
    assert step["after"] == [] and not any("2026" in finding["claim"] for finding in step["coverage"])
    assert mirror.memories.get(text=gone).state == "retired"
    assert "<h2> Removed </h2>" in as_shown(owner.get(f"/spaces/mirror/runs/{run.id}/"))


def test_a_date_that_is_a_fact_is_still_followed(mirror):
    snapshot(mirror, "# Launch\nThe venue is the old mill.\n\nDate: 4 June 2026")
    run = snapshot(mirror, "# Launch\nThe venue is the old mill.")
    (step,) = run.proposals.get().report["steps"]
    assert [finding["claim"] for finding in step["coverage"] if finding["verdict"] != "kept"] == ["Date: 4 June 2026"]


def test_a_note_that_comes_back_is_the_same_memory_and_an_unchanged_snapshot_changes_nothing(mirror):
    for texts in ([VAN, LIFT], [], [LIFT, VAN, VAN]):
        snapshot(mirror, *texts)
    assert mirror.memories.count() == mirror.probes.count() == 2 and failing(mirror) == []
    run = snapshot(mirror, VAN, LIFT)
    assert (run.changeset, run.model_calls) == (None, 0)


def test_a_secret_in_a_snapshot_is_quarantined_once(mirror):
    for _ in range(2):
        snapshot(mirror, VAN, "The password is tulip4tulip")
    assert sorted(mirror.memories.values_list("text", flat=True)) == ["The password is [secret]", VAN]


def test_it_is_recorded_even_if_the_judge_fails(mirror, monkeypatch):
    def fail(pairs, large):
        raise ModelUnavailable("No judge.")

    snapshot(mirror, "Odile signs the leases.")
    monkeypatch.setattr(judge, "score", fail)
    run = snapshot(mirror, "The leases are signed by Odile.")
    assert (run.status, run.gate, current(mirror)) == ("done", "error", ["The leases are signed by Odile."])


def test_snapshots_come_in_order_from_the_past_and_only_into_a_mirror(space, mirror):
    snapshot(mirror, VAN, taken_at=day(5))
    with later(days=1):
        tomorrow = clock.now()
    for into, taken_at, error in (
        (mirror, day(4), Conflict),
        (mirror, tomorrow, InvalidInput),
        (space, None, Conflict),
    ):
        with pytest.raises(error):
            submit.snapshot(into, [], AGENT, taken_at)
