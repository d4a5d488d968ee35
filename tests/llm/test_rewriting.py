"""The loop of a run with a writer: cluster, rewrite, gate, repair, publish."""

import json
import shlex

import pytest

from consolidation import submit
from consolidation.models import Trigger
from consolidation.proposers import clusters
from consolidation.tasks import SCHEDULER
from memconsole.store.llm import writes_locally
from tests.helpers import configure, consolidate, current, decide, finish, fresh, items_in, write

NOTES = [
    "The nightly backup of the shop database starts at 02:00.",
    "The nightly backup of the shop database is written to `/srv/backups`.",
    "The nightly backup of the shop database is kept for 35 days.",
]
FAITHFUL = "The shop database's nightly backup starts at 02:00, is written to `/srv/backups` and is kept for 35 days."
LACKS_ONE = "The shop database's nightly backup starts at 02:00 and is written to `/srv/backups`."
LACKS_TWO = "The shop database's nightly backup starts at 02:00."


def writes(llm, *tries):
    """Returns what the writer is then asked."""
    left, asked = list(tries), []
    llm.replies["texts"] = lambda data: asked.append(data) or {"texts": [left.pop(0)]}
    return asked


def test_a_faithful_rewrite_lands_and_is_not_rewritten_again(space, llm):
    write(space, *NOTES)
    asked = writes(llm, FAITHFUL)
    consolidate(space)
    consolidate(space)
    assert current(space) == [FAITHFUL] and asked == [{"notes": NOTES}] and not items_in(space, "repaired")


@pytest.mark.parametrize("auto_accept", [False, True])
def test_a_rewrite_made_overnight_waits_for_a_yes_unless_the_space_says_otherwise(space, llm, auto_accept):
    configure(space, auto_accept=auto_accept)
    write(space, *NOTES)
    writes(llm, FAITHFUL)
    finish(submit.consolidation(space, SCHEDULER, trigger=Trigger.SCHEDULE))
    if not auto_accept:
        assert current(space) == sorted(NOTES)
        decide(space, *items_in(space, "held"), "approve")
    assert current(space) == [FAITHFUL]


def test_a_refusal_goes_back_to_the_writer_twice_and_what_then_passes_is_shown_to_a_person(space, llm):
    write(space, *NOTES)
    asked = writes(llm, LACKS_TWO, LACKS_ONE, FAITHFUL)
    consolidate(space)
    assert current(space) == [FAITHFUL] and [data["lost"] for data in asked[1:]] == [NOTES[1:], NOTES[2:]]

    (repaired,) = items_in(space, "repaired")
    decide(space, repaired, "reject")
    assert current(space) == sorted(NOTES) and clusters.worth_rewriting(space) == []


def test_what_cannot_be_repaired_is_stopped_and_left_to_an_agent(space, llm, owner):
    write(space, *NOTES)
    writes(llm, "Backups are fun.", "Backups are great fun.")
    run = consolidate(space)
    assert current(space) == sorted(NOTES) and "What was stopped" in owner.get(f"/spaces/main/runs/{run.id}/").text
    assert clusters.worth_rewriting(space, for_a_run=True) == [] and len(clusters.worth_rewriting(space)) == 1


def test_a_cluster_that_the_writer_cannot_shorten_is_not_put_to_it_again(space, llm):
    write(space, *NOTES)
    asked = writes(llm, " ".join(NOTES))
    assert not consolidate(space).proposals.exists() and not consolidate(space).proposals.exists() and len(asked) == 1


def test_a_shared_heading_is_kept_by_code(space, llm):
    write(space, *(f"# Operations\n{note}" for note in NOTES))
    asked = writes(llm, FAITHFUL)
    consolidate(space)
    assert current(space) == [f"# Operations\n{FAITHFUL}"] and asked == [{"notes": NOTES}]


def test_the_local_writer_follows_the_variable_unless_the_space_has_its_own_setting(space, owner, monkeypatch):
    assert not writes_locally(space) and "3.5 GB" in owner.get("/spaces/main/settings/").text
    owner.post("/spaces/main/settings/local-writer/", {"on": ""})
    assert writes_locally(fresh(space))
    monkeypatch.setenv("MEMCONSOLE_LOCAL_LLM", "1")
    owner.post("/spaces/main/settings/local-writer/", {"off": ""})
    assert not writes_locally(fresh(space))
    configure(space, local_llm=None)
    assert writes_locally(space) and not consolidate(space).llm  # it only words questions


def test_a_command_is_the_llm_even_if_it_fences_its_reply(space, monkeypatch):
    reply = f"Sure:\n```json\n{json.dumps({'texts': [FAITHFUL]})}\n```"
    monkeypatch.setenv("MEMCONSOLE_LLM_COMMAND", shlex.join(["printf", "%s", reply]))
    configure(space, use_llm=True)
    write(space, *NOTES)
    assert consolidate(space).llm["model"] == "printf" and current(space) == [FAITHFUL]
