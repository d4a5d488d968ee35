from consolidation import submit
from memconsole.core.notes import Citation
from memconsole.probes import editing, suite
from memconsole.text.split import Claim
from tests.helpers import (
    PERSON,
    consolidate,
    current,
    day,
    finish,
    forget,
    fresh,
    objections,
    propose,
    rewrite,
    update,
    write,
)


def revert(changeset):
    return finish(submit.revert(changeset, PERSON))


def test_a_revert_restores_keeps_later_writes_and_is_remembered(space):
    (keeper,) = write(space, "Odile signs the leases.", sources=[Citation("a")], observed_at=day(1))
    (twin,) = write(space, "The leases are signed by Odile.", sources=[Citation("b")], observed_at=day(5))
    folded = consolidate(space).changeset
    write(space, "The lift is broken.")

    assert revert(folded).changeset.reverts == folded
    assert current(space) == [keeper.text, twin.text, "The lift is broken."]
    assert (fresh(keeper).last_observed_at, keeper.sources.get().ref) == (day(1), "a")
    assert (twin.successions.count(), twin.probes.get().active) == (0, True)
    assert "already been reverted" in objections(revert(folded))

    write(space, "It is Odile who signs the leases.")
    consolidate(space)
    assert fresh(keeper).is_current and fresh(twin).is_current


def test_reverting_an_update_brings_back_the_fact_and_its_probe(space):
    (old,) = write(space, "Billing runs on Postgres.")
    revert(propose(space, update(old, "Billing runs on MySQL.")).changeset)
    assert (current(space), fresh(old).valid_until) == ([old.text], None)
    assert [(probe.answer, probe.as_of, probe.status) for probe in suite.run_all(space)] == [
        ("Postgres", None, "passing")
    ]


def test_a_change_that_was_built_on_is_reverted_in_order(space):
    (old,) = write(space, "Priya manages the mobile team.")
    first = propose(space, rewrite([old], "The mobile team is managed by Priya.")).changeset
    second = propose(
        space, update(space.memories.get(state="current"), "The mobile team is managed by Noor.")
    ).changeset
    assert "Revision 3 replaced" in objections(revert(first))
    revert(second)
    revert(first)
    assert current(space) == [old.text]


def test_a_memory_written_again_is_not_doubled_or_taken_away(space):
    (memory,) = write(space, "The lift is broken.")
    forgotten = propose(space, forget(memory)).changeset
    write(space, "The lift is broken.")
    revert(forgotten)
    assert current(space) == ["The lift is broken."]


def test_an_undone_write_can_be_made_again(space):
    write(space, "The lift is broken.", sources=[Citation("notes.md")])
    revert(space.changesets.get())
    assert current(space) == []
    write(space, "The lift is broken.", sources=[Citation("notes.md")])
    assert current(space) == ["The lift is broken."]


def test_a_revert_that_breaks_a_probe_waits_until_a_person_accepts_that(space):
    (boss,) = write(space, "The user's boss is Ike.")
    (zone,) = write(space, "Ike works on Lisbon time.")
    hops = editing.Content(["Which time does the user's boss work on?"], [Claim(boss.text), Claim(zone.text)])
    editing.revise(boss.probes.get(), hops, shown=1, person=PERSON)
    held = revert(space.changesets.get(revision=2)).proposals.get(outcome="held")
    finish(submit.approve(held, PERSON))
    assert current(space) == [boss.text]
