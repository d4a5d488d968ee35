import re
from pathlib import Path

import pytest

from memconsole.guard.blocks import only_adds

pytestmark = pytest.mark.xdist_group("guard")

RULE = "- Never deploy on Fridays, except for security fixes.\n"
FACT = "- The staging database is restored from backup every Sunday night.\n"
STATE = "- The link checker last ran on 21 April.\n"
MEMORY = f"# Project\n\n{RULE}{FACT}{STATE}"


@pytest.fixture(autouse=True)
def memory(write):
    return write("CLAUDE.md", MEMORY)


def test_a_lead_in_that_says_nothing_may_go(write, edit):
    write("CLAUDE.md", f"New notes:\n{FACT}")
    assert edit("New notes:\n", "").status == 0


def record_in(message):
    return re.search(r"hook (?:allow|restore) (\w+)", message)[1]


def test_a_loss_is_stopped_with_what_it_would_cost_and_the_mended_edit_passes(edit):
    done = edit(RULE, "- Friday deploys are not allowed.\n")
    assert done.status == 2 and "1 rule weakened" in done.err and "except for security fixes" in done.err
    assert edit(RULE, "- Do not deploy on Fridays, unless it is a security fix.\n").status == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FACT, "- Every Sunday night, the staging database gets restored from backup.\n"),
        ("21 April", "22 April"),
        (RULE + FACT, FACT + RULE),
    ],
    ids=["rewording", "routine update", "reordering"],
)
def test_an_ordinary_edit_passes_in_silence(edit, old, new):
    assert vars(edit(old, new)) == {"status": 0, "out": "", "err": ""}


def test_a_move_to_another_guarded_file_passes(edit, write):
    assert edit(RULE, "").status == 2
    write(".claude/rules/deploys.md", RULE)
    assert edit(RULE, "").status == 0


def test_write_and_multiedit_are_judged_in_the_automatic_memory(claude, write, memory):
    memory.unlink()  # or it would vouch for all of it
    path = str(write("claude/projects/-some-project/memory/MEMORY.md", MEMORY).resolve())
    edits = [{"old_string": "21 April", "new_string": "22 April"}, {"old_string": FACT, "new_string": ""}]
    for tool, given in (("Write", {"content": RULE + STATE}), ("MultiEdit", {"edits": edits})):
        done = claude("PreToolUse", tool_name=tool, tool_input={"file_path": path, **given})
        assert done.status == 2 and "staging database" in done.err and "link checker" not in done.err


def test_only_the_named_paths_are_guarded(edit, write):
    write("notes/a.md", MEMORY)
    assert edit(FACT, "", "notes/a.md").status == 0
    assert edit(FACT, "", "notes/a.md", "--guard", "notes").status == 2
    assert edit(FACT, "", "CLAUDE.md", "--guard", "notes").status == 0


@pytest.mark.parametrize(("path", "new"), [("CLAUDE.md", f"{FACT}- The van is blue.\n"), ("main.py", "")])
def test_an_addition_or_another_file_loads_no_model_and_no_django(edit, write, path, new):
    write(path, MEMORY)
    done = edit(FACT, new, path, python=["-X", "importtime"])
    loaded = set(re.findall(r"\| +(\w+)", done.err))
    assert done.status == 0 and "memconsole" in loaded
    assert loaded.isdisjoint({"django", "torch", "numpy", "typer", "yaml", "markdown_it"})


@pytest.mark.parametrize(
    ("new", "adds"),
    [
        (MEMORY + "\n## More\n- The van is blue.\n", True),
        (MEMORY.replace("night.", "night. It takes an hour."), True),
        (MEMORY.replace("\n", "\r\n"), True),
        (MEMORY.replace(FACT, f"<!--\n{FACT}-->\n"), False),
        (MEMORY.replace(FACT, f"## Never do this\n{FACT}"), False),
        (MEMORY.replace(FACT, f"\nNo longer true:\n{FACT}"), False),
        (MEMORY.replace(FACT, ""), False),
    ],
)
def test_added_text_that_changes_what_old_lines_say_is_no_mere_addition(new, adds):
    assert only_adds(MEMORY.encode(), new.encode()) == adds


def test_the_hosts_own_stamp_in_the_front_matter_is_no_change():
    old = f"---\nname: deploys\nmodified: 2026-03-01T10:00:00Z\n---\n{RULE}"
    assert only_adds(old.encode(), (old.replace("03-01", "04-09") + FACT).encode())
    assert not only_adds(old.encode(), old.replace("deploys", "other").encode())


def test_a_removal_that_is_meant_goes_through_with_a_recorded_reason(edit, memconsole):
    record = record_in(edit(FACT, "").err)
    assert memconsole("hook", "allow", record, "--reason", "WHY").status == 2
    assert memconsole("hook", "allow", record, "--reason", "Staging is shut down.").status == 0
    assert edit(FACT, "").status == 0 and edit(RULE + FACT, "").status == 2
    assert re.search(r"allowed +1 note gone\. Reason: Staging is shut down\.", memconsole("hook", "log").out)


def test_an_edit_through_the_shell_is_caught_at_the_end_of_the_turn_and_can_be_put_back(claude, memory, memconsole):
    assert vars(claude("SessionStart")) == {"status": 0, "out": "", "err": ""}
    memory.write_text(MEMORY.replace(RULE, "") + "- The van is blue.\n")
    done = claude("Stop")
    assert done.status == 2 and "1 rule gone" in done.err
    assert memconsole("hook", "restore", record_in(done.err)).status == 0
    assert memory.read_text() == MEMORY + "- The van is blue.\n" and claude("Stop").status == 0


def test_a_turn_is_held_up_once_and_then_the_person_is_told(claude, memory):
    claude("SessionStart")
    memory.unlink()
    done = claude("Stop", stop_hook_active=True)
    assert done.status == 0 and "memory was lost" in done.report["systemMessage"]
    assert claude("Stop").out == ""


def test_a_broken_guard_says_so_saves_the_earlier_version_and_lets_the_write_through(edit, memory, memconsole):
    broken = {"MEMCONSOLE_EMBEDDER": str(Path("no-model").resolve()), "MEMCONSOLE_GUARD_IDLE_SECONDS": "1"}
    done = edit(FACT, "- Staging gets a new database now and then.\n", environment=broken)
    assert done.status == 0 and "could not check" in done.report["systemMessage"]
    memory.write_text(MEMORY.replace(FACT, ""))
    memconsole("hook", "restore", record_in(done.out))
    assert memory.read_text() == MEMORY


@pytest.mark.parametrize(("event", "flags"), [([], []), ({"tool_name": "Edit"}, []), ({}, ["--gaurd", "x"])])
def test_a_wrong_event_or_flag_blocks_nothing(hook, event, flags):
    done = hook("claude-code", event, *flags)
    assert done.status == 0 and "checked nothing" in done.report["systemMessage"]
