"""What the judge cannot tell is put to a person, once."""

import pytest

from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.probes import suite
from memconsole.schemas import jobs
from tests.helpers import PERSON, as_shown, current, decide, items_in, propose, rewrite, undo, update, write

OLD, NEW = "The kiln must cool for 15 min.", "The kiln must cool for a quarter of an hour."


@pytest.fixture
def old(space):
    return write(space, OLD)[0]


def outcome(space, old):
    return propose(space, rewrite([old], NEW)).proposals.get().outcome


def test_it_fails_the_gate_says_so_and_is_held(space, old):
    job = jobs.job(propose(space, rewrite([old], NEW)))
    assert (job["gate"], job["unsure"], job["proposals"][0]["outcome"]) == ("failed", True, "held")
    assert current(space) == [OLD]


def test_the_queue_shows_both_texts_side_by_side(space, old, owner):
    outcome(space, old)
    assert f"<td>{OLD.replace('15 min', '<mark>15 min</mark>')}</td> <td>{NEW}</td>" in as_shown(
        owner.get("/spaces/main/review/held/")
    )


def test_an_approval_lands_it_and_its_probe_goes_on_passing(space, old):
    outcome(space, old)
    decide(space, items_in(space, "held")[0], "approve")
    assert current(space) == [NEW] and {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_an_approved_pair_is_not_asked_about_again(space, old):
    outcome(space, old)
    decide(space, items_in(space, "held")[0], "approve")
    assert outcome(space, write(space, OLD)[0]) == "landed"


def test_a_rejected_pair_is_refused_from_then_on(space, old):
    outcome(space, old)
    decide(space, items_in(space, "held")[0], "reject")
    assert outcome(space, old) == "refused"


def test_undoing_the_decision_forgets_it(space, old):
    outcome(space, old)
    undo(space, decide(space, items_in(space, "held")[0], "reject"))
    assert outcome(space, old) == "held"


def test_an_erasure_takes_the_ruling_too(space, old):
    outcome(space, old)
    decide(space, items_in(space, "held")[0], "reject")
    erase(space, Target(memory_id=old.id), PERSON)
    assert not space.rulings.exists()


def test_a_change_that_also_has_a_sure_fault_is_refused(space, old):
    run = propose(space, rewrite([old], f"{NEW} The lobby has a new sofa."))
    assert (run.proposals.get().outcome, jobs.job(run)["unsure"]) == ("refused", False)


def test_an_update_that_may_answer_another_question_lands_once_approved(space):
    (old,) = write(space, "Henrike wohnt mit ihrer Familie in Kassel.")
    new = "Seit ihrem Umzug wohnt Henrike mit der Familie in Rostock."
    assert propose(space, update(old, new)).proposals.get().outcome == "held"
    decide(space, items_in(space, "held")[0], "approve")
    assert current(space) == [new]
