"""The hooks as release eb7c74a installed them still guard, and today's command takes them out."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import memconsole as package

pytestmark = pytest.mark.xdist_group("guard")

RULE, FACT = "- Never deploy on Fridays.\n", "- Odile signs the leases.\n"


def installed(name):
    text = (Path(__file__).parents[1] / "releases" / "2" / "hooks" / name).read_text()
    return text.replace("BIN", str(Path(sys.executable).parent)).replace(
        "PACKAGES", str(Path(*package.__path__).parent)
    )


def sent(command, event):
    return subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=False)


def test_in_claude_code(write, memconsole):
    settings, memory = write("claude/settings.json", installed("settings.json")), write("notes/a.md", RULE + FACT)

    def fire(name, **details):
        ((hook,),) = (group["hooks"] for group in json.loads(settings.read_text())["hooks"][name])
        return sent(["sh", "-c", hook["command"]], {"hook_event_name": name, "cwd": str(Path.cwd()), **details})

    assert fire("SessionStart").stdout == fire("UserPromptSubmit").stdout == ""
    done = fire("PreToolUse", tool_name="Write", tool_input={"file_path": str(memory), "content": FACT})
    assert done.returncode == 2 and "Never deploy on Fridays." in done.stderr
    memory.write_text(RULE)
    assert "Odile signs the leases." in fire("Stop").stderr
    assert "a.md" in memconsole("hook", "status").out
    memconsole("hook", "uninstall", "claude-code")
    assert json.loads(settings.read_text()) == {}


def test_in_openclaw(write, memconsole):
    settings, _ = write("openclaw.json", installed("openclaw.json")), write("MEMORY.md", RULE + FACT)
    plugins = json.loads(settings.read_text())["plugins"]
    assert Path(*plugins["load"]["paths"], "index.js").is_file()
    event = {"hook": "before_tool_call", "workspaceDir": str(Path.cwd()), "toolName": "write"}
    command = plugins["entries"]["memconsole"]["config"]["command"]
    assert json.loads(sent(command, event | {"params": {"path": "MEMORY.md", "content": FACT}}).stdout)["block"]
    memconsole("hook", "uninstall", "openclaw")
    assert json.loads(settings.read_text()) == {}


def test_in_git(git, commit, write, memconsole):
    commit({"CLAUDE.md": RULE + FACT})
    (script := write(".git/hooks/pre-commit", installed("pre-commit"))).chmod(0o755)
    write("CLAUDE.md", FACT)
    done = git("commit", "-am", ".", check=False)
    assert done.returncode == 1 and "1 rule gone" in done.stderr
    memconsole("hook", "uninstall", "git")
    assert not script.exists()
