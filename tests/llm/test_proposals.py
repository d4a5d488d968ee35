"""What a good or a failing LLM would reply cannot be had from the tiny model, so a scripted server stands in."""

import pytest

from consolidation.proposers.verdicts import CONTROLS
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.recalling.recall import recall
from memconsole.remembering.events import RawEvent, record
from tests.helpers import (
    AGENT,
    PERSON,
    configure,
    consolidate,
    current,
    day,
    decide,
    items_in,
    propose,
    rewrite,
    tables_holding,
    write,
)  # fmt: skip

SAID = "I moved my desk to Quillhaven. I do not own a car. My visa runs out in 20 days."


def fact(quote, text, importance=3, expires_in_days=None):
    return {"quote": quote, "text": text, "type": "fact", "importance": importance, "expires_in_days": expires_in_days}


def sound(otherwise):
    known = {older: relation for older, _, relation in CONTROLS}
    return lambda data: {"relation": known.get(data["older"], otherwise)}


def test_it_is_off_until_a_space_turns_it_on(space, llm):
    configure(space, use_llm=False)
    record(space, [RawEvent(SAID)], AGENT)
    assert consolidate(space).llm is None and llm.asked == []


def test_only_facts_that_their_event_states_are_extracted_and_erasure_reaches_them(space, llm):
    llm.replies["facts"] = {
        "facts": [
            fact("I moved my desk to Quillhaven", "The user moved the user's desk to Quillhaven."),
            fact("My visa runs out in 20 days", "The user's visa runs out in 20 days.", 5, 20),
            fact("own a car", "The user owns a car."),
            fact("I own a boat", "The user owns a boat."),
            fact("My visa runs out in 20 days", "The user's visa runs out in 90 days."),
        ]
    }
    (recorded,) = record(space, [RawEvent(SAID, observed_at=day(1))], AGENT)
    run = consolidate(space)
    desk, visa = space.memories.filter(type="fact").order_by("id")
    assert (visa.expires_at, visa.get_priority_display(), visa.durable) == (day(21), "high", True)
    assert desk.sources.filter(quote="I moved my desk to Quillhaven").exists() and desk.probes.exists()
    assert sorted(p.outcome for p in run.proposals.all()) == ["landed", "landed", "refused", "refused"]
    assert run.llm["faults"] == {"Extracting facts: a fact quoted words that are not in its event": 1}
    assert (run.llm["calls"], run.llm["tokens"]) == (1, 300) and space.events.get().studied

    erase(space, Target(recorded.episodes[0].id), PERSON)
    assert tables_holding("quillhaven") == []


def test_reflection_asks_for_rules_for_next_time_and_keeps_only_grounded_ones(space, llm):
    rules = ["Refresh a stale lockfile before a deploy.", "Ask Gustav before every deploy."]
    llm.replies["rules"] = {"rules": rules}
    record(
        space, [RawEvent("The deploy failed because the lockfile was stale.", "trajectory", outcome="failure")], AGENT
    )
    consolidate(space)
    assert "can use next time" in llm.asked[0][0]["content"]
    assert [(m.text, m.inferred) for m in space.memories.filter(type="rule")] == [(rules[0], True)]


EPISODES = [
    *(f"The build was slow on {name} because the cache was cold." for name in ("Monday", "Tuesday", "Friday")),
    "The build was fast on Sunday although the cache was cold.",
]


@pytest.mark.parametrize("exceptions", [["m4"], ["m9"]])
def test_a_cluster_becomes_a_rule_with_its_exceptions_unless_an_id_is_invented(space, llm, exceptions):
    rule = "A cold cache can make the build slow."
    llm.replies["rule"] = {"rule": rule, "follows_from": ["m1", "m2", "m3"], "exceptions": exceptions}
    for text in EPISODES:
        write(space, text, type="episode", durable=False)
    run = consolidate(space)
    if exceptions == ["m9"]:
        assert not run.changeset and "named an id that it was not given" in next(iter(run.llm["faults"]))
    else:
        (hit,) = [hit for hit in recall(space, "Can a cold cache make a build slow?") if hit.document.text == rule]
        assert [exception.text for exception in hit.exceptions] == EPISODES[3:] and len(current(space)) == 5
        assert not consolidate(space).changeset


