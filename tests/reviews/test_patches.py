"""After any update, and any decision on it, the facts that it did not touch stand, and one value of the one it did."""

from collections import Counter
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memconsole.remembering.remember import pin
from memconsole.store import spaces
from reviews import today
from tests.helpers import (
    PERSON,
    as_shown,
    configure,
    consolidate,
    current,
    day,
    decide,
    items_in,
    objections,
    propose,
    recalled,
    undo,
    update,
    write,
)  # fmt: skip

# A fact, its question, and two values.
FACTS = [
    ("The invoice currency is {}.", "Which currency are invoices in?", "dollars", "euros"),
    ("The depot's rent is {} a month.", "How much is the depot's rent?", "$400", "$950"),
    ("The weekly retro is on {}.", "When is the weekly retro?", "Fridays", "Tuesdays"),
    ("The delivery van is insured with {}.", "Who insures the delivery van?", "Ardent", "Norvik"),
    ("The upload limit is {}.", "What is the upload limit?", "10 MB", "25 MB"),
]
NAMES = (f"generated-{number}" for number in count())
ROUTES = ("changeset", "key", "replaces", "found by a run", "asked about")


def said(facts, value=0):
    return " ".join(form.format(values[value]) for form, _, *values in facts)


def updated(space, route, old, patched, added, *, pinned):
    """Writes the old note, and then the new value of one of its facts by the route."""
    key = {"key": "office"} if route == "key" else {}
    (memory,) = write(space, said(old), observed_at=day(1), **key)
    if pinned:
        pin(memory, PERSON, pinned=True)
    if route == "changeset":
        whole = said(old).replace(said([patched]), said([patched], 1))
        return propose(space, update(memory, f"{whole} {said(added)}".strip()))
    configure(space, conflict_policy="ask" if route == "asked about" else "recency")
    naming = {"replaces": [memory.id]} if route == "replaces" else key
    write(space, f"{said([patched], 1)} {said(added)}".strip(), observed_at=day(2), **naming)
    return consolidate(space)


def test_untouched_facts_are_recalled_and_one_value_of_the_patched_one(space):
    decided = Counter()

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(
        facts=st.permutations(FACTS),
        sizes=st.tuples(st.integers(1, 3), st.integers(0, 2), st.integers(0, 2)),
        route=st.sampled_from(ROUTES),
        flags=st.tuples(st.booleans(), st.booleans(), st.booleans(), st.booleans()),
    )
    def check(facts, sizes, route, flags):
        space, (pinned, agrees, spot_check, undoes) = spaces.find_or_create(next(NAMES)), flags
        old, added = facts[: sizes[0]], facts[3 : 3 + sizes[1]]
        patched = old[sizes[2] % len(old)]
        updated(space, route, old, patched, added, pinned=pinned)

        def holds(value):
            _, question, *values = patched
            found = " ".join(recalled(space, question))
            assert [one for one in values if one in found] == [values[value]]
            is_waiting = route == "changeset" and pinned and not value  # the whole change is still outside
            for fact in (one for one in (*old, *([] if is_waiting else added)) if one is not patched):
                assert said([fact]) in " ".join(recalled(space, fact[1]))

        names = ("held", "conflict", *(["automatic"] * spot_check), "changed")
        item = next((item for name in names for item in items_in(space, name)), None)
        before = current(space)
        if not item or item.queue.name in ("automatic", "changed"):
            holds(1)
        if item:
            verdicts = ("keep older", "keep newer") if item.queue.name == "conflict" else ("reject", "approve")
            shown = {choice.verdict: texts for choice, texts in item.choices_for(PERSON)}[verdicts[agrees]]
            decision = decide(space, item, verdicts[agrees])
            decided[item.queue.name, agrees] += 1
            holds(int(agrees))
            assert set(shown) <= set(current(space))
            assert agrees or set(current(space)) - set(before) <= {*shown, said(old)}
            if undoes and decision.undo is not None:
                undo(space, decision)
                assert current(space) == before

    check()
    assert {name for name, agrees in decided if not agrees} == {"held", "conflict", "automatic", "changed"}


def test_the_changed_queue_shows_the_patch_and_what_rejecting_stores(space, owner):
    (memory,) = write(space, "The invoice currency is dollars.")
    propose(space, update(memory, "Invoices go to Helga Berg. The invoice currency is euros."))
    (item,) = items_in(space, "changed")
    assert item.title == "The invoice currency is dollars. → The invoice currency is euros."
    back = "Invoices go to Helga Berg. The invoice currency is dollars."
    assert back in as_shown(owner.get("/spaces/main/review/changed/"))
    decide(space, item, "reject")
    assert current(space) == [back]


def test_rejecting_like_changes_rejects_each(space):
    (memory,) = write(space, said(FACTS[:2]))
    propose(space, update(memory, said(FACTS[:2], 1)))
    (item,) = today._grouped(items_in(space, "changed"))
    decision = decide(space, item, "reject", alike=item.alike)
    assert len(item.all) == 2 and current(space) == [said(FACTS[:2])]
    undo(space, decision)
    assert current(space) == [said(FACTS[:2], 1)]


def test_keeping_the_oldest_of_three_values_leaves_the_other_two_in_dispute(space):
    configure(space, conflict_policy="ask")
    three, five, _ = (write(space, f"The pool has {n} workers.", observed_at=day(n))[0] for n in (3, 5, 8))
    consolidate(space)
    items = sorted(items_in(space, "conflict"), key=lambda item: three.id not in item.memory_ids)
    decide(space, items[0], "keep older", alike=items[1:])
    assert [item.memory_ids for item in items_in(space, "conflict")] == [[three.id, five.id]]


def test_a_lasting_fact_does_not_give_way_unasked_to_one_that_expires(space):
    (memory,) = write(space, "The depot opens at 8.")
    write(space, "The depot opens at 10.", replaces=[memory.id], expires_at=day(1).replace(year=2999))
    assert "one that expires" in objections(consolidate(space)) and len(current(space)) == 2


@pytest.mark.parametrize(
    ("old", "new", "dropped"),
    [
        (
            "Never deploy on Fridays, except for security fixes.",
            "Never deploy on Fridays.",
            "except for security fixes",
        ),
        ("Fees are due in 30 days and must be paid by card.", "Fees are due in 45 days.", "must be paid by card"),
    ],
)
def test_a_persons_update_that_drops_something_is_refused_with_its_name(space, old, new, dropped):
    run = propose(space, update(*write(space, old, pinned=True), new), actor=PERSON)
    assert current(space) == [old] and f"{dropped}”. Put that back" in objections(run) and "30”" not in objections(run)
