import pytest

from consolidation import submit
from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.core.notes import Citation, ScopeKey
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Authority
from memconsole.ml.judge import JUDGE
from memconsole.probes import editing, suite
from memconsole.store.models import Space
from memconsole.text.split import Claim
from reviews import queues, thin
from tests.helpers import (
    AGENT,
    PERSON,
    current,
    day,
    finish,
    forget,
    fresh,
    objections,
    propose,
    recalled,
    rewrite,
    update,
    write,
)


def test_a_faithful_merge_lands_and_inherits(space):
    (role,) = write(space, "Bruno is the release manager.", observed_at=day(1), pinned=True, sources=[Citation("a")])
    (home,) = write(
        space, "Bruno lives in Porto.", observed_at=day(9), sources=[Citation("b", authority=Authority.USER)]
    )
    run = propose(space, rewrite([role, home], "Bruno is the release manager and lives in Porto."))
    merged = space.memories.get(state="current")
    assert (run.gate, fresh(role).state, role.successions.get().successor) == ("passed", "superseded", merged)
    assert (merged.observed_at, merged.protection, merged.authority) == (day(1), "pinned", Authority.DOCUMENT)
    assert sorted(merged.sources.values_list("ref", flat=True)) == ["a", "b"]
    assert [(probe.memory, probe.status) for probe in suite.run_all(space)] == [(merged, "passing")] * 2


def test_a_lossy_rewrite_fails_coverage_and_its_probe(space):
    (memory,) = write(space, "Send reports weekly, as CSV.")
    run = propose(space, rewrite([memory], "Send reports weekly."))
    assert (run.gate, run.changeset, current(space)) == ("failed", None, [memory.text])
    assert "leaves out “as CSV”" in objections(run) and len(run.proposals.get().report["regressions"]) == 1


def test_an_invention_fails_grounding_unless_a_cited_source_says_it(space):
    (memory,) = write(space, "Logs go to Loki.")
    operation = rewrite([memory], "Logs go to Loki. Logs are kept for 90 days.")
    assert objections(propose(space, operation)).startswith("Grounding")
    operation.sources = [Citation("runbook", quote="Logs are kept for 90 days.")]
    assert propose(space, operation).gate == "passed"


def test_the_probes_alone_refuse_a_split_that_crowds_an_answer_out_of_recall(space):
    """Every claim is still stored, and nothing is invented. Only retrieval shows the harm."""
    (answer,) = write(space, "Spare keys are with the caretaker, Wilhelmina.")
    rooms = [f"The {room} door of the office is locked with a key." for room in "front back side cellar attic".split()]
    (doors,) = write(space, " ".join(rooms))
    question = "The office door is locked: who has a key?"
    content = editing.Content([question], [Claim(answer.text)], "Wilhelmina")
    editing.revise(answer.probes.get(), content, shown=1, person=PERSON)
    assert answer.text in recalled(space, question)

    run = propose(space, rewrite([doors], *rooms))

    report = run.proposals.get().report
    (step,) = report["steps"]
    assert {finding["verdict"] for finding in step["coverage"] + step["grounding"]} == {"kept"}
    (failure,) = report["regressions"]
    assert (run.gate, failure["question"]) == ("failed", question)
    assert sorted(shown["text"] for shown in failure["retrieved"]) == sorted(rooms)
    assert fresh(doors).is_current and fresh(answer).is_current


def test_a_redundant_memory_may_go_but_not_both_twins(space):
    first, second = write(space, "Odile signs the leases.", "The leases are signed by Odile.")
    assert propose(space, rewrite([first]), rewrite([second])).gate == "failed"
    assert propose(space, rewrite([second])).gate == "passed"
    assert second.successions.get().successor == first


def test_operations_land_together_or_not_at_all(space):
    good, bad = write(space, "Priya manages the mobile team.", "The queue holds 500 jobs.")
    run = propose(
        space, rewrite([good], "The mobile team is managed by Priya."), rewrite([bad], "The queue holds 50 jobs.")
    )
    assert (run.gate, fresh(space).revision) == ("failed", 1)


def test_a_dry_run_reports_the_same_and_changes_nothing(space):
    (memory,) = write(space, "Priya manages the mobile team.")
    operation = rewrite([memory], "The mobile team is managed by Priya.")
    dry = propose(space, operation, dry_run=True)
    assert (dry.gate, dry.proposals.get().outcome, fresh(space).revision) == ("passed", "would land", 1)
    real = propose(space, operation)
    assert real.model_calls == 0
    assert real.proposals.get().report["steps"][0]["grounding"] == dry.proposals.get().report["steps"][0]["grounding"]


def test_without_a_covering_probe_nothing_lands(space):
    (memory,) = write(space, "Priya manages the mobile team.", durable=False)
    run = propose(space, rewrite([memory], "The mobile team is managed by Priya."))
    assert (run.gate, run.changeset) == ("unverified", None)


