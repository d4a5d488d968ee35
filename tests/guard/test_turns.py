"""Changes that no write showed. Each is judged once, whoever made it and whenever."""

import os
import re
import signal
from pathlib import Path

import pytest

from memconsole.guard import client
from memconsole.launcher import processes
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Supervisor

pytestmark = pytest.mark.xdist_group("guard")

RULE, FACT = "- Never deploy on Fridays.\n", "- Odile signs the leases.\n"


@pytest.fixture
def memory(write, claude):
    path = write(".claude/rules/all.md", RULE + FACT)
    claude("SessionStart")
    return path


@pytest.mark.parametrize("event", ["UserPromptSubmit", "SessionStart"])
def test_a_loss_between_turns_is_told_once_and_holds_nobody_up(claude, memory, memconsole, event):
    memory.write_text(FACT)
    done = claude(event)
    assert done.status == 0 and "Never deploy on Fridays." in done.report["hookSpecificOutput"]["additionalContext"]
    assert vars(claude("Stop")) == {"status": 0, "out": "", "err": ""}
    memconsole("hook", "restore")
    assert memory.read_text() == RULE + FACT


def test_a_rule_that_is_added_and_removed_in_one_turn_is_a_loss(claude, edit, memory):
    assert edit(FACT, f"{FACT}- Never force-push to main.\n", memory).status == 0
    memory.write_text(f"{RULE}{FACT}- Never force-push to main.\n")
    memory.write_text(RULE + FACT)
    done = claude("Stop")
    assert done.status == 2 and "force-push" in done.err


def test_an_addition_that_the_host_refused_is_no_loss(claude, edit, memory):
    edit(FACT, f"{FACT}- Never force-push to main.\n", memory)
    assert claude("Stop").status == 0


@pytest.mark.parametrize(("name", "content"), [("state.json", b'{"lastRun": 5}'), ("old.md", b"- Caf\xe9 at nine\n")])
def test_a_file_that_cannot_be_read_costs_only_that_file(claude, memory, memconsole, name, content):
    (other := memory.with_name(name)).write_bytes(content)
    claude("UserPromptSubmit")
    other.write_bytes(content.replace(b"5", b"6").replace(b"nine", b"ten"))
    memory.write_text(FACT)
    done = claude("Stop")
    assert done.status == 2 and "Never deploy on Fridays." in done.err
    assert memconsole("hook", "restore").status == 0 and memory.read_text() == RULE + FACT


def test_a_file_that_was_saved_in_another_encoding_goes_back_whole(claude, memory, memconsole):
    memory.write_text(before := f"{RULE}- Zoë runs the café.\n")
    claude("UserPromptSubmit")
    memory.write_bytes(before.encode("cp1252"))
    assert "garbled" in claude("Stop").err
    assert memconsole("hook", "restore").status == 0 and memory.read_text() == before


def test_what_could_not_be_judged_in_time_is_judged_afterwards(claude, edit, memory):
    broken = {"MEMCONSOLE_EMBEDDER": str(Path("no-model").resolve()), "MEMCONSOLE_GUARD_IDLE_SECONDS": "1"}
    assert "could not check" in edit(RULE, "- Deploys are rare.\n", memory, environment=broken).out
    memory.write_text(f"- Deploys are rare.\n{FACT}")
    assert "Never deploy on Fridays." in claude("UserPromptSubmit").out and not claude("Stop").out


def test_a_judge_that_hangs_is_replaced(edit, memory):
    assert edit(RULE, "", memory).status == 2
    lock = client.socket_of(Home.find()).with_suffix(".lock")
    hung = int(lock.read_text())
    os.kill(hung, signal.SIGSTOP)
    os.utime(lock, (0, 0))  # in place of waiting until it has been silent for long enough
    assert edit(FACT, "", memory).status == 2 and int(lock.read_text()) != hung


def test_beside_a_console_its_models_process_judges_and_no_other_is_started(edit, memory, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("console"))
    with Supervisor(home) as supervisor:
        supervisor.start(processes.models(home))
        assert edit(RULE, "", memory, environment={"MEMCONSOLE_HOME": str(home.path)}).status == 2
    assert not client.log_of(home).exists()


def test_an_edit_in_a_large_file_is_judged_and_placed(edit, write):
    sections = (f"## Depot {number}\n- Depot {number} has {number + 7} bays.\n\n" for number in range(20_000))
    write("CLAUDE.md", "".join(sections) + f"## Rules\n{RULE}")
    done = edit(RULE, "")
    assert done.status == 2 and re.search(r"CLAUDE\.md:60002\b", done.err)


def test_a_topic_file_that_a_turn_leaves_out_of_the_index_is_told_once(claude, write):
    folder = ".claude/agent-memory/qa"
    write(f"{folder}/MEMORY.md", "- [Oven](oven.md)\n"), write(f"{folder}/oven.md", FACT)
    claude("SessionStart")
    write(f"{folder}/mixer.md", f"---\ndescription: Mixer care\n---\n{RULE}")
    assert "has no link to mixer.md" in claude("Stop").out and not claude("UserPromptSubmit").out
