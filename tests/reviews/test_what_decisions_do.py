"""After each verdict, recall and the audit trail say what the person decided."""

import pytest

from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.probes import editing, suite
from memconsole.probes.models import Probe
from reviews import decisions, queues, thin, today
from tests.helpers import (
    PERSON,
    as_shown,
    configure,
    consolidate,
    day,
    decide,
    forget,
    fresh,
    items_in,
    propose,
    recalled,
    rewrite,
    undo,
    update,
    write,
    write_for_review,
)

OLD, NEW = "Refunds are capped at €500.", "Refunds are capped at €2,000."
MINE, ASKED = "Refunds are capped at €800.", "What is the cap on refunds?"


def both(space, **options):
    write(space, OLD, observed_at=day(1), **options)
    write(space, NEW, observed_at=day(5))
    consolidate(space)


def held(space):
    both(space, pinned=True)


def conflict(space):
    configure(space, conflict_policy="ask")
    both(space)


def low(space):
    write(space, NEW, observed_at=day(5), confidence=0.1)
    thin.assess(space)


def new(space):
    write_for_review(space, NEW, observed_at=day(5))


def priority(space):
    write_for_review(space, NEW, observed_at=day(5), pinned=True)


CAUSES = {"held": held, "automatic": both, "changed": both, "conflict": conflict, "thin": low}
CAUSES |= {"new": new, "priority": priority}


@pytest.mark.parametrize(
    ("queue", "verdict", "now", "then"),
    [
        ("held", "approve", [NEW], [NEW]),
        ("held", "reject", [OLD], [OLD]),
        ("automatic", "approve", [NEW], [NEW]),
        ("automatic", "reject", [OLD], [OLD]),
        ("changed", "approve", [NEW], [NEW]),
        ("changed", "reject", [OLD], [OLD]),
        ("conflict", "keep newer", [NEW], [NEW]),
        ("conflict", "keep older", [OLD], [OLD]),
        ("conflict", "keep both", [NEW, OLD], [NEW, OLD]),
        ("conflict", "edit", [MINE], [NEW, OLD]),
        ("thin", "approve", [NEW], [NEW]),
        ("thin", "edit", [MINE], [MINE]),
        ("thin", "reject", [], []),
        ("new", "approve", [NEW], [NEW]),
        ("new", "reject", [NEW], [NEW]),
        ("priority", "approve", [NEW], [NEW]),
        ("priority", "reject", [NEW], [NEW]),
    ],
)
def test_what_recall_gives_now_and_as_of_the_newer_value(space, queue, verdict, now, then):
    CAUSES[queue](space)
    decide(space, items_in(space, queue)[0], verdict, text=MINE)
    consolidate(space)
    assert (sorted(recalled(space, ASKED)), sorted(recalled(space, ASKED, as_of=day(9)))) == (now, then)


def test_undoing_the_rejection_of_a_held_update_brings_the_newer_value_back(space):
    held(space)
    undo(space, decide(space, items_in(space, "held")[0], "reject"))
    assert recalled(space, ASKED) == [NEW, OLD] and items_in(space, "held")


def test_an_approved_held_update_is_not_asked_about_again(space):
    held(space)
    decide(space, items_in(space, "held")[0], "approve")
    assert items_in(space, "changed") == []


@pytest.mark.parametrize(("first", "second"), [("changed", "automatic"), ("automatic", "changed")])
def test_a_changed_answer_and_its_spot_check_are_one_question(space, first, second):
    both(space)
    assert "automatic" not in [item.queue.name for item in today.of(space, queues.counts(space)).items]
    decide(space, items_in(space, first)[0], "approve")
    assert items_in(space, second) == []


def test_a_persons_must_not_return_probe_that_starts_failing_is_queued(space):
    (van,) = write(space, "The van is blue.")
    probe = Probe(space=space, scope=van.scope)
    decisions.write_probe(probe, editing.Content([ASKED], fails_if=NEW), PERSON)
    assert items_in(space, "priority") == []
    write(space, NEW)
    suite.run_all(space)
    assert [item.id for item in items_in(space, "priority")] == [probe.id]


def trail(owner):
    return " ".join(owner.get("/spaces/main/review/trail/").text.split())


def test_the_trail_shows_the_rejected_value_as_what_was_proposed(space, owner):
    held(space)
    decide(space, items_in(space, "held")[0], "reject")
    assert f"Update: {OLD} → {NEW}" in trail(owner)


def test_the_trail_says_when_the_gate_refused_an_approval(space, owner):
    (van,) = write(space, "The van is blue.", pinned=True)
    propose(space, forget(van))
    content = editing.Content(["Van colour?"], [van.probes.get().expected[0]])
    decisions.write_probe(Probe(space=space, scope=van.scope), content, PERSON)
    decide(space, items_in(space, "held")[0], "approve")
    assert "The gate refused it" in trail(owner)


def edit(space, probe, question):
    content = {"questions": question, "claims": NEW, "answer": "€2,000", "kind": "fact"}
    return decide(space, queues.PROBES.item(fresh(probe)), "edit", **content)


def test_the_trail_keeps_the_wording_of_each_edit(space, owner):
    probe = write(space, NEW)[0].probes.get()
    for question in ("How much can be refunded?", "What is the limit?"):
        edit(space, probe, question)
    assert trail(owner).count("How much can be refunded?") == 2  # saved by one edit, and put to the next


def test_edits_can_be_undone_one_after_another(space):
    probe = write(space, NEW)[0].probes.get()
    for question in ("How much can be refunded?", "What is the limit?"):
        edit(space, probe, question)
    for _ in range(2):
        undo(space, decisions.last_of(space, PERSON))
    assert fresh(probe).questions == probe.questions and not decisions.last_of(space, PERSON)


def test_a_final_decision_does_not_hide_the_ones_before_it(space):
    write_for_review(space, NEW, "The password is tulip4tulip")
    approval = decide(space, items_in(space, "new")[0], "approve")
    decide(space, items_in(space, "quarantine")[0], "erase")
    assert decisions.last_of(space, PERSON) == approval


def test_a_decision_that_has_been_built_on_fails_to_undo_once(space):
    low(space)
    decision = decide(space, items_in(space, "thin")[0], "edit", text=MINE)
    propose(space, rewrite([space.memories.get(state="current")], "The cap on refunds is €800."))
    with pytest.raises(Conflict):
        undo(space, decision)
    assert decisions.last_of(space, PERSON) is None


def test_the_undo_button_says_what_it_will_undo(space, owner):
    new(space)
    decide(space, items_in(space, "new")[0], "approve", person=Actor(ActorKind.PERSON, "owner"))
    assert "Undo: approve “Refunds are capped at" in as_shown(owner.get("/spaces/main/review/"))


def test_a_probes_page_warns_the_second_reviewer(space, owner):
    probe = write(space, NEW)[0].probes.get()
    seen = queues.PROBES.item(probe)
    decide(space, seen, "approve")
    reply = owner.post("/spaces/main/probes/retire/", {"seen": seen.token})
    assert "reviewer decided this item after you opened it" in reply.text and fresh(probe).active


def test_rejecting_an_agents_held_update_leaves_the_memory(space):
    propose(space, update(write(space, OLD, pinned=True)[0], NEW))
    decide(space, items_in(space, "held")[0], "reject")
    assert recalled(space, ASKED) == [OLD]
