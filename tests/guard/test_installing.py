import json
from pathlib import Path

import pytest

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}
SETTINGS = {
    "claude-code": ("claude/settings.json", {"model": "é", "hooks": {"PreToolUse": [THEIR_HOOK]}}),
    "codex": ("codex/hooks.json", {"hooks": {"PreToolUse": [THEIR_HOOK]}}),
    "gemini": ("gemini/.gemini/settings.json", {"theme": "é", "hooks": {"BeforeTool": [THEIR_HOOK]}}),
    "openclaw": (
        "openclaw.json",
        {"gateway": {"port": 1}, "plugins": {"allow": ["theirs"], "entries": {"theirs": {}}}},
    ),
}


@pytest.mark.parametrize("host", SETTINGS)
def test_installing_twice_adds_the_guard_once_and_uninstalling_gives_the_file_back(write, memconsole, host):
    name, settings = SETTINGS[host]
    path = write(name, original := json.dumps(settings, indent=4, ensure_ascii=False) + "\n")
    assert memconsole("hook", "install", host, "--guard", "my notes").status == 0
    once = path.read_text()
    assert "my notes" in once and all(word in once for word in ("audit", "é") if word in original)
    memconsole("hook", "install", host, "--guard", "my notes")
    assert path.read_text() == once
    memconsole("hook", "uninstall", host)
    assert path.read_text() == original


@pytest.mark.parametrize("content", ["{ // a comment\n}", "[]", '{"hooks": 3}'])
def test_settings_that_cannot_be_read_are_left_alone(write, memconsole, content):
    path = write("claude/settings.json", content)
    done = memconsole("hook", "install", "claude-code")
    assert done.status == 2 and "left alone" in done.err and path.read_text() == content


def test_a_projects_guard_goes_into_its_local_settings(memconsole):
    memconsole("hook", "install", "claude-code", "--project")
    hooks = json.loads(Path(".claude/settings.local.json").read_text())["hooks"]
    assert set(hooks) == {"PreToolUse", "SessionStart", "UserPromptSubmit", "Stop"}


def test_a_git_hook_that_is_there_goes_on_running(git, write, memconsole):
    theirs = write(".git/hooks/pre-commit", script := "#!/bin/sh\nexec touch ran\n")
    memconsole("hook", "install", "git")
    git("commit", "--allow-empty", "-m", ".")
    assert Path("ran").exists() and "hook git" in theirs.read_text()
    memconsole("hook", "uninstall", "git")
    assert theirs.read_text() == script
