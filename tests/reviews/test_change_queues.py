import pytest

from memconsole.probes import editing, suite
from memconsole.store.models import Space
from memconsole.text.split import Claim
from tests.helpers import (
    PERSON,
    consolidate,
    current,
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
)


@pytest.mark.parametrize(
    ("before", "proposed", "landed", "method"),
    [
        (
            ["Reports go out weekly, as CSV.", "Ida writes the reports."],
            "Reports go out weekly. Ida writes the reports.",
            "Reports go out weekly, as CSV. Ida writes the reports.",
            "restored",
        ),
        (
            ["The sync sometimes fails.", "Ida owns the sync."],
            "The sync always fails. Ida owns the sync. Ida is leaving.",
            "The sync sometimes fails. Ida owns the sync.",
            "weakened",
        ),
    ],
    ids=["restore", "weaken"],
)
def test_a_lossy_rewrite_is_repaired_lands_and_can_be_reverted_from_its_queue(space, before, proposed, landed, method):
    run = propose(space, rewrite(write(space, *before), proposed), repair=True)
    (item,) = items_in(space, "repaired")
    assert (run.gate, current(space)) == ("failed", [landed])
    assert item.cause.repair["methods"][0].startswith(method)
    assert item.cause.repair["report"]["steps"][0]["after"][0]["text"] == proposed
    decide(space, item, "reject")
    assert (current(space), items_in(space, "repaired")) == (sorted(before), [])


def test_a_merge_that_buries_an_answer_is_split(space):
    keys, rest, _ = write(
        space,
        "The spare key is with Wilma.",
        "The boiler is serviced in May by Hartmann Heating. Recycling is collected on Tuesdays.",
        "The spare tyre is in the boot.",
    )
    Space.objects.update(probe_k=1)
    editing.revise(
        keys.probes.get(), editing.Content(["Where is the spare key kept?"], [Claim(keys.text)]), shown=1, person=PERSON
    )
    write(space, "A spare key can be cut at the hardware shop.")
    assert fresh(keys.probes.get()).id in {probe.id for probe in suite.run_all(space) if probe.status == "passing"}
    run = propose(space, rewrite([rest, keys], f"{rest.text} {keys.text}"), repair=True)
    assert run.proposals.get().repair["methods"] == ["split it into one memory a claim"]
    assert recalled(space, "Where is the spare key kept?", k=1) == [keys.text]


def test_a_repair_that_would_only_give_the_original_back_is_a_refusal(space):
    (memory,) = write(space, "Reports go out weekly, as CSV.")
    assert propose(space, rewrite([memory], "Reports go out weekly."), repair=True).proposals.get().outcome == "refused"


def test_a_held_change_is_one_item_however_often_it_is_sent(space):
    (memory,) = write(space, "Mia is allergic to nuts.", pinned=True)
    for _ in range(3):
        propose(space, forget(memory))
    (item,) = items_in(space, "held")
    decision = decide(space, item, "approve")
    assert (recalled(space, "allergy"), items_in(space, "held")) == ([], [])
    undo(space, decision)
    assert (current(space), len(items_in(space, "held"))) == ([memory.text], 1)


def test_an_approved_change_is_gated_again(space):
    (zone,) = write(space, "Ike works on Lisbon time.", pinned=True)
    (boss,) = write(space, "The user's boss is Ike.")
    propose(space, forget(zone))
    hops = editing.Content(["Which time does the user's boss work on?"], [Claim(boss.text), Claim(zone.text)])
    editing.revise(boss.probes.get(), hops, shown=1, person=PERSON)
    assert decide(space, items_in(space, "held")[0], "approve").run.gate == "failed"
    assert fresh(zone).is_current


def test_a_held_item_closes_when_its_memory_has_gone(space):
    (memory,) = write(space, "Mia is allergic to nuts.", pinned=True)
    propose(space, forget(memory))
    propose(space, update(memory, "Mia is allergic to soy."), actor=PERSON)
    assert items_in(space, "held") == []


def test_rejecting_a_spot_check_reverts_that_change_alone(space):
    write(space, "Odile signs the leases.", "The leases are signed by Odile.")
    write(space, "Priya manages the mobile team.", "The mobile team is managed by Priya.")
    consolidate(space)
    (leases,) = [item for item in items_in(space, "automatic") if "leases" in item.title]
    decide(space, leases, "reject")
    assert current(space) == [
        "Odile signs the leases.",
        "Priya manages the mobile team.",
        "The leases are signed by Odile.",
    ]
    assert (len(items_in(space, "automatic")), consolidate(space).changeset) == (1, None)
