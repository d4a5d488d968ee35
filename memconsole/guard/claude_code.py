"""Claude Code: what it loads, and its settings. https://code.claude.com/docs/en/hooks describes its events."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memconsole.guard import instructions
from memconsole.guard.events import Event, Host

INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
IN_ITS_FOLDER = ("CLAUDE.md", "rules", "agent-memory", "agent-memory-local")
MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().resolve()


def _settings(project: Path) -> list[Path]:
    own = (project, instructions.repository_of(project))
    return [
        config_folder() / "settings.json",
        *(folder / ".claude" / name for folder in own for name in ("settings.json", "settings.local.json")),
        *(folder / "managed-settings.json" for folder in MANAGED),
    ]


def _memory(project: Path, event: Event) -> Iterator[Path]:
    # Automatic memory is kept for a repository and all its worktrees, under its path with a dash for each other sign.
    repository = instructions.main_worktree(instructions.repository_of(project))
    yield config_folder() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repository)) / "memory"
    if transcript := event.get("transcript_path"):
        yield Path(transcript).parent / "memory"
    for settings in map(instructions.settings_at, _settings(project)):
        if isinstance(folder := settings.get("autoMemoryDirectory"), str) and folder.startswith(("/", "~/")):
            yield Path(folder)
    yield from instructions.above(project, [*INSTRUCTIONS, *(f".claude/{name}" for name in IN_ITS_FOLDER)])
    yield from (config_folder() / name for name in IN_ITS_FOLDER[:3])


def _memory_around(path: Path) -> Iterator[Path]:
    if path.name in INSTRUCTIONS:
        yield path
    for folder in path.parents:
        if folder.name == "memory" and folder.parent.parent.name == "projects":
            owner = folder.parent.parent.parent
            yield from [folder] if owner == config_folder() or owner.name == ".claude" else []


def _why_off(project: Path) -> str:
    for path in _settings(project):
        for name in filter(instructions.settings_at(path).get, ("disableAllHooks", "allowManagedHooksOnly")):
            return f"{path} sets {name}"
    return ""


HOST = Host(
    "claude-code",
    "Write|Edit|MultiEdit",
    _memory,
    _memory_around,
    lambda: config_folder() / "settings.json",
    _why_off,
    project_variable="CLAUDE_PROJECT_DIR",
)
