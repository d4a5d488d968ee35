"""Codex: what it loads, and where its hooks are set."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memconsole.guard import instructions
from memconsole.guard.events import Event, Host

INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md")


def config_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().resolve()


def _memory(project: Path, event: Event) -> Iterator[Path]:
    yield from instructions.above(project, INSTRUCTIONS)
    yield from (config_folder() / name for name in (*INSTRUCTIONS, "memories/MEMORY.md"))


def _why_off(project: Path) -> str:
    import tomllib

    for path in (config_folder() / "config.toml", instructions.repository_of(project) / ".codex" / "config.toml"):
        with suppress(OSError, ValueError):
            if tomllib.loads(path.read_text()).get("features", {}).get("hooks") is False:
                return f"{path} sets features.hooks to false"
    return ""


HOST = Host(
    "codex",
    "apply_patch",
    _memory,
    lambda path: [path] * (path.name in INSTRUCTIONS),
    lambda: config_folder() / "hooks.json",
    _why_off,
)
