"""A person's own corrections land, and lose nothing unsaid."""

import pytest

from consolidation import runs
from memconsole.core.errors import Conflict
from memconsole.core.vocabulary import ConflictPolicy
from memconsole.probes import suite
from reviews import decisions, thin
from tests.helpers import AGENT, configure, consolidate, current, day, decide, items_in, propose, rewrite, write

BACKED_UP = "It is backed up every night."


def conflict(space, older, newer):
    configure(space, conflict_policy=ConflictPolicy.ASK)
    write(space, older, observed_at=day(1))
    write(space, newer, observed_at=day(9))
    consolidate(space)
    return items_in(space, "conflict")[0]


def test_keep_newer_keeps_a_sentence_that_leaned_on_the_older_fact(space):
    older = "The billing service runs on Postgres. It is backed up every night."
    decide(space, conflict(space, older, "The billing service runs on MySQL."), "keep newer")
    assert f"The billing service runs on MySQL. {BACKED_UP}" in current(space) and "Postgres" not in str(current(space))


def test_keep_older_keeps_a_sentence_that_leaned_on_the_newer_fact(space):
    newer = "The billing service runs on MySQL. It is backed up every night."
    decide(space, conflict(space, "The billing service runs on Postgres.", newer), "keep older")
    assert f"The billing service runs on Postgres. {BACKED_UP}" in current(space) and "MySQL" not in str(current(space))


def test_correcting_a_thin_memory_can_remove_one_false_sentence(space):
    write(space, "The van is blue. The lift is broken.", confidence=0.1)
    thin.assess(space)
    decide(space, items_in(space, "thin")[0], "edit", text="The van is blue.")
    assert current(space) == ["The van is blue."]


@pytest.fixture
def refused(space, owner):
    (memory,) = write(space, "Send reports weekly, as CSV.")
    owner.post(f"/spaces/main/memories/{memory.id}/edit/", {"op": "rewrite", "text": "Send reports weekly."})
    runs.work_through(space.pk)
    return space.runs.get()


def overrule(owner, run, reason):
    reply = owner.post(f"/spaces/main/runs/{run.id}/overrule/", {"reason": reason})
    runs.work_through(run.space_id)
    return reply


def test_a_reviewer_can_overrule_the_refusal_of_their_edit(space, owner, refused):
    assert "Overrule the gate" in owner.get(f"/spaces/main/runs/{refused.id}/").text
    overrule(owner, refused, "Any format will do now.")
    assert current(space) == ["Send reports weekly."]
    assert {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_the_ledger_shows_the_reason(space, owner, refused):
    overrule(owner, refused, "Any format will do now.")
    revision = space.changesets.latest("revision").revision
    assert "Any format will do now." in owner.get(f"/spaces/main/ledger/{revision}/").text


def test_overruling_needs_a_reason(space, owner, refused):
    overrule(owner, refused, " ")
    assert current(space) == ["Send reports weekly, as CSV."]


def test_an_agents_refused_change_cannot_be_overruled(space):
    run = propose(space, rewrite(write(space, "Send reports weekly, as CSV."), "Send reports weekly."))
    with pytest.raises(Conflict):
        decisions.overrule(run.proposals.get(), AGENT, "I know best.")
