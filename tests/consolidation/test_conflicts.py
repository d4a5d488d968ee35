"""Meaning, with no LLM. Several of these are faults that users of other memory systems have reported."""

import re
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from consolidation import submit, tasks
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.core.vocabulary import Authority, Priority
from memconsole.recalling.recall import recall
from memconsole.remembering.remember import remember
from memconsole.store import entities
from tests.helpers import (
    AGENT,
    PERSON,
    configure,
    consolidate,
    current,
    day,
    decide,
    finish,
    fresh,
    items_in,
    propose,
    recalled,
    rewrite,
    write,
)  # fmt: skip


def in_turn(space, *texts, **options):
    return [write(space, text, observed_at=day(number), **options)[0] for number, text in enumerate(texts, start=1)]


def test_no_true_fact_is_superseded_and_nearly_every_replaced_one_is_found(space):
    labelled = re.split(r"^\[(\w+)\]$", (Path(__file__).parents[1] / "data" / "conflicts.txt").read_text(), flags=re.M)
    cases = [
        (label, line)
        for label, text in zip(labelled[1::2], labelled[2::2], strict=True)
        for line in text.split("\n")
        if line
    ]
    notes = [
        Note(text, ScopeKey(user=str(number)), observed_at=day(position), durable=False)
        for number, (_, line) in enumerate(cases)
        for position, text in enumerate(line.split(" | "), start=1)
    ]
    older = [written.id for written in remember(space, notes, AGENT)][::2]
    consolidate(space)
    left = set(space.memories.exclude(state="current").values_list("id", flat=True))
    asked = {i for queue in ("conflict", "held") for item in items_in(space, queue) for i in item.memory_ids}
    fates = {label: [] for label in labelled[1::2]}
    for (label, line), memory_id in zip(cases, older, strict=True):
        fates[label].append((line, "done" if memory_id in left else "asked" if memory_id in asked else "kept"))

    def share(label, fate):
        return sum(row[1] == fate for row in fates[label]) / len(fates[label])

    assert [line for label in ("both", "unsure") for line, fate in fates[label] if fate == "done"] == []
    assert left <= set(older) and share("replaced", "kept") <= 0.05 and share("replaced", "done") >= 0.45
    assert share("unsure", "asked") >= 0.7 and share("both", "asked") <= 0.15


def test_a_conflict_is_raised_by_the_run_that_promotes_its_memories(space):
    in_turn(
        space, "Saskia is married to Bastien.", "Saskia is married to Farid.", durable=False, priority=Priority.HIGH
    )
    consolidate(space)
    assert {one.tier_name for one in space.memories.all()} == {"durable"} and len(items_in(space, "conflict")) == 1


def test_a_superseded_fact_keeps_its_window_and_its_pointer(space):
    leeds, ghent, _ = in_turn(space, "Tove lives in Leeds.", "Tove has moved to Ghent.", "Tove now lives in Porto.")
    consolidate(space)
    assert current(space) == ["Tove now lives in Porto."] and leeds.successions.get().successor == ghent
    noon = timedelta(hours=12)
    assert [recalled(space, "Where is Tove?", as_of=day(n) + noon) for n in (1, 2)] == [[leeds.text], [ghent.text]]
    assert not consolidate(space).proposals.exists()


@pytest.mark.parametrize("run_between", [False, True])
def test_there_and_back_ends_at_one_value(space, run_between):
    for number, name in enumerate(("Firefox", "Vivaldi", "Firefox"), start=1):
        write(space, f"Bo's default browser is {name}.", observed_at=day(number))
        if run_between or number == 3:
            consolidate(space)
    assert current(space) == ["Bo's default browser is Firefox."]


def test_the_instant_observed_decides_and_not_the_count_or_the_order_of_writing(space):
    tokyo = timezone(timedelta(hours=9))
    write(space, "The depot's rent is $400.", observed_at=datetime(2026, 3, 9, 23, tzinfo=UTC))
    for hour in range(4):
        write(space, "The depot's rent is $900.", observed_at=datetime(2026, 3, 10, hour, tzinfo=tokyo))
    consolidate(space)
    assert current(space) == ["The depot's rent is $400."]


