"""How hosted providers answer, as their documentation describes it."""

import time

from memconsole.ml.llm import SCHEMA_KEYWORDS
from memconsole.remembering.events import RawEvent, record
from tests.helpers import AGENT, consolidate


def studied(space, llm, reply=None):
    """How many of two events a run gets through."""
    llm.replies["facts"] = reply or {"facts": []}
    record(space, [RawEvent("I cycle to Ghent."), RawEvent("My cat is called Moss.")], AGENT)
    consolidate(space)
    return space.events.filter(studied=True).count()


def test_parameters_that_a_reasoning_model_refuses_are_not_sent_again(space, llm):
    def refuses(body):
        name = next((name for name in ("max_tokens", "temperature") if name in body), None)
        return name and (400, {"error": {"message": f"Unsupported parameter: '{name}'", "param": name}})

    llm.refuses = refuses
    assert studied(space, llm) == 2 and len(llm.bodies) == 4 and llm.bodies[-1]["max_completion_tokens"] == 600


def test_a_429_is_tried_again_after_as_long_as_it_says(space, llm):
    times = []

    def refuses(body):
        times.append(time.monotonic())
        return len(times) == 1 and (429, {"error": {"message": "Slow down"}}, [("Retry-After", "2")])

    llm.refuses = refuses
    assert studied(space, llm) == 2 and times[1] - times[0] >= 2


def test_the_schema_has_only_keywords_that_providers_accept(space, llm):
    studied(space, llm)
    schema = llm.bodies[0]["response_format"]["json_schema"]["schema"]
    fact = schema["$defs"]["Fact"]
    assert {*schema, *fact, *schema["properties"]["facts"]} <= SCHEMA_KEYWORDS
    assert set(fact["required"]) == set(fact["properties"]) >= {"type"} and fact["additionalProperties"] is False


def thinking_for(tokens):
    cut_off = {"choices": [{"message": {"content": None}, "finish_reason": "length"}], "usage": {"total_tokens": 600}}
    return lambda body: body["max_tokens"] < tokens and (200, cut_off)


def test_a_model_that_thinks_first_is_given_room(space, llm):
    llm.refuses = thinking_for(3_000)
    assert studied(space, llm, '<think>Nothing lasting.</think>{"facts": []}') == 2 and len(llm.bodies) == 3
    assert space.runs.get().llm["faults"] == {}


def test_one_that_never_stops_thinking_leaves_the_backlog_for_later(space, llm):
    llm.refuses = thinking_for(10**6)
    assert studied(space, llm) == 0 and len(llm.bodies) == 2 and "on thought" in str(space.runs.get().llm["faults"])
