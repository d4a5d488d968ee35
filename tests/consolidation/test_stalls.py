"""Nobody waits behind a consolidation, and none runs unwanted."""

import json
import threading

import pytest

from consolidation import gate, leases, runs, submit, triggers
from consolidation.models import Trigger
from memconsole.files.formats.folders import File
from memconsole.health import alerts
from memconsole.loading import load
from tests.helpers import AGENT, PERSON, configure, consolidate, current, forget, fresh, write
from tests.stack.harness import eventually

TWINS = ["Odile signs the leases.", "The leases are signed by Odile."]


def test_a_consolidation_lets_a_change_go_first_and_then_finishes(space):
    *_, van = write(space, *TWINS, "The van is green.")
    long_run = submit.consolidation(space, AGENT)
    claimed = leases.claim(space.pk)
    edit = submit.changeset(space, [forget(van)], AGENT)
    runs.carry_out(claimed)
    assert (fresh(long_run).status, fresh(long_run).attempts) == ("queued", 0)
    runs.work_through(space.pk)
    assert fresh(edit).changeset.revision < fresh(long_run).changeset.revision and len(current(space)) == 1


def test_a_cancelled_run_stops_at_its_next_batch_and_raises_no_alert(owner, space, monkeypatch):
    write(space, *TWINS)
    run = submit.consolidation(space, AGENT)
    claimed = leases.claim(space.pk)
    assert "Cancel" in owner.get(f"/spaces/main/runs/{run.id}/").text
    owner.post(f"/spaces/main/runs/{run.id}/cancel/")
    monkeypatch.setattr(gate, "judge", lambda *_: pytest.fail("It went on to the gate."))
    assert not runs.carry_out(claimed)
    alerts.catch_up(space)
    assert fresh(run).status == "failed" and len(current(space)) == 2 and not space.alerts.exists()


def test_turning_automatic_runs_off_ends_those_alone(space):
    automatic = submit.consolidation(space, AGENT, trigger=Trigger.WRITES)
    asked_for = submit.consolidation(space, AGENT, dry_run=True)
    runs.cancel_automatic(space, AGENT)
    assert (fresh(automatic).status, fresh(asked_for).status) == ("failed", "queued")


def test_imported_memory_is_not_cleaned_until_somebody_starts_a_run(owner, space):
    load.store(space, load.read([File("notes.txt", "\n".join(TWINS).encode())]), AGENT)
    configure(space, automatic_runs=True, run_after_writes=1)
    consolidate(space, dry_run=True)
    assert triggers.due(fresh(space)) is None and "Automatic runs begin" in owner.get("/spaces/main/runs/").text
    consolidate(space)
    write(space, "The van is green.")
    assert triggers.due(fresh(space)) == Trigger.WRITES


def test_a_cancelled_first_run_is_no_yes(space):
    load.store(space, load.read([File("notes.txt", "\n".join(TWINS).encode())]), AGENT)
    runs.cancel(submit.consolidation(space, AGENT), PERSON)
    assert triggers.waits_for_a_yes(space)


def test_a_writer_s_own_update_does_not_wait_for_the_yes_and_is_none(space):
    rows = [{"text": text} for text in TWINS] + [
        {"text": "The shop opens at nine.", "key": "hours", "date": "2026-01-01"}
    ]
    rows += [{"text": f"The van is {colour}.", "key": "van"} for colour in ("red", "blue")]
    load.store(space, load.read([File("notes.jsonl", "\n".join(map(json.dumps, rows)).encode())]), AGENT)
    configure(space, automatic_runs=True, run_after_writes=1)
    assert triggers.due(fresh(space)) is None
    write(space, "The shop opens at ten.", key="hours")
    assert triggers.due(fresh(space)) == Trigger.SUPERSESSION
    consolidate(space, trigger=Trigger.SUPERSESSION)
    assert set(current(space)) == {*TWINS, "The shop opens at ten.", "The van is red.", "The van is blue."}
    assert triggers.due(fresh(space)) is None and triggers.waits_for_a_yes(space)
    consolidate(space)
    assert len(set(TWINS) & set(current(space))) == 1


def test_a_caller_that_took_the_run_itself_still_returns_at_its_deadline(space, monkeypatch):
    may_go_on, judge = threading.Event(), gate.judge
    monkeypatch.setattr(gate, "judge", lambda *given: may_go_on.wait(60) and judge(*given))
    run = submit.changeset(space, [forget(*write(space, "The van is green."))], AGENT)
    assert runs.see_through(run, patience=0, deadline=0.5).status == "running"
    may_go_on.set()
    eventually(lambda: fresh(run).changeset)
