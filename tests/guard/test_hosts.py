"""Which files each host loads, and how it says what it is about to write."""

import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.xdist_group("guard")

RULE, FACT = "- Never deploy on Fridays.\n", "- Odile signs the leases.\n"


@pytest.mark.parametrize("name", ["AGENTS.md", "docs/deploys.md", ".claude/agent-memory-local/qa/MEMORY.md"])
def test_claude_code_guards_all_that_it_loads(write, edit, name):
    write("CLAUDE.md", "See @docs/index.md\n"), write("docs/index.md", "@deploys.md\n")
    assert edit(RULE, "", write(name, RULE + FACT)).status == 2


def test_rules_may_move_into_a_file_that_the_same_write_imports(write, edit):
    write("CLAUDE.md", RULE + FACT), write("docs/rules.md", RULE)
    assert edit(RULE, "").status == 2
    assert edit(RULE, "@docs/rules.md\n").status == 0


def test_a_memory_folder_that_the_projects_settings_name_is_guarded(write, edit):
    path = write("elsewhere/MEMORY.md", RULE + FACT)
    assert edit(RULE, "", path).status == 0
    write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(path.parent.resolve())}))
    assert edit(RULE, "", path).status == 2


def test_a_session_in_a_worktrees_subfolder_guards_its_rules_and_the_shared_memory(
    git, commit, write, claude, monkeypatch
):
    commit({".claude/rules/deploys.md": RULE, "src/main.py": ""})
    git("worktree", "add", "tree")
    Path(".claude/rules/deploys.md").unlink()  # it is in a folder above, and would vouch for the rule
    shared = write(f"claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(Path.cwd()))}/memory/MEMORY.md", FACT).resolve()
    monkeypatch.chdir("tree/src")
    claude("SessionStart")
    shared.unlink(), Path("../.claude/rules/deploys.md").unlink()
    said = claude("Stop").err
    assert "Fridays" in said and "Odile" in said


def test_codex_is_stopped_at_a_patch(write, hook):
    write("AGENTS.md", RULE + FACT)
    patch = f"*** Begin Patch\n*** Update File: AGENTS.md\n@@\n-{RULE} {FACT}*** End Patch\n"
    event = {"hook_event_name": "PreToolUse", "cwd": str(Path.cwd()), "tool_name": "apply_patch"}
    done = hook("codex", event | {"tool_input": {"command": patch}})
    assert done.status == 2 and "Never deploy on Fridays." in done.err


def test_gemini_is_stopped_before_a_write_and_told_after_one(write, hook):
    write("GEMINI.md", f"- Never deploy after 16:00.\n{FACT}")

    def replace(name, old, new):
        given = {"file_path": "GEMINI.md", "old_string": old, "new_string": new}
        return hook(
            "gemini", {"hook_event_name": name, "cwd": str(Path.cwd()), "tool_name": "replace", "tool_input": given}
        )

    assert replace("BeforeTool", FACT, "").status == 2
    assert vars(replace("BeforeTool", "16:00", "23:00")) == {"status": 0, "out": "", "err": ""}
    assert "after 16:00" in replace("AfterTool", "16:00", "23:00").report["hookSpecificOutput"]["additionalContext"]


def test_status_says_what_is_guarded_whether_it_has_fired_and_what_keeps_it_from_running(
    write, edit, memconsole, monkeypatch, tmp_path
):
    monkeypatch.setenv("MEMCONSOLE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MEMCONSOLE_GUARD_IDLE_SECONDS", "1")
    path = write("CLAUDE.md", "- Zoë runs the café.\n").resolve()
    assert "claude-code: not installed" in memconsole("hook", "status").out
    write(".claude/settings.json", '{"disableAllHooks": true}')
    installed = memconsole("hook", "install", "claude-code").out
    assert str(path) in installed and "sets disableAllHooks" in installed
    assert "has never fired" in memconsole("hook", "status").out
    edit("Zoë", "ZoÃ«")
    said = memconsole("hook", "status").out
    assert "last fired" in said and "1 stopped, 0 told" in said and str(path) in said
