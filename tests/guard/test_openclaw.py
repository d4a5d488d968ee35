from pathlib import Path

import pytest

from memconsole.guard import edits

pytestmark = pytest.mark.xdist_group("guard")

RULE, FACT = "- Never deploy on Fridays.\n", "- Odile signs the leases.\n"


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


@pytest.fixture
def send(hook, write):
    write("MEMORY.md", RULE + FACT)
    return lambda name, **details: hook("openclaw", {"hook": name, "workspaceDir": str(Path.cwd()), **details}).report


@pytest.mark.parametrize(
    ("tool", "params", "is_blocked"),
    [
        ("write", {"path": "MEMORY.md", "content": FACT}, True),
        ("write", {"path": "draft.md", "content": FACT}, False),
        ("edit", {"path": "MEMORY.md", "edits": [{"oldText": RULE, "newText": ""}]}, True),
        ("apply_patch", {"input": patch("*** Delete File: MEMORY.md")}, True),
        ("apply_patch", {"command": patch("*** Delete File: MEMORY.md")}, True),
        ("apply_patch", {"input": patch("*** Update File: MEMORY.md", "*** Move to: memory/all.md")}, False),
    ],
)
def test_each_tool_that_writes_is_judged(send, tool, params, is_blocked):
    reply = send("before_tool_call", toolName=tool, params=params)
    assert (reply["block"], reply["notice"]) == (is_blocked, "")
    assert ("Never deploy on Fridays." in reply["blockReason"]) == is_blocked


def test_a_relative_path_follows_the_agents_own_folder(send, write):
    elsewhere = str(write("code/MEMORY.md", RULE).parent.resolve())
    blocks = [
        send("before_tool_call", toolName="write", params={"path": path, "content": FACT}, cwd=elsewhere)["block"]
        for path in ("MEMORY.md", "../MEMORY.md")
    ]
    assert blocks == [False, True]


def test_a_nightly_rewrite_is_compared_and_one_command_puts_its_loss_back(send, memconsole):
    send("compare")
    Path("MEMORY.md").write_text(FACT)
    reply = send("compare")
    assert not reply["block"] and "1 rule gone" in reply["notice"] and send("compare")["notice"] == ""
    memconsole("hook", "restore")
    assert Path("MEMORY.md").read_text() == RULE + FACT


def test_a_patch_is_applied_hunk_by_hunk_and_one_that_does_not_fit_writes_nothing(write):
    path = write("a.md", "# One\nsame\n# Two\nsame\nlast\n")
    fitting = patch(
        "*** Update File: a.md", "@@ # Two", "-same", "+other", "@@", "+added", "*** Add File: b.md", "+new"
    )
    assert edits.written({"input": fitting}, Path.cwd(), lambda _: True) == {
        path.resolve(): b"# One\nsame\n# Two\nother\nlast\nadded\n",
        Path("b.md").resolve(): b"new\n",
    }
    assert edits.written({"input": patch("*** Update File: a.md", "-absent")}, Path.cwd(), lambda _: True) == {}
