from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connections
from django.utils import timezone

from consolidation import gate, leases, runs, submit, tasks, triggers
from consolidation.models import Run
from memconsole.probes import editing, suite
from memconsole.remembering.remember import pin
from memconsole.store.models import Space
from memconsole.text.split import Claim
from tests.helpers import AGENT, PERSON, consolidate, current, day, finish, forget, fresh, propose, rewrite, write
from tests.stack.harness import eventually

TWINS = ["Odile signs the leases.", "The leases are signed by Odile."]


def configured(space, **policy):
    Space.objects.filter(pk=space.pk).update(**policy)
    return fresh(space)


def during_the_audit(monkeypatch, interruption):
    """Lets something happen once, after the gate has judged and before the run publishes."""
    judge, audits = gate.judge, []

    def interrupted(*arguments):
        plans = judge(*arguments)
        audits.append(plans)
        if len(audits) == 1:
            interruption()
        return plans

    monkeypatch.setattr(gate, "judge", interrupted)
    return audits


def test_paraphrases_fold_and_near_misses_do_not(space):
    distinct = [
        "Invoice 3141 came to $120.",
        "Invoice 3114 came to $120.",
        "Andrea has admin access.",
        "Andreas has admin access.",
        "The user likes Thai food.",
        "The user likes Greek food.",
        "The user does not like Greek food.",
        "用户喜欢羽毛球。",
        "用户喜欢乒乓球。",
    ]
    write(space, *TWINS, "Odile is the one who signs the leases.", *distinct)
    run = consolidate(space)
    assert current(space) == sorted([TWINS[0], *distinct])
    assert (run.gate, run.changeset.left) == ("passed", 2)
    assert {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_a_second_run_changes_nothing_and_calls_no_model(space):
    write(space, *TWINS)
    consolidate(space)
    second = consolidate(space)
    assert (second.changeset, second.model_calls, second.proposals.count()) == (None, 0, 0)


def test_a_dry_run_proposes_what_the_real_one_lands(space):
    write(space, *TWINS)
    dry = consolidate(space, dry_run=True)
    assert len(current(space)) == 2
    assert dry.proposals.get().report == consolidate(space).proposals.get().report


def test_the_same_words_about_different_days_stay_apart(space):
    write(space, "The user went running yesterday.", observed_at=day(1))
    write(space, "Yesterday the user went running.", observed_at=day(8))
    assert consolidate(space).changeset is None


def test_a_fact_restated_many_times_keeps_three_probes(space):
    write(space, *(f"Odile signs the leases{end}" for end in (".", "!", "", " .", " !", "...")))
    consolidate(space)
    assert space.memories.get(state="current").probes.filter(active=True).count() == 3


def test_a_key_supersedes_in_the_order_observed(space):
    (last,) = write(space, "Wren Media has 85 seats.", key="seats", observed_at=day(20))
    (first,) = write(space, "Wren Media has 20 seats.", key="seats", observed_at=day(1))
    (middle,) = write(space, "Wren Media has 40 seats.", key="seats", observed_at=day(10))
    consolidate(space)
    assert current(space) == [last.text]
    assert (first.successions.get().successor, fresh(first).valid_until) == (middle, day(10))
    assert (middle.successions.get().successor, fresh(middle).valid_until) == (last, day(20))


def test_correcting_one_claim_of_a_note_keeps_the_others(space):
    (note,) = write(space, "The office is in Graz. The office opens at 9. Parking is free.", observed_at=day(1))
    write(space, "The office opens at 8.", replaces=[note.id], observed_at=day(2))
    consolidate(space)
    assert current(space) == ["The office is in Graz. Parking is free.", "The office opens at 8."]


def test_a_rejected_supersession_is_asked_once_and_never_again(space):
    write(space, "Mia is allergic to nuts.", key="allergy", pinned=True)
    write(space, "Mia is allergic to soy.", key="allergy")
    held = finish(submit.consolidation(space, PERSON)).proposals.get(outcome="held")  # starting a run is no consent
    assert consolidate(space).proposals.count() == 0
    submit.reject(held, PERSON)
    assert (consolidate(space).proposals.count(), len(current(space))) == (0, 2)


def test_the_changes_that_pass_land_without_the_one_that_does_not(space):
    write(space, *TWINS)
    _, needed = write(space, "The backup starts at 02:00.", "The backup begins at 02:00.")
    (other,) = write(space, "The show begins at 20:00.")
    editing.revise(
        needed.probes.get(), editing.Content(["begins backup"], [Claim(needed.text)]), shown=1, person=PERSON
    )
    editing.revise(
        other.probes.get(), editing.Content(["begins backup"], fails_if=other.text), shown=1, person=PERSON
    )  # the show moves up into the results if the two backup notes become one
    run = consolidate(configured(space, probe_k=2))
    assert sorted(run.proposals.values_list("outcome", flat=True)) == ["landed", "refused"]
    assert fresh(needed).is_current and TWINS[1] not in current(space)
    assert consolidate(space).changeset is None


def test_a_write_during_the_audit_survives_and_does_not_void_it(space, monkeypatch):
    write(space, *TWINS)
    audits = during_the_audit(monkeypatch, lambda: write(space, "The lift is broken."))
    consolidate(space)
    assert (current(space), len(audits)) == ([TWINS[0], "The lift is broken."], 1)


def test_any_other_change_during_the_audit_repeats_it(space, monkeypatch):
    (memory,) = write(space, "The lift is broken.")
    audits = during_the_audit(monkeypatch, lambda: pin(memory, PERSON, pinned=True))
    assert propose(space, forget(memory)).proposals.get().outcome == "held"
    assert len(audits) == 2


def test_two_changesets_that_each_retire_one_twin_cannot_both_land(space):
    submitted = [submit.changeset(space, [rewrite([twin])], AGENT) for twin in write(space, *TWINS)]
    assert [finish(run).gate for run in submitted] == ["passed", "failed"]
    assert current(space) == [TWINS[1]]


def test_a_failure_while_publishing_leaves_nothing_half_done(space, monkeypatch):
    write(space, *TWINS)
    monkeypatch.setattr("memconsole.probes.moves.apply", lambda *_: 1 / 0)
    run = consolidate(space)
    assert (run.status, len(current(space)), fresh(space).revision) == ("failed", 2, 1)


def test_a_worker_that_lost_its_lease_lands_nothing_and_the_run_resumes(space, monkeypatch):
    write(space, *TWINS)

    def lose_the_lease():
        Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
        leases.release_expired()

    during_the_audit(monkeypatch, lose_the_lease)
    run = consolidate(space)
    assert (run.status, fresh(space).revision) == ("queued", 1)
    assert (finish(run).attempts, current(space)) == (2, [TWINS[0]])


def test_a_dead_workers_run_is_released_before_its_lease_ends_and_fails_visibly_the_third_time(space):
    run = submit.consolidation(space, AGENT)
    for status in ("queued", "queued", "failed"):
        with leases.heartbeat(leases.claim(space.pk)):
            Run.objects.update(lease_until=timezone.now() + leases.LEASE - leases.LOCK_TAKEN_WITHIN)
            leases.release_expired()
            assert fresh(run).status == "running"
        leases.release_expired()
        assert fresh(run).status == status
    assert "Its worker stopped 3 times" in fresh(run).error


def test_a_failed_run_is_tried_again_after_a_pause(space):
    write(space, "The shell is zsh.", "The shell is fish.", key="shell")
    Run.objects.create(space=space, kind="consolidation", status="failed", finished_at=timezone.now())
    assert triggers.due(configured(space, automatic_runs=True)) is None
    with time_machine.travel(timezone.now() + triggers.PAUSE_AFTER_FAILURE):
        assert triggers.due(fresh(space)) == "supersession"


def test_a_chore_is_one_workers_and_is_free_as_soon_as_that_one_dies(space):
    def is_free():
        with tasks.alone("sweeping") as is_ours:
            return is_ours

    with ThreadPoolExecutor(1) as worker:
        chore = tasks.alone("sweeping")
        assert worker.submit(chore.__enter__).result() and not is_free()
        worker.submit(connections.close_all).result()
        eventually(is_free)
        worker.submit(chore.__exit__, None, None, None).result()


def test_one_run_at_a_time_and_a_second_delivery_does_nothing(space):
    write(space, *TWINS)
    submit.consolidation(space, AGENT)
    submit.consolidation(space, AGENT, dry_run=True)
    assert leases.claim(space.pk)
    runs.work_through(space.pk)
    assert sorted(space.runs.values_list("status", flat=True)) == ["queued", "running"]


@pytest.mark.parametrize(
    ("policy", "hours_later", "trigger"),
    [
        ({}, 1, None),
        ({}, 25, "schedule"),
        ({"run_after_writes": 4}, 0, "writes"),
        ({"topic_threshold": 3}, 0, "topic"),
        ({"topic_threshold": 4}, 0, None),
        ({"run_after_writes": 4, "automatic_runs": False}, 25, None),
    ],
)
def test_what_starts_a_run(space, policy, hours_later, trigger):
    write(space, *(f"The deploy failed at the {step} step." for step in ("build", "test", "upload")), "Ana likes tea.")
    configured(space, **{"automatic_runs": True, **policy})
    with time_machine.travel(timezone.now() + timedelta(hours=hours_later)):
        tasks.tick()
    assert list(space.runs.values_list("trigger", flat=True)) == ([trigger] if trigger else [])


def test_a_supersession_starts_a_run_and_an_unchanged_space_starts_none(space):
    write(space, "The shell is zsh.", "The shell is fish.", key="shell")
    assert triggers.due(configured(space, automatic_runs=True)) == "supersession"
    consolidate(space)
    with time_machine.travel(timezone.now() + timedelta(days=9)):
        assert triggers.due(fresh(space)) is None
