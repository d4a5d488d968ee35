"""Finding the memory that agents keep on this machine. It looks only where they are known to keep it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memconsole.core.errors import InvalidInput
from memconsole.files.formats import folders
from memconsole.guard.hosts import OPENCLAW_MEMORY, ClaudeCode

CLAUDE_CODE, OPENCLAW, CLINE = "Claude Code", "OpenClaw", "Cline"


@dataclass(frozen=True)
class Found:
    agent: str
    title: str  # the project, workspace or subagent that it belongs to
    path: Path
    files: int
    size: int
    changed_at: datetime
    is_in_git: bool


def find() -> list[Found]:
    """The files and folders that hold something, those that changed last first."""
    found: dict[Path, Found] = {}
    for agent, title, path in (*_of_claude_code(), *_of_openclaw()):
        with suppress(InvalidInput, OSError):  # it is not there, or may not be read
            stamps = [stamp for stamp in folders.fingerprint(path).values() if stamp.size]
            if stamps:
                place, size = path.resolve(), sum(stamp.size for stamp in stamps)
                changed_at = datetime.fromtimestamp(max(stamp.changed_at for stamp in stamps) / 10**9, UTC)
                is_in_git = any((folder / ".git").exists() for folder in (place, *place.parents))
                found.setdefault(place, Found(agent, title, place, len(stamps), size, changed_at, is_in_git))
    return sorted(found.values(), key=lambda one: one.changed_at, reverse=True)


def _setting(file: Path, *names: str) -> Any:
    """None if the file or the setting is missing or malformed, which is its host's to complain of."""
    try:
        value = json.loads(file.read_bytes())
        for name in names:
            value = value[name]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def _path_setting(file: Path, *names: str) -> list[Path]:
    value = _setting(file, *names)
    with suppress(RuntimeError):  # it starts with the home of a user who does not exist
        return [Path(value).expanduser()] if isinstance(value, str) and value else []
    return []


def _of_claude_code() -> Iterator[tuple[str, str, Path]]:
    """Its own memory, and that of the projects in which it has been started."""
    config = ClaudeCode().folder()
    # It lists those beside its own folder, or in a moved one.
    listed = _setting((config if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json", "projects")
    projects = list(map(Path, listed)) if isinstance(listed, dict) else []
    # A project's automatic memory is kept under its path, with a dash for every other character.
    titles = {re.sub(r"[^A-Za-z0-9]", "-", str(project)): project.name for project in projects}
    for folder in config.glob("projects/*/memory"):
        yield CLAUDE_CODE, titles.get(folder.parent.name) or folder.parent.name.rpartition("-")[2], folder
    for folder in (*_path_setting(config / "settings.json", "autoMemoryDirectory"), *config.glob("agent-memory/*")):
        yield CLAUDE_CODE, folder.name, folder
    yield CLAUDE_CODE, "all projects", config / "CLAUDE.md"
    for project in (*projects, Path.cwd()):
        yield CLAUDE_CODE, f"{project.name} instructions", project / "CLAUDE.md"
        with suppress(OSError):  # a project that may not be read any more
            for folder in project.glob(".claude/agent-memory/*"):
                yield CLAUDE_CODE, f"{project.name} {folder.name}", folder
        yield CLINE, project.name, project / "memory-bank"


def _of_openclaw() -> Iterator[tuple[str, str, Path]]:
    state = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser()
    config = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()
    for workspace in (*state.glob("workspace*"), *_path_setting(config, "agents", "defaults", "workspace")):
        for name in OPENCLAW_MEMORY:
            yield OPENCLAW, f"{workspace.name} {'daily notes' if name == 'memory' else name}", workspace / name
