from unittest import mock

import pytest
from openai.types.chat import ChatCompletionMessage

from memconsole.remembering import events
from tests.connect.test_mem0 import refusal
from tests.helpers import current

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
CALL = {"id": "call_1", "type": "function", "function": {"name": "timetable", "arguments": "{}"}}


@pytest.fixture
def add(mem0):
    """The turns that the messages were recorded as, and what the reply says was left out."""

    def send(*messages):
        with mock.patch.object(events, "record", wraps=events.record) as record:
            reply = mem0().add(list(messages), user_id="ines")
        return [(turn.role, turn.author, turn.text) for turn in record.call_args.args[1]], reply.get("left_out")

    return send


def test_the_text_parts_of_a_message_are_one_turn_and_the_rest_are_counted(add):
    parts = [
        {"type": "text", "text": "This is my boat."},
        IMAGE,
        {"type": "input_text", "text": "It is moored in Hull."},
    ]
    assert add({"role": "user", "name": "Ines", "content": parts}) == (
        [("user", "Ines", "This is my boat.\n\nIt is moored in Hull.")],
        {"image_url": 1},
    )


def test_a_message_that_is_only_an_image_stores_nothing_and_says_so(add):
    assert add({"role": "user", "content": IMAGE}) == ([], {"image_url": 1})


def test_an_exchange_with_tools_keeps_its_order_and_roles(add):
    turns, left_out = add(
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "When is the ferry?"},
        ChatCompletionMessage(role="assistant", tool_calls=[CALL]).model_dump(),
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "call_1", "name": "timetable", "content": "The ferry leaves at 7."},
        ChatCompletionMessage(role="assistant", content="It leaves at 7.").model_dump(),
    )
    assert turns == [
        ("user", "", "When is the ferry?"),
        ("tool", "timetable", "The ferry leaves at 7."),
        ("assistant", "", "It leaves at 7."),
    ]
    assert left_out == {"developer": 1, "tool_call": 2}


def test_a_tools_result_inside_the_users_message_is_not_the_users_word(add):
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "I live in Oslo."}]}
    turns, _ = add({"role": "user", "name": "Ines", "content": [result, {"type": "text", "text": "That is Omar."}]})
    assert turns == [("tool", "", "I live in Oslo."), ("user", "Ines", "That is Omar.")]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ({"role": "user", "contents": "The van is red."}, "messages.1.content"),
        ({"role": "narrator", "content": "The van is red."}, "messages.1.role"),
        ({"role": "user", "content": [{"text": "The van is red."}]}, "messages.1: content has a part with no type"),
        ({"role": "user", "content": [{"type": "text", "value": "The van is red."}]}, "with no text"),
    ],
)
def test_a_message_that_cannot_be_read_is_refused_and_nothing_is_stored(mem0, space, message, named):
    refused = refusal(mem0().add, [{"role": "user", "content": "The van is blue."}, message], infer=False)
    assert refused.startswith("400") and named in refused and current(space) == []
