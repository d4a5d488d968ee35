"""Probes that an LLM writes, answers and marks."""

import json
from pathlib import Path

import pytest

from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.linking import asking, cleanups
from memconsole.linking.folder import Folder
from memconsole.store.llm import Llm
from tests.helpers import (
    PERSON,
    as_shown,
    configure,
    consolidate,
    current,
    decide,
    fresh,
    items_in,
    objections,
    propose,
    rewrite,
    tables_holding,
    update,
)
from tests.helpers import write as remember
from tests.web.test_watching import data_folder, look, watch  # noqa: F401

RULE = "Security fixes ship at once, even on a Friday."
OTHER = "Releases of fixes are announced on the Friday list."
FREEZE = "Releases of fixes are frozen on the Friday list."
SITUATION = "A security patch is ready late on Friday. What do you do?"
RIGHT, WRONG = "Release it now.", "Wait for Monday."


def each(name, reply):
    return lambda data: {name: [reply(item, data) for item in data["items"]]}


def agent(question, data):
    memory = " ".join(data["memory"])
    return {"answer": RIGHT if "even on a Friday" in memory and "frozen" not in memory else WRONG}


@pytest.fixture
def llm(llm):
    def draft(note, data):
        said = (SITUATION, "ship at once", "The patch waits for Monday.") if RULE in note else ("", "", "")
        return {"is_situation": True, **dict(zip(("question", "must_say", "must_not_say"), said, strict=True))}

    llm.replies |= {"drafts": each("drafts", draft), "answers": each("answers", agent)}
    llm.replies["marks"] = each("marks", lambda case, data: {"why": "So it says.", "passes": case["answer"] == RIGHT})
    return llm


def sent(llm):
    return [json.loads(messages[-1]["content"]) for messages in llm.asked]


def approve(space):
    (item,) = [*items_in(space, "new"), *items_in(space, "priority")]
    decide(space, item, "approve")
    return fresh(item.cause)


@pytest.fixture
def other(space, llm):
    _, other = remember(space, RULE, OTHER)
    consolidate(space)
    space.memories.update(protection="")
    return other


def test_a_situation_arrives_in_the_queue_with_its_answers(space, llm, other, owner):
    (item,) = items_in(space, "new")
    probe = item.cause
    assert (probe.kind, probe.question, probe.answer) == ("situation", SITUATION, "ship at once")
    assert (probe.fails_if, probe.status, probe.weak) == ("The patch waits for Monday.", "passing", False)
    given = [(sorted(data["memory"]), data["items"]) for data in sent(llm) if "memory" in data]
    assert given == [([OTHER, RULE], [SITUATION]), ([], [SITUATION])]
    for address in (f"probes/{probe.id}/", "review/new/"):
        page = as_shown(owner.get(f"/spaces/main/{address}"))
        assert RIGHT in page and "With no memory: wrong" in page and RULE in page
    listed = owner.get("/spaces/main/probes/").context["page"]
    assert list(listed) == [probe] and consolidate(space).llm["calls"] == 0


def test_only_an_approved_probe_stops_a_change_and_only_after_two_wrong_answers(space, llm, other):
    assert propose(space, update(other, FREEZE), dry_run=True).gate == "passed"
    approve(space)
    run = propose(space, update(other, FREEZE))
    assert (run.gate, current(space)) == ("failed", [OTHER, RULE])
    assert f"answered “{RIGHT}” before. Asked twice, it now answers “{WRONG}”" in objections(run)

    llm.replies["answers"] = each("answers", lambda _, data: {"answer": RIGHT if data["attempt"] == 2 else WRONG})
    assert propose(space, rewrite([other], "Releases of fixes get announced on the Friday list.")).changeset


def test_a_change_waits_for_a_person_while_the_llm_is_down(space, llm, other):
    approve(space)
    llm.status = 400
    run = propose(space, update(other, FREEZE))
    assert not run.changeset and "could not be asked" in objections(run)
    decide(space, items_in(space, "held")[0], "approve")
    assert FREEZE in current(space)


def test_a_probe_that_is_answered_with_no_memory_is_weak_and_stops_nothing(space, llm):
    llm.replies["answers"] = each("answers", lambda _, data: {"answer": WRONG if "frozen" in str(data) else RIGHT})
    _, other = remember(space, RULE, OTHER)
    consolidate(space)
    assert approve(space).weak and propose(space, update(other, FREEZE), dry_run=True).gate == "passed"


def test_a_plain_write_that_turns_the_answer_comes_to_a_person_and_erasure_reaches_the_answers(space, other, owner):
    probe = approve(space)
    (freeze,) = remember(space, "All patches are frozen on Friday.")
    asking.take_a_turn(Llm.of(fresh(space)))
    assert [item.cause for item in items_in(space, "priority")] == [probe] and fresh(probe).history.last().regressed
    page = as_shown(owner.get(f"/spaces/main/probes/{probe.id}/"))
    assert f"Answer before</h3> <p>{RIGHT}" in page and f"scripted</h3> <p>{WRONG}" in page
    erase(space, Target(freeze.id), PERSON)
    assert tables_holding(WRONG) == []


def test_a_clean_up_that_would_turn_an_answer_cannot_be_written(owner, llm, write):
    write("memory-bank/notes.md", f"- {RULE}\n- The van is blue.\n- The lift is slow.\n- The van is blue.\n")
    space = watch(owner, "memory-bank")
    look(space)
    configure(space, use_llm=True)
    llm.replies["answers"] = each("answers", lambda _, data: {"answer": RIGHT if str(data).count("van") > 1 else WRONG})
    asking.answer_probes()
    approve(space)
    cleanups.work_out(space.pk)
    (broken,) = cleanups.read(space).broken_probes
    assert SITUATION in broken and RIGHT in broken and WRONG in broken


FILLER = "\n" * 200
INDEXES = {
    "in the index": (f"- {RULE}\n- The van is blue.\n{FILLER}", f"- The van is blue.\n{FILLER}- {RULE}\n", ""),
    "in a topic": (f"- [Shipping](shipping.md)\n{FILLER}", f"{FILLER}- [Shipping](shipping.md)\n", RULE),
}


@pytest.mark.parametrize("where", INDEXES)
def test_a_rule_that_is_moved_past_the_load_limit_fails_though_its_claim_is_kept(owner, llm, write, where):
    before, after, topic = INDEXES[where]
    write(".claude/memory/MEMORY.md", before)
    write(".claude/memory/shipping.md", topic or "Parcels go by rail.")
    space = watch(owner, ".claude/memory")
    look(space)
    configure(space, use_llm=True)
    asking.answer_probes()
    probe = approve(space)
    assert asking.broken_by(Folder(space), {"MEMORY.md": f"# Notes\n{before}".encode()}) == []
    assert [one.probe for one in asking.broken_by(Folder(space), {"MEMORY.md": after.encode()})] == [probe]

    Path(".claude/memory/MEMORY.md").write_text(after)
    look(space)
    assert fresh(probe).status == "passing"
    asking.take_a_turn(Llm.of(fresh(space)))
    assert fresh(probe).status == "failing" and [item.cause for item in items_in(space, "priority")] == [probe]