@pytest.mark.parametrize(
    ("policy", "winner"), [("recency", ["7"]), ("authority", ["9"]), ("confidence", ["9"]), ("ask", ["7", "9"])]
)
def test_the_policy_picks_the_winner(space, policy, winner):
    configure(space, conflict_policy=policy)
    write(space, "The shop opens at 9am.", observed_at=day(1), sources=[Citation("owner", authority=Authority.USER)])
    write(space, "The shop opens at 7am.", observed_at=day(2), confidence=0.6)
    consolidate(space)
    assert current(space) == [f"The shop opens at {hour}am." for hour in winner]
    assert len(items_in(space, "conflict")) == len(winner) - 1


def test_undated_notes_of_one_import_are_disputed_since_neither_is_newer(space):
    write(space, "Tove lives in Leeds.", "Tove lives in Ghent.")
    assert consolidate(space).disputes == 1 and len(current(space)) == 2


def test_several_values_accumulate_and_a_query_for_the_older_gets_it(space):
    texts = [f"Bo likes {dish}." for dish in ("ramen", "tacos", "dal")]
    texts += [f"Bo is allergic to {what}." for what in ("nuts", "latex")]
    texts += [f"The bridge was designed by {name}." for name in ("Ilse Brandt", "Otto Reuss")]
    in_turn(space, *texts)
    consolidate(space)
    assert current(space) == sorted(texts) and {item.title for item in items_in(space, "conflict")} <= {texts[-1]}
    assert recalled(space, "Does Bo like ramen?", k=1) == [texts[0]]
    assert recalled(space, "Who designed the bridge?", k=1) == [texts[-1]]


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("The mail relay listens on port 2525.", "The print relay listens on port 9100.", "The mail relay's port"),
        ("The tax number of Birch Dental is TX-4410.", "Birch Dental has moved to Ghent.", "Birch Dental's tax number"),
    ],
)
def test_a_newer_note_on_another_thing_does_not_take_the_place_of_the_answer(space, older, newer, query):
    in_turn(space, older, newer)
    assert recalled(space, query, k=1) == [older]


@pytest.mark.parametrize("policy", ["recency", "ask"])
def test_correcting_one_claim_of_a_note_keeps_the_others(space, policy):
    configure(space, conflict_policy=policy)
    in_turn(space, "The shop opens at 9am. Parking is free. Dogs are welcome.", "The shop opens at 8am.")
    consolidate(space)
    for item in items_in(space, "conflict"):
        decide(space, item, "keep newer")
    assert current(space) == ["Parking is free. Dogs are welcome.", "The shop opens at 8am."]
    for query in ("What does parking cost?", "Can I bring a dog?"):
        assert recalled(space, query, k=1) == ["Parking is free. Dogs are welcome."]


def test_a_reverted_supersession_is_not_proposed_or_disputed_again(space):
    in_turn(space, "Tove lives in Leeds.", "Tove now lives in Ghent.")
    finish(submit.revert(consolidate(space).changeset, PERSON))
    recall(space, "Where does Tove live?", reinforce=True)
    assert not consolidate(space).proposals.exists() and not items_in(space, "conflict")


def test_a_write_that_conflicts_starts_a_run_and_a_recall_writes_no_dispute(space):
    configure(space, automatic_runs=True)
    in_turn(space, "Tove lives in Leeds.", "The van is blue.")
    tasks.read_writes(space.pk)
    write(space, "Tove now lives in Ghent.")
    recall(space, "Where does Tove live?", reinforce=True)
    assert not space.runs.exists() and not space.disputes.exists()
    tasks.read_writes(space.pk)
    assert finish(space.runs.get()).trigger == "contradiction" and "Tove lives in Leeds." not in current(space)


