"""Last of the tests on the shared stack, so that its models have been downloaded and loaded while the others ran."""

from tests.stack.harness import eventually


def test_a_question_is_worded_unasked(stack):
    stack.call("PUT", "worded", {"automatic_runs": False})
    first_in_line = {"text": "The billing service is written in Kotlin.", "pinned": True, "priority": "high"}
    stack.call("POST", "worded/memories", {"memories": [first_in_line]})
    eventually(lambda: any(p["question"].endswith("?") for p in stack.call("GET", "worded/probes")["items"]), 300)