@pytest.mark.parametrize(
    ("opinion", "left"), [(sound("replaces"), 1), (sound("both"), 2), ({"relation": "replaces"}, 2)]
)
def test_a_likely_conflict_is_settled_only_on_the_word_of_a_model_that_passes_the_controls(space, llm, opinion, left):
    llm.replies["relation"] = opinion
    for number, firm in enumerate(("Umber Studios", "Plover Press"), start=1):
        write(space, f"Saskia works at {firm}.", observed_at=day(number))
    consolidate(space)
    assert (len(current(space)), len(items_in(space, "conflict"))) == (left, left - 1)


def test_a_dispute_that_the_llm_settled_comes_to_a_person_who_can_take_it_back(space, llm):
    llm.replies["relation"] = sound("replaces")
    for number, firm in enumerate(("Umber Studios", "Plover Press"), start=1):
        write(space, f"Saskia works at {firm}.", observed_at=day(number))
    run = consolidate(space)
    assert "the LLM scripted" in run.proposals.get().report["steps"][0]["note"]
    (item,) = items_in(space, "changed")
    assert item.title == "Saskia works at Umber Studios. → Saskia works at Plover Press."
    decide(space, item, "reject")
    assert current(space) == ["Saskia works at Umber Studios."]


@pytest.mark.parametrize(
    ("repaired", "method"),
    [("Weekly reports are sent as CSV. Bo is paid monthly.", "scripted"), ("Nonsense here.", "restored")],
)
def test_a_repair_is_gated_and_a_bad_one_gives_way_to_the_plain_one(space, llm, repaired, method):
    memories = write(space, "Weekly reports are sent as CSV.", "Bo is paid monthly.")
    llm.replies["texts"] = {"texts": [repaired]}
    run = propose(space, rewrite(memories, "Weekly reports are sent. Bo is paid monthly."), repair=True)
    assert run.changeset and method in run.proposals.get().repair["methods"][0] and "CSV" in current(space)[0]
    assert "____" not in str(llm.asked)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ({"status": 429}, "HTTP 429"),
        ({"delay": 1}, "did not answer within 0.3 s"),
        ({"finish": "length"}, "cut off"),
        ({"replies": {"facts": '{"facts": [{"quote": "I do'}}, "did not fit the schema"),
        ({"replies": {"facts": {"facts": "none"}}}, "did not fit the schema"),
        ({"replies": {"facts": {"facts": [fact("I", "A \0 byte.")]}}}, "did not fit the schema"),
    ],
)
def test_a_failed_call_changes_nothing_and_shows_on_the_run(space, llm, owner, monkeypatch, failure, said):
    llm.replies["facts"] = {"facts": [fact("I do not own a car", "The user does not own a car.")]}
    vars(llm).update(failure)
    monkeypatch.setenv("MEMCONSOLE_LLM_TIMEOUT", "0.3" if llm.delay else "60")
    record(space, [RawEvent(SAID)], AGENT)
    run = consolidate(space)
    assert (run.status, run.changeset) == ("done", None) and said in owner.get(f"/spaces/main/runs/{run.id}/").text


def test_the_budget_stops_a_run_and_the_next_goes_on(space, llm):
    llm.replies["facts"] = {"facts": []}
    configure(space, llm_tokens=1_500)
    record(space, [RawEvent(text) for text in ("I cycle to Ghent.", "My cat is Moss.", "Rent is $900.")], AGENT)
    first = consolidate(space)
    assert first.llm["tokens"] <= 1_500 and "budget ran out" in str(first.llm["faults"])
    assert 0 < space.events.filter(studied=True).count() < 3
    consolidate(space)
    assert not space.events.filter(studied=False).exists()
