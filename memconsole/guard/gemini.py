"""Gemini CLI: what it loads, and where its hooks are set."""

import os
from collections.abc import Iterator
from pathlib import Path

from memconsole.guard import instructions
from memconsole.guard.events import Event, Host

INSTRUCTIONS = "GEMINI.md"


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini").expanduser().resolve()


def _settings(project: Path) -> list[Path]:
    return [config_folder() / "settings.json", project / ".gemini" / "settings.json"]


def _memory(project: Path, event: Event) -> Iterator[Path]:
    names = [INSTRUCTIONS]
    for settings in map(instructions.settings_at, _settings(project)):
        named = settings.get("context", {}).get("fileName", [])
        names += [named] if isinstance(named, str) else named
    yield from instructions.above(project, names)
    yield from (config_folder() / name for name in names)
    if transcript := event.get("transcript_path"):  # the project's private memory is beside its chats
        yield Path(transcript).parent.parent / "memory"


def _why_off(project: Path) -> str:
    for path in _settings(project):
        hooks = instructions.settings_at(path).get("hooksConfig", {})
        if hooks.get("enabled") is False or any("memconsole" in name for name in hooks.get("disabled", [])):
            return f"{path} turns it off in hooksConfig"
    return ""


HOST = Host(
    "gemini",
    "write_file|replace",
    _memory,
    lambda path: [path] * (path.name == INSTRUCTIONS),
    lambda: config_folder() / "settings.json",
    _why_off,
    project_variable="GEMINI_PROJECT_DIR",
    before_write="BeforeTool",
    after_write="AfterTool",
    turn_begins=("BeforeAgent",),
    turn_ends="AfterAgent",
    units_per_second=1000,
)
