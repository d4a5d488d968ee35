from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memconsole.core.errors import Conflict, Forbidden
from memconsole.core.vocabulary import Actor, ActorKind
from memconsole.probes import suite
from reviews import decisions, insights
from tests.helpers import (
    AGENT,
    PERSON,
    current,
    decide,
    forget,
    fresh,
    items_in,
    propose,
    recalled,
    undo,
    update,
    write,
    write_for_review,
)


def test_an_approval_holds_in_the_next_gate_run_and_can_be_undone(space):
    (memory,) = write_for_review(space, "The lift is serviced in May.")
    (item,) = items_in(space, "new")
    decision = decide(space, item, "approve")
    assert (items_in(space, "new"), decision.actor) == ([], "person:reviewer")
    assert propose(space, forget(memory), dry_run=True).proposals.get().outcome == "would be held"
    undo(space, decision)
    assert (len(items_in(space, "new")), bool(fresh(decision).undone_at)) == (1, True)
    assert propose(space, forget(memory)).changeset
    assert items_in(space, "new") == []  # its cause is gone


def test_an_edit_and_a_rejection_can_be_undone_and_are_counted(space):
    write_for_review(space, "The lift is serviced in May.", "The van is blue.")
    van, lift = items_in(space, "new")
    decide(space, van, "reject")
    edit = decide(
        space, lift, "edit", questions="When is the lift serviced?", claims=lift.cause.memory.text, kind="fact"
    )
    assert (fresh(lift.cause).status, suite.unprobed(space).count()) == ("passing", 1)
    assert insights.verdicts_by_author(space) == [{"probe_author": str(AGENT), "total": 2, "edited": 1, "rejected": 1}]
    undo(space, edit)
    assert [item.title for item in items_in(space, "new")] == [lift.title]


def test_a_probe_on_a_pinned_memory_returns_when_it_starts_to_fail(space):
    write_for_review(space, "Mia is allergic to nuts.", pinned=True)
    suite.run_all(space)
    typed = {"questions": "What is Mia allergic to?", "claims": "Mia is allergic to nuts.", "kind": "fact"}
    decide(space, items_in(space, "priority")[0], "edit", **typed, fails_if="Mia is not allergic to nuts.")
    suite.run_all(space)
    decide(space, items_in(space, "probes")[0], "approve")
    assert items_in(space, "priority") == []
    write(space, "Mia is not allergic to nuts.")
    suite.run_all(space)
    (failing,) = items_in(space, "priority")
    assert "and it fails" in failing.why


def test_rejecting_a_changed_answer_brings_the_earlier_fact_back_at_once(space):
    (old,) = write(space, "Billing runs on Postgres.")
    propose(space, update(old, "Billing runs on MySQL."))
    decision = decide(space, items_in(space, "changed")[0], "reject")
    assert (recalled(space, "billing database"), items_in(space, "changed")) == ([old.text], [])
    undo(space, decision)
    assert (current(space), len(items_in(space, "changed"))) == (["Billing runs on MySQL."], 1)


def test_of_reviewers_who_race_one_wins_and_the_others_are_told_who(space):
    write_for_review(space, "The lift is serviced in May.")
    (item,) = items_in(space, "new")

    def reviewer(number):
        try:
            return decide(space, item, "reject", Actor(ActorKind.PERSON, f"r{number}")).actor
        except Conflict as conflict:
            return str(conflict)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(reviewer, range(6)))
    winner = Actor.parse(space.decisions.get().actor).name
    assert sum(reply.startswith(f"{winner} decided this item") for reply in replies) == 5


def test_a_key_can_never_decide(space):
    write_for_review(space, "The lift is serviced in May.")
    with pytest.raises(Forbidden):
        decide(space, items_in(space, "new")[0], "approve", AGENT)


def test_bulk_decisions_leave_protected_memories_and_are_undone_together(space):
    write_for_review(space, "The lift is serviced in May.", "The van is blue.")
    write_for_review(space, "Mia is allergic to nuts.", pinned=True)
    seen = [decisions.SeenItem(i.queue, i.id, i.version) for i in items_in(space, "new") + items_in(space, "priority")]
    assert decisions.decide_many(space, seen, "approve", PERSON) == 2
    assert (len(items_in(space, "new")), len(items_in(space, "priority"))) == (0, 1)
    undo(space, decisions.last_of(space, PERSON))
    assert len(items_in(space, "new")) == 2
