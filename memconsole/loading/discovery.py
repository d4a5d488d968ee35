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
from memconsole.guard import claude_code, openclaw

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
    projects = _claude_code_projects()
    found: dict[Path, Found] = {}
    for agent, title, path in (*_of_claude_code(projects), *_of_projects(projects), *_of_openclaw()):
        with suppress(InvalidInput, OSError):  # it is not there, or may not be read
            stamps = [stamp for stamp in folders.fingerprint(path).values() if stamp.size]
            if stamps:
                place, size = path.resolve(), sum(stamp.size for stamp in stamps)
                changed_at = datetime.fromtimestamp(max(stamp.changed_at for stamp in stamps) / 10**9, UTC)
                found.setdefault(place, Found(agent, title, place, len(stamps), size, changed_at, is_in_git(place)))
    return sorted(found.values(), key=lambda one: one.changed_at, reverse=True)


def is_in_git(path: Path) -> bool:
    return any((folder / ".git").exists() for folder in (path, *path.parents))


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


def _claude_code_projects() -> list[Path]:
    """The folders in which Claude Code has been started. It lists them beside its own folder, or in a moved one."""
    around = claude_code.config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    projects = _setting(around / ".claude.json", "projects")
    return [Path(project) for project in projects] if isinstance(projects, dict) else []


def _of_claude_code(projects: list[Path]) -> Iterator[tuple[str, str, Path]]:
    config = claude_code.config_folder()
    # A project's automatic memory is kept under its path, with a dash for every other character.
    titles = {re.sub(r"[^A-Za-z0-9]", "-", str(project)): project.name for project in projects}
    for folder in config.glob("projects/*/memory"):
        yield CLAUDE_CODE, titles.get(folder.parent.name) or folder.parent.name.rpartition("-")[2], folder
    for folder in _path_setting(config / "settings.json", "autoMemoryDirectory"):
        yield CLAUDE_CODE, folder.name, folder
    for folder in config.glob("agent-memory/*"):
        yield CLAUDE_CODE, folder.name, folder
    yield CLAUDE_CODE, "all projects", config / "CLAUDE.md"


def _of_projects(projects: list[Path]) -> Iterator[tuple[str, str, Path]]:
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
        for name in openclaw.MEMORY:
            yield OPENCLAW, f"{workspace.name} {'daily notes' if name == 'memory' else name}", workspace / name
