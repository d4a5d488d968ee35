"""An LLM's extraction keeps to the rules on who is speaking."""

import pytest

from memconsole.remembering.events import RawEvent, record
from tests.helpers import AGENT, consolidate

SAID = "I work in Ghent."


@pytest.mark.parametrize(
    ("event", "facts"),
    [
        ({"text": SAID}, ["The user works in Ghent."]),
        ({"text": SAID, "author": "Ruta"}, ["Ruta works in Ghent."]),
        ({"text": SAID, "role": "assistant"}, []),
        ({"text": f"A tenant wrote:\n> {SAID}"}, []),
    ],
)
def test_a_fact_is_about_whoever_said_it(space, llm, event, facts):
    fact = {"quote": SAID, "text": "The user works in Ghent.", "type": "fact", "importance": 4, "expires_in_days": None}
    llm.replies["facts"] = {"facts": [fact]}
    record(space, [RawEvent(**event)], AGENT)
    consolidate(space)
    assert [memory.text for memory in space.memories.filter(type="fact")] == facts