def test_an_exception_is_recalled_with_its_rule_and_stays_linked_through_a_rewrite(space):
    rule, exception, _ = in_turn(
        space,
        "Orders are shipped on Fridays.",
        "Frozen orders are never shipped on Fridays.",
        "Orders are wrapped in paper.",
    )
    (named,) = write(space, "Sweden is served by rail.", exception_to=[rule.id])
    consolidate(space)
    assert propose(space, rewrite([rule], "On Fridays, orders are shipped.")).changeset
    (hit,) = [hit for hit in recall(space, "When are orders shipped?") if hit.document.text.startswith("On")]
    assert {e.text for e in hit.exceptions} == {exception.text, named.text} and not items_in(space, "conflict")


def test_near_duplicates_that_crowd_out_an_answer_are_folded(space):
    write(
        space,
        "The van is insured with Ardent.",
        "As noted earlier, the van is insured with Ardent.",
        "Ardent insures the van.",
        "The cover for the van runs until May.",
    )
    assert "May" not in str(recalled(space, "Is the van insured?", k=3))
    consolidate(space)
    assert len(current(space)) == 2 and "May" in str(recalled(space, "Is the van insured?", k=3))


def test_an_echo_is_folded_and_adds_no_evidence_strength_or_time(space):
    (memory,) = write(space, "The van is blue.", sources=[Citation("chat")], observed_at=day(1))
    recall(space, "van", reinforce=True)
    for number in range(3):
        write(space, memory.text, sources=[Citation(f"turn {number}", authority=Authority.AGENT)])
    assert (memory.sources.count(), fresh(memory).restatements, fresh(memory).last_observed_at) == (1, 0, day(1))


def test_joined_aliases_are_one_entity_for_recall_and_conflicts_until_they_are_split(space, owner):
    in_turn(space, "Roberta Quist lives in Leeds.", "Bobbie now lives in Ghent.", "Robert Quist lives in Cork.")
    assert not consolidate(space).proposals.exists() and space.entities.filter(name__contains="Quist").count() == 2
    roberta = space.entities.get(name="Roberta Quist")
    page = owner.post(f"/spaces/main/entities/{roberta.pk}/", {"name": "bobbie"}, follow=True).text
    assert "2 things about Roberta Quist" in page and "Robert Quist" in page and "Cork" not in page
    assert "Bobbie now lives in Ghent." in recalled(space, "Where does Roberta Quist live?", k=2)
    consolidate(space)
    (conflict,) = items_in(space, "conflict")
    decide(space, conflict, "keep newer")
    assert current(space) == ["Bobbie now lives in Ghent.", "Robert Quist lives in Cork."]
    assert "What used to be true" in owner.get(f"/spaces/main/entities/{roberta.pk}/").text
    assert "Bobbie" in owner.get("/spaces/main/entities/?q=bob").text
    owner.post(f"/spaces/main/entities/{roberta.pk}/", {"split": "bobbie"})
    assert [memory.text for memory in entities.memories_of(roberta)] == ["Roberta Quist lives in Leeds."]


def test_an_alias_that_no_memory_uses_still_finds_its_entity(space, owner):
    write(space, "Katarzyna keeps bees.")
    assert recalled(space, "Bunny") == []
    owner.post(f"/spaces/main/entities/{space.entities.get().pk}/", {"name": "Bunny"})
    assert recalled(space, "Bunny") == ["Katarzyna keeps bees."]


def test_an_update_in_another_language_is_found_and_put_to_a_person(space):
    texts = ["Die Besprechung findet immer am Montag statt.", "Die Besprechung findet immer am Donnerstag statt."]
    old, new, _ = in_turn(space, *texts, "Die Besprechung dauert eine halbe Stunde.")
    consolidate(space)
    assert [set(item.memory_ids) for item in items_in(space, "conflict")] == [{old.id, new.id}]
    assert len(current(space)) == 3
