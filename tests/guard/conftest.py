import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import Done


@pytest.fixture(scope="session")
def guard_home(tmp_path_factory):
    """One for all the tests, so that they share a judge. It leaves when its folder goes."""
    home = tmp_path_factory.mktemp("guard")
    yield home
    shutil.rmtree(home)


@pytest.fixture(autouse=True)
def own_settings(guard_home, write, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_HOME", str(guard_home))
    monkeypatch.setenv("MEMCONSOLE_GUARD_IDLE_SECONDS", "60")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "gemini"))
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(tmp_path / "openclaw.json"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)


@pytest.fixture
def hook():
    """Sends an event as a host does: to a new process."""

    def hook(host, event, *flags, python=(), **environment):
        command = [sys.executable, *python, "-m", "memconsole", "hook", host, *map(str, flags)]
        done = subprocess.run(
            command, input=json.dumps(event), capture_output=True, text=True, env=os.environ | environment, check=False
        )
        return Done(done.returncode, done.stdout, done.stderr)

    return hook


@pytest.fixture
def claude(hook):
    def claude(name, *flags, python=(), environment=None, **details):
        event = {"hook_event_name": name, "cwd": str(Path.cwd()), **details}
        return hook("claude-code", event, *flags, python=python, **environment or {})

    return claude


@pytest.fixture
def edit(claude):
    def edit(old, new, path="CLAUDE.md", *flags, **options):
        given = {"file_path": str(Path(path).resolve()), "old_string": old, "new_string": new}
        return claude("PreToolUse", *flags, tool_name="Edit", tool_input=given, **options)

    return edit
