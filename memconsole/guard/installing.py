"""Adding the guard to a host's settings, and taking it out. All else in them stays, and they are backed up first."""

import json
import os
import re
import shlex
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from memconsole.core.errors import InvalidInput, naming_file
from memconsole.files.checking import git
from memconsole.files.writeback import saving
from memconsole.guard import watch
from memconsole.guard.events import Host

Settings = dict[str, Any]

PLUGIN = "memconsole"
OPENCLAW_PLUGIN = Path(__file__).with_name("openclaw_plugin")
HOOK_SECONDS = 30  # the guard gives up before that
_OUR_HOOK = re.compile(r"memconsole['\"]? hook (?:claude-code|codex|gemini)\b")
_GIT_MARK = "# added by memconsole hook install"
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(r"#!.*\b(?:ba|da|k|z)?sh\b")


def hooks_of(host: Host, command: str) -> Settings:
    """The guard's entries in the host's settings, by event."""
    hook = {"type": "command", "command": command, "timeout": HOOK_SECONDS * host.units_per_second}
    around_writes = {
        event: [{"matcher": host.tools, "hooks": [hook]}] for event in (host.before_write, host.after_write) if event
    }
    return around_writes | {event: [{"hooks": [hook]}] for event in (*host.turn_begins, host.turn_ends)}


def in_hooks(host: Host, options: list[str] | None, path: Path) -> Path:
    """Installs the guard, and returns the file that was edited. Here and below, no `options` uninstalls it."""

    def edit(settings: Settings) -> None:
        hooks = settings.setdefault("hooks", {})
        for event, ours in hooks_of(
            host, f"{watch.command()} {shlex.join(['hook', host.name, *(options or [])])}"
        ).items():
            hooks[event] = list(filter(None, map(_without_our_hook, hooks.get(event, []))))
            hooks[event] += [] if options is None else ours
            _drop_if_empty(hooks, event)
        _drop_if_empty(settings, "hooks")

    return _edit_json(path, edit)


def _without_our_hook(group: Settings) -> Settings | None:
    others = [hook for hook in group.get("hooks", []) if not _OUR_HOOK.search(hook.get("command", ""))]
    return group if others == group.get("hooks", []) else {**group, "hooks": others} if others else None


def in_openclaw(options: list[str] | None) -> Path:
    def edit(settings: Settings) -> None:
        plugins = settings.setdefault("plugins", {})
        load, entries = plugins.setdefault("load", {}), plugins.setdefault("entries", {})
        load["paths"] = [path for path in load.get("paths", []) if Path(path).parts[-3:] != OPENCLAW_PLUGIN.parts[-3:]]
        config = entries.pop(PLUGIN, {}).get("config", {})
        # An empty list allows every plugin, so one is neither started nor emptied here.
        allowed = [name for name in plugins.get("allow", []) if name != PLUGIN]
        if allowed:
            plugins["allow"] = allowed + [PLUGIN] * (options is not None)
        if options is not None:
            load["paths"].append(str(OPENCLAW_PLUGIN))
            config["command"] = [*shlex.split(watch.command()), "hook", "openclaw", *options]
            entries[PLUGIN] = {"enabled": True, "hooks": {"allowConversationAccess": True}, "config": config}
        for owner, name in ((load, "paths"), (plugins, "load"), (plugins, "entries"), (settings, "plugins")):
            _drop_if_empty(owner, name)

    return _edit_json(openclaw_settings(), edit)


def openclaw_settings() -> Path:
    state = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw")
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()


def in_git(options: list[str] | None) -> Path:
    """Our line goes first in the pre-commit hook, since one that is there may end in `exec`."""
    path = git.hooks_folder(Path.cwd()) / "pre-commit"
    old = _read(path)
    first, *rest = (old or _SHEBANG.encode()).decode(errors="surrogateescape").splitlines(keepends=True)
    rest = [line for line in rest if _GIT_MARK not in line]
    if options is not None:
        line = f"{watch.command()} {shlex.join(['hook', 'git', *options])} || exit $?  {_GIT_MARK}\n"
        if not _SHELL.match(first):
            raise InvalidInput(f"{path} is not a shell script. Have it run: {line.partition(' ||')[0]}")
        first, rest = first.rstrip("\n") + "\n", [line, *rest]
    if (first, rest) == (_SHEBANG, []):
        path.unlink(missing_ok=True)
    else:
        _save(path, old, "".join([first, *rest]).encode(errors="surrogateescape"))
        path.chmod(path.stat().st_mode | 0o100 * (options is not None))
    return path


def _drop_if_empty(settings: Settings, name: str) -> None:
    if not settings[name]:
        del settings[name]


def _edit_json(path: Path, edit: Callable[[Settings], None]) -> Path:
    old = _read(path)
    try:
        settings = json.loads(old) if old and old.strip() else {}
        edited = deepcopy(settings)
        edit(edited)
    except (ValueError, TypeError, AttributeError) as error:
        raise InvalidInput(
            f"{path} is not plain JSON in the shape that its host writes ({error}), so it was left alone. "
            "docs/guard.md shows what to add by hand."
        ) from None
    if edited != settings:
        indent = re.search(rb"\n([ \t]+)", old or b"")
        text = json.dumps(edited, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
        _save(path, old, f"{text}\n".encode())
    return path


def _read(path: Path) -> bytes | None:
    with naming_file("read", path):
        return path.read_bytes() if path.exists() else None


def _save(path: Path, old: bytes | None, new: bytes) -> None:
    if new != old:
        saving.apply([saving.Edit(path, path.name, old, new)])
