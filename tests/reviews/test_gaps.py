import pytest

from memconsole.core.errors import Conflict
from memconsole.core.notes import ScopeKey
from reviews import queues, today
from tests.helpers import as_shown, consolidate, current, day, decide, items_in, recalled, undo, write

ASKED = "Which kennel boards the dog?"


def ask(space, query, times=3):
    for _ in range(times):
        recalled(space, query, reinforce=True)


def test_a_query_that_keeps_finding_nothing_is_one_gap_until_it_finds_something(space, owner):
    write(space, "Invoices are sent as PDF.")
    ask(space, ASKED, 2)
    ask(space, "carry on")
    assert [item.title for item in items_in(space, "gap")] == ["carry on"]
    ask(space, ASKED.lower(), 2)
    assert [item.title for item in today.of(space, queues.counts(space)).decisions] == [ASKED]
    assert ASKED in as_shown(owner.get("/spaces/main/review/gap/"))
    write(space, "The dog boards at the Alder kennel.")
    ask(space, ASKED, 1)
    assert [item.title for item in items_in(space, "gap")] == ["carry on"]


def test_a_written_answer_is_recalled_in_its_scope_and_has_the_query_as_its_probe(space):
    (memory,) = write(space, "Invoices are sent as PDF.", scope=ScopeKey(user="ana"))
    ask(space, ASKED)
    decision = decide(space, items_in(space, "gap")[0], "edit", text="The dog stays at Alder's.", scope=memory.scope_id)
    assert recalled(space, ASKED, scope=ScopeKey(user="ana")) == ["The dog stays at Alder's."]
    assert space.probes.filter(questions=[ASKED]).exists() and not items_in(space, "gap")
    undo(space, decision)
    assert current(space) == [memory.text] and len(items_in(space, "gap")) == 1


def test_an_answer_is_not_written_into_a_mirror(mirror):
    ask(mirror, ASKED)
    with pytest.raises(Conflict, match="mirror"):
        decide(mirror, items_in(mirror, "gap")[0], "edit", text="The dog stays at Alder's.")


def test_a_dismissed_gap_does_not_come_back(space):
    ask(space, ASKED)
    decide(space, items_in(space, "gap")[0], "dismiss")
    ask(space, ASKED.upper())
    assert not items_in(space, "gap")


def test_a_query_that_finds_a_disputed_value_is_a_gap_whose_answer_settles_it(space, owner):
    for number, firm in enumerate(("Umber Studios", "Plover Press"), start=1):
        write(space, f"Saskia works at {firm}.", observed_at=day(number))
    consolidate(space)
    ask(space, "Where does Saskia work?")
    page = as_shown(owner.get("/spaces/main/review/gap/"))
    assert "a disputed value" in page and "Umber Studios" in page and "Plover Press" in page
    decide(space, items_in(space, "gap")[0], "edit", text="Saskia works at Heron Mill.")
    assert current(space) == ["Saskia works at Heron Mill."] and not items_in(space, "gap")
