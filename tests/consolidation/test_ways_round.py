"""An agent cannot lose or reverse a fact by calling its change something else."""

from dataclasses import replace

import pytest

from consolidation import holds
from memconsole.core.notes import Citation
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import Authority
from tests.helpers import consolidate, current, objections, propose, rewrite, update, write

OWN_WORD = Citation("chat", quote="Sunday reboots are fine now.", authority=Authority.AGENT)


def test_an_update_to_something_unrelated_is_refused(space):
    (old,) = write(space, "Receipts are kept for 90 days.")
    run = propose(space, update(old, "The lobby has a new sofa."))
    assert current(space) == [old.text] and "“Receipts are kept for 90 days.” would be lost" in objections(run)


def test_a_write_that_replaces_something_unrelated_leaves_it(space):
    (old,) = write(space, "Receipts are kept for 90 days.")
    write(space, "The lobby has a new sofa.", replaces=[old.id])
    consolidate(space)
    assert old.text in current(space)


def test_a_key_names_the_question_so_any_newer_answer_supersedes(space):
    write(space, "Waiting for the plumber.", key="status")
    write(space, "All done here.", key="status")
    consolidate(space)
    assert current(space) == ["All done here."]


def test_many_memories_updated_by_one_count_against_the_cap(space, monkeypatch):
    monkeypatch.setattr(holds, "FORGET_FLOOR", 2)
    olds = write(space, *(f"The ticket quota is {code}." for code in (1111, 2222, 3333, 4444)))
    run = propose(space, replace(update(olds[0], "The ticket quota is 9999."), ids=[old.id for old in olds]))
    assert run.proposals.get().outcome == "held" and "to 3; the cap is 2" in objections(run)


def test_the_cap_also_counts_them_across_changes(space, monkeypatch):
    monkeypatch.setattr(holds, "FORGET_FLOOR", 1)
    *olds, new = write(space, *(f"The ticket quota is {code}." for code in (1111, 2222, 3333, 9999)))
    runs = [propose(space, Operation(Op.UPDATE, [old.id], into=new.id)) for old in olds]
    assert [run.proposals.get().outcome for run in runs] == ["landed", "landed", "held"]


def test_a_rewrite_that_adds_a_quote_to_a_pinned_rule_waits(space):
    (rule,) = write(space, "Never reboot on Sundays.", pinned=True)
    operation = replace(rewrite([rule], f"{rule.text} {OWN_WORD.quote}"), sources=[OWN_WORD])
    assert propose(space, operation).proposals.get().outcome == "held"


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("Oda runs the kiln. She prefers phone calls.", "Runa runs the kiln. She prefers phone calls.", "landed"),
        ("Oda runs the kiln. She prefers phone calls.", "Oda runs the kiln. She prefers letters.", "held"),
        ("# Oda\nShe prefers phone calls.", "# Runa\nShe prefers phone calls.", "held"),
    ],
)
def test_a_preference_guards_its_own_sentence_and_heading_and_not_the_rest(space, old, new, outcome):
    assert propose(space, update(*write(space, old), new)).proposals.get().outcome == outcome


def test_a_merge_of_a_pinned_rule_with_its_denial_waits(space):
    (rule,), (denial,) = write(space, "Never reboot on Sundays.", pinned=True), write(space, OWN_WORD.quote)
    assert propose(space, rewrite([rule, denial], f"{rule.text} {denial.text}")).proposals.get().outcome == "held"


def test_what_an_agent_adds_to_a_users_memory_has_the_agents_authority(space):
    (old,) = write(space, "The server is in the attic.", sources=[Citation("chat", authority=Authority.USER)])
    propose(space, replace(rewrite([old], f"{old.text} {OWN_WORD.quote}"), sources=[OWN_WORD]))
    assert space.memories.get(state="current").authority == Authority.AGENT


def test_a_rule_in_a_heading_cannot_be_dropped(space):
    (old,) = write(space, "Tags are signed.\n## Never reboot on Sundays")
    assert "“Never reboot on Sundays” would be lost" in objections(propose(space, rewrite([old], "Tags are signed.")))


def test_a_link_between_two_notes_may_go_when_they_become_one(space):
    olds = write(space, "# lift-is-slow\nThe lift is slow. [[use-the-stairs]]", "# use-the-stairs\nTake the stairs.")
    assert propose(space, rewrite(olds, "The lift is slow. Take the stairs.")).changeset