def test_a_model_failure_is_an_error_and_nothing_lands(space, monkeypatch):
    (memory,) = write(space, "Priya manages the mobile team.")
    monkeypatch.setattr(JUDGE, "_loaded", object())
    run = propose(space, rewrite([memory], "The mobile team is managed by Priya."))
    assert (run.status, run.gate, run.changeset) == ("done", "error", None)
    assert JUDGE.name in run.error


def test_nothing_merges_across_scopes_or_twice(space):
    (ana,) = write(space, "Likes tea.", scope=ScopeKey(user="ana"))
    (bea,) = write(space, "Likes tea.", scope=ScopeKey(user="bea"))
    assert "different scopes" in objections(propose(space, rewrite([ana, bea], "Likes tea.")))
    assert propose(space, rewrite([ana])).gate == "failed"
    with pytest.raises(InvalidInput, match="replaced by 2 operations"):
        propose(space, rewrite([ana]), forget(ana))


def test_a_rule_is_marked_inferred_keeps_its_episodes_and_may_not_be_contradicted(space):
    episodes = [
        write(space, f"The {name} build was slow when the cache was cold.", type="episode", sources=[Citation(name)])[0]
        for name in ("docs", "mobile")
    ]

    def generalise(rule):
        return propose(space, Operation(Op.GENERALISE, [episode.id for episode in episodes], [rule]))

    for rule in (
        "Builds are fast when the cache is cold.",
        "Builds take 9 minutes with a cold cache.",
        "Ana likes tea.",
    ):
        assert objections(generalise(rule)).startswith("Grounding")
    assert generalise("A cold cache can make a build slow.").changeset.left == 0
    rule = space.memories.get(inferred=True)
    thin.assess(space)
    assert (rule.type, rule.sources.count(), rule.probes.count(), rule.thin.reasons) == ("rule", 2, 1, ["few sources"])


def test_an_update_turns_the_old_probe_into_a_question_about_the_past(space):
    (old,) = write(space, "Billing runs on Postgres.", observed_at=day(1))
    assert propose(space, update(old, "Billing runs on MySQL.")).gate == "passed"
    past, present = suite.run_all(space)
    assert (past.as_of, past.answer, past.status) == (day(1), "Postgres", "passing")
    assert (present.changed_from, present.answer, present.status) == (past, "MySQL", "passing")
    assert [item.queue.name for item in queues.open_items(space, after=None, limit=9)] == ["changed"]


def test_an_update_needs_a_newer_source_and_may_not_drop_other_claims(space):
    (old,) = write(space, "Billing runs on Postgres. Ines is its owner.", observed_at=day(10))
    assert "must cite" in objections(propose(space, Operation(Op.UPDATE, [old.id], ["Billing runs on MySQL."])))
    assert "“Ines is its owner.” would be lost" in objections(propose(space, update(old, "Billing runs on MySQL.")))
    stale = update(old, "Billing runs on MySQL. Ines is its owner.")
    stale.observed_at = day(1)
    assert "observed before" in objections(propose(space, stale))


@pytest.mark.parametrize("guard", ["pin", "approval"])
@pytest.mark.parametrize(
    "change", [forget, lambda memory: update(memory, "Mia is allergic to soy.")], ids=["forget", "update"]
)
def test_what_a_person_protected_waits_for_a_person(space, guard, change):
    (memory,) = write(space, "Mia is allergic to nuts.", pinned=guard == "pin")
    if guard == "approval":
        editing.approve(memory.probes.get(), shown=1, person=PERSON)
    held = propose(space, change(memory)).proposals.get()
    assert (held.outcome, fresh(memory).state) == ("held", "current")
    with pytest.raises(Forbidden):
        submit.approve(held, AGENT)
    assert finish(submit.approve(held, PERSON)).changeset
    assert not fresh(memory).is_current
    with pytest.raises(Conflict, match="already decided"):
        submit.reject(held, PERSON)


def test_forgetting_retires_its_own_probes_but_other_probes_still_gate(space):
    boss, zone, lift = write(space, "The user's boss is Ike.", "Ike works on Lisbon time.", "The lift is broken.")
    hops = editing.Content(["Which time does the user's boss work on?"], [Claim(boss.text), Claim(zone.text)])
    editing.revise(boss.probes.get(), hops, shown=1, person=PERSON)
    assert propose(space, forget(zone)).gate == "failed"
    run = propose(space, forget(lift))
    assert (fresh(lift).state, lift.probes.get().active) == ("retired", False)
    assert run.proposals.get().report["steps"][0]["let_go"] == [lift.text]


def test_forgetting_is_capped_per_key_and_hour(space):
    memories = write(space, *(f"Ticket {number} is closed." for number in range(100, 160)))
    assert propose(space, forget(*memories[:40])).changeset
    assert "the cap is 50" in objections(propose(space, forget(*memories[40:51])))
    assert Space.objects.get().size == 20
