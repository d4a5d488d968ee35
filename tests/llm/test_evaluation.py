"""Admission, and the LLM's part in attribution, against the scripted server."""

import json

import pytest

from consolidation import runs
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.evaluation import admission, tasks
from memconsole.remembering.events import RawEvent, record
from tests.helpers import AGENT, PERSON, as_shown, configure, consolidate, fresh, measure, tables_holding, write
from tests.llm.test_answering import each

USEFUL = 'Replies cite the Quillhaven ticket queue, and quote "}] as it is.'
IDLE = "Replies should be of good quality."
TASKS = ["Decline the lunch.", "Ask for the invoice.", "Confirm the order.", "Move the meeting."]
PAGE = "/spaces/main/evaluation/admission/"


def agent(data):
    """It follows two rules. Any other note only disturbs its wording, as it does a real model's."""
    notes = data["notes"]
    if notes == [admission.KNOWN_RULE]:
        return {"reply": "Ahoy, done."}
    return {"reply": f"{'Sure' if notes else 'Yes'}, I will do that." + " Yours, Quillhaven." * (USEFUL in notes)}


@pytest.fixture
def trying(space, llm):
    llm.replies |= {"tasks": {"tasks": TASKS}, "reply": agent, "follows": lambda d: {"follows": "Ahoy" in d["reply"]}}
    configure(space, admission=True)
    return llm


def candidates(space, *texts, **options):
    return write(space, *texts, type="rule", durable=False, **options)


def test_only_a_rule_that_beats_the_controls_becomes_durable(space, trying, owner):
    useful, idle = candidates(space, USEFUL, IDLE)
    verdicts = {trial["rule"]: trial["verdict"] for trial in measure(space, "admission")["trials"]}
    runs.work_through(space.pk)
    assert verdicts == {USEFUL: "admitted", IDLE: "no effect"}
    assert fresh(useful).durable and useful.probes.exists() and not fresh(idle).durable and fresh(idle).is_current
    page = as_shown(owner.get(PAGE))
    assert "in 4 of 4 cases" in page and "in 0 of 4 cases" in page and "It was promoted" in page
    assert not any("Quillhaven" in system["content"] for system, _ in trying.asked)
    assert {"notes": [USEFUL], "request": TASKS[0]} in [json.loads(data["content"]) for _, data in trying.asked]

    asked = len(trying.asked)
    assert measure(space, "admission")["summary"] == "No rule was waiting." and len(trying.asked) == asked
    erase(space, Target(useful.id), PERSON)
    assert tables_holding("Quillhaven") == []


def test_a_small_step_the_rules_way_outweighs_any_rewording(space, trying):
    def wordy(data):
        is_control = set(data["notes"]) <= set(admission.CONTROL_NOTES) and data["notes"]
        return {"reply": "Quite another answer altogether!"} if is_control else agent(data)

    candidates(space, USEFUL)
    trying.replies |= {
        "reply": wordy,
        "follows": lambda data: {"follows": any(w in data["reply"] for w in ("Ahoy", "Quill"))},
    }
    (trial,) = measure(space, "admission")["trials"]
    assert trial["verdict"] == "admitted" and "floor of 100%" in trial["why"]


@pytest.mark.parametrize("is_on", [True, False])
def test_with_the_policy_on_neither_use_nor_a_run_makes_a_rule_durable(space, llm, is_on):
    configure(space, admission=is_on, automatic_runs=True)
    (used,), (pinned,) = candidates(space, IDLE), candidates(space, "Lock the shed.", pinned=True)
    space.memories.filter(pk=used.pk).update(recalls=10)
    llm.replies["rules"] = {"rules": ["Update the stale lockfile before a deploy."]}
    record(space, [RawEvent("The deploy failed because the lockfile was stale.", "trajectory")], AGENT)
    consolidate(space)
    drawn = space.memories.get(inferred=True)
    assert [fresh(memory).durable for memory in (used, drawn, pinned)] == [not is_on, not is_on, True]
    tasks.tick()
    assert space.measurements.filter(kind="admission").count() == is_on


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"reply": "Fine."}, "did not follow a plain rule"),
        (lambda data: {"reply": f"Fine. {data['notes']}"}, "thrown by an irrelevant note"),
        (lambda data: {"reply": "AHOY." if "Ahoy" in str(data) else "Fine."}, "misjudged"),
        ({"answer": 1}, "did not follow a plain rule"),
        (None, "HTTP 500"),
    ],
)
def test_a_bad_or_absent_model_decides_nothing(space, trying, reply, said):
    (rule,) = candidates(space, USEFUL)
    trying.replies["reply"], trying.status = reply, 200 if reply else 500
    report = measure(space, "admission")
    assert report["status"] == "failed" and said in report["summary"]
    assert fresh(rule).is_current and not (fresh(rule).durable or space.trials.exists() or space.runs.exists())


def test_unsound_cases_settle_nothing_and_a_spent_budget_leaves_it_waiting(space, trying):
    candidates(space, USEFUL)
    trying.replies["tasks"] = {"tasks": [*TASKS[:3], TASKS[0], "task1", f"Decline the lunch. {USEFUL}"]}
    trying.replies["reply"] = lambda data: {"reply": USEFUL} if data["request"] == TASKS[2] else agent(data)
    configure(space, llm_tokens=3_000)
    assert "budget ran out" in measure(space, "admission")["summary"] and not space.trials.exists()
    configure(space, llm_tokens=50_000)
    (trial,) = measure(space, "admission")["trials"]
    assert (trial["verdict"], len(trial["cases"]), trial["run_id"]) == ("inconclusive", 2, None)


def test_the_policy_is_off_until_an_admin_with_an_llm_turns_it_on(space, llm, owner):
    assert not space.admission and owner.post(PAGE).status_code == 409
    configure(space, use_llm=False)
    assert "needs an LLM" in owner.post(f"{PAGE}policy/", {"admission": "on"}).text and not fresh(space).admission
    configure(space, use_llm=True)
    owner.post(f"{PAGE}policy/", {"admission": "on"})
    assert fresh(space).admission and llm.asked == []


def test_what_the_model_knows_anyway_is_its_floor(space, llm):
    write(space, "A week has 7 days.", "The kiln is fired at 1240 degrees.")
    llm.replies["answers"] = each(
        "answers", lambda question, data: {"answer": "7 days" if "week" in question else " ".join(data["memory"])}
    )
    llm.replies["marks"] = each("marks", lambda case, _: {"why": "", "passes": case["must_say"] in case["answer"]})
    scores = measure(space, "attribution")["llm"]
    assert [scores[name] for name in ("total", "on", "off", "scrambled", "floor")] == [2, 2, 1, 1, "50%"]
