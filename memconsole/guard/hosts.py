"""The hosts of agents: what each loads, and where its hooks are set."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memconsole.guard import edits, instructions
from memconsole.guard.guarded import Guarded

Event = dict[str, Any]

OPENCLAW = "openclaw"  # its events come in a form of their own, from openclaw_plugin/
OPENCLAW_MEMORY = ("MEMORY.md", "memory", "USER.md", "AGENTS.md")  # in an agent's workspace


class Host(ABC):
    """One whose hooks take Claude Code's form, which https://code.claude.com/docs/en/hooks describes."""

    name: str
    tools: str  # those that write files, as its settings name them
    instruction_files: tuple[str, ...]
    folder_variable: str  # moves its own folder
    usual_folder: str
    settings_file = "settings.json"  # in that folder, where its hooks are set
    project_variable = ""
    before_write, turn_ends = "PreToolUse", "Stop"
    after_write = ""  # if it takes a remark only then
    turn_begins: tuple[str, ...] = ("SessionStart", "UserPromptSubmit")
    units_per_second = 1  # in which its time-outs are set

    def folder(self) -> Path:
        return Path(os.environ.get(self.folder_variable) or self.usual_folder).expanduser().resolve()

    @abstractmethod
    def memory(self, project: Path, event: Event) -> Iterator[Path]:
        """The files and folders that it loads in a project."""

    @abstractmethod
    def why_off(self, project: Path) -> Iterator[str]:
        """Each setting that keeps it from running hooks in a project."""

    def memory_around(self, path: Path) -> list[Path]:
        """The files and folders of other projects and of subfolders, that hold a path."""
        return [path] if path.name in self.instruction_files else []

    def guarded(self, project: Path, event: Event, written: edits.Written) -> Guarded:
        around = (one for path in written for one in self.memory_around(path))
        return Guarded.at(instructions.with_imports([*self.memory(project, event), *around], written))


class ClaudeCode(Host):
    name, tools, project_variable = "claude-code", "Write|Edit|MultiEdit", "CLAUDE_PROJECT_DIR"
    folder_variable, usual_folder = "CLAUDE_CONFIG_DIR", "~/.claude"
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    in_its_folder = ("CLAUDE.md", "rules", "agent-memory", "agent-memory-local")
    managed = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))

    def memory(self, project: Path, event: Event) -> Iterator[Path]:
        # Automatic memory is kept for a repository and its worktrees, under its path with a dash for each other sign.
        repository = instructions.main_worktree(instructions.repository_of(project))
        yield self.folder() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repository)) / "memory"
        if transcript := event.get("transcript_path"):
            yield Path(transcript).parent / "memory"
        for settings in self._settings(project).values():
            if isinstance(folder := settings.get("autoMemoryDirectory"), str) and folder.startswith(("/", "~/")):
                yield Path(folder)
        names = [*self.instruction_files, *(f".claude/{name}" for name in self.in_its_folder)]
        yield from instructions.above(project, names)
        yield from (self.folder() / name for name in self.in_its_folder[:3])

    def memory_around(self, path: Path) -> list[Path]:
        automatic = [one for one in path.parents if one.match("projects/*/memory")]
        own = [one for one in automatic if one.parents[2] == self.folder() or one.parents[2].name == ".claude"]
        return super().memory_around(path) + own

    def why_off(self, project: Path) -> Iterator[str]:
        for path, settings in self._settings(project).items():
            for name in filter(settings.get, ("disableAllHooks", "allowManagedHooksOnly")):
                yield f"{path} sets {name}"

    def _settings(self, project: Path) -> dict[Path, dict[str, Any]]:
        own = (project, instructions.repository_of(project))
        return _settings_in(
            self.folder() / "settings.json",
            *(folder / ".claude" / name for folder in own for name in ("settings.json", "settings.local.json")),
            *(folder / "managed-settings.json" for folder in self.managed),
        )


class Codex(Host):
    name, tools, settings_file = "codex", "apply_patch", "hooks.json"
    folder_variable, usual_folder = "CODEX_HOME", "~/.codex"
    instruction_files = ("AGENTS.md", "AGENTS.override.md")

    def memory(self, project: Path, event: Event) -> Iterator[Path]:
        yield from instructions.above(project, self.instruction_files)
        yield from (self.folder() / name for name in (*self.instruction_files, "memories/MEMORY.md"))

    def why_off(self, project: Path) -> Iterator[str]:
        import tomllib

        for path in (self.folder() / "config.toml", instructions.repository_of(project) / ".codex" / "config.toml"):
            with suppress(OSError, ValueError):
                if tomllib.loads(path.read_text()).get("features", {}).get("hooks") is False:
                    yield f"{path} sets features.hooks to false"


class Gemini(Host):
    name, tools, project_variable = "gemini", "write_file|replace", "GEMINI_PROJECT_DIR"
    folder_variable, usual_folder = "GEMINI_CLI_HOME", "~"
    instruction_files = ("GEMINI.md",)
    before_write, after_write = "BeforeTool", "AfterTool"
    turn_begins, turn_ends = ("BeforeAgent",), "AfterAgent"
    units_per_second = 1000

    def folder(self) -> Path:
        return (super().folder() / ".gemini").resolve()

    def memory(self, project: Path, event: Event) -> Iterator[Path]:
        names = list(self.instruction_files)
        for settings in self._settings(project).values():
            named = settings.get("context", {}).get("fileName", [])
            names += [named] if isinstance(named, str) else named
        yield from instructions.above(project, names)
        yield from (self.folder() / name for name in names)
        if transcript := event.get("transcript_path"):  # the project's private memory is beside its chats
            yield Path(transcript).parent.parent / "memory"

    def why_off(self, project: Path) -> Iterator[str]:
        for path, settings in self._settings(project).items():
            hooks = settings.get("hooksConfig", {})
            if hooks.get("enabled") is False or any("memconsole" in name for name in hooks.get("disabled", [])):
                yield f"{path} turns it off in hooksConfig"

    def _settings(self, project: Path) -> dict[Path, dict[str, Any]]:
        return _settings_in(self.folder() / "settings.json", project / ".gemini" / "settings.json")


HOSTS = {host.name: host for host in (ClaudeCode(), Codex(), Gemini())}


def _settings_in(*paths: Path) -> dict[Path, dict[str, Any]]:
    """Of the files that can be read."""
    found = {}
    for path in paths:
        with suppress(OSError, ValueError, TypeError):
            found[path] = dict(json.loads(path.read_bytes()))
    return found
