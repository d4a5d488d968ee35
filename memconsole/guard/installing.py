"""Adding the guard to a host's settings, and taking it out. All else in them stays, and they are backed up first."""

import json
import os
import re
import shlex
from copy import deepcopy
from pathlib import Path
from typing import Any

from memconsole.core.errors import InvalidInput, naming_file
from memconsole.files.checking import git
from memconsole.files.writeback import saving
from memconsole.guard import watch
from memconsole.guard.hosts import HOSTS, ClaudeCode, Host

Settings = dict[str, Any]

GIT, PLUGIN = "git", "memconsole"
OPENCLAW_PLUGIN = Path(__file__).with_name("openclaw_plugin")
HOOK_SECONDS = 30  # the guard gives up before that
_OUR_HOOK = re.compile(r"memconsole['\"]? hook (?:claude-code|codex|gemini)\b")
_GIT_MARK = "# added by memconsole hook install"
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(r"#!.*\b(?:ba|da|k|z)?sh\b")


def settings_of(host: str, *, for_project: bool = False) -> Path:
    """The file that the guard's command goes into."""
    if for_project:
        return Path(".claude", "settings.local.json").resolve()  # the command names this machine, so not the shared one
    if host in HOSTS:
        return HOSTS[host].folder() / HOSTS[host].settings_file
    if host == GIT:
        return git.hooks_folder(Path.cwd()) / "pre-commit"
    state = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw")
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()


def set_up(host: str, options: list[str] | None, *, for_project: bool) -> Path:
    """Installs the guard, or with no `options` uninstalls it, and returns the file that was edited."""
    if for_project and host != ClaudeCode.name:
        raise InvalidInput("--project is for claude-code alone.")
    path = settings_of(host, for_project=for_project)
    with naming_file("read", path):
        old = path.read_bytes() if path.exists() else None
    command = "" if options is None else f"{watch.command()} {shlex.join(['hook', host, *options])}"
    new = _in_script(path, old, command) if host == GIT else _in_json(path, old, host, command)
    if new is None:
        path.unlink(missing_ok=True)
    elif new != old:
        saving.apply([saving.Edit(path, path.name, old, new)])
    if host == GIT and command:
        path.chmod(path.stat().st_mode | 0o100)
    return path


def _in_json(path: Path, old: bytes | None, host: str, command: str) -> bytes | None:
    """What the file is to hold. Here and below, an empty `command` takes the guard out."""
    try:
        settings = json.loads(old) if old and old.strip() else {}
        edited = deepcopy(settings)
        if host in HOSTS:
            _in_hooks(edited, HOSTS[host], command)
        else:
            _in_openclaw(edited, command)
    except (ValueError, TypeError, AttributeError) as error:
        raise InvalidInput(
            f"{path} is not plain JSON in the shape that its host writes ({error}), so it was left alone. "
            "docs/guard.md shows what to add by hand."
        ) from None
    indent = re.search(rb"\n([ \t]+)", old or b"")
    text = json.dumps(edited, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    return old if edited == settings else f"{text}\n".encode()


def _in_hooks(settings: Settings, host: Host, command: str) -> None:
    hooks = settings.setdefault("hooks", {})
    ours = {"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS * host.units_per_second}]}
    around_writes = [event for event in (host.before_write, host.after_write) if event]
    for event in (*around_writes, *host.turn_begins, host.turn_ends):
        hooks[event] = list(filter(None, map(_without_our_hook, hooks.get(event, []))))
        if command:
            hooks[event].append({"matcher": host.tools, **ours} if event in around_writes else ours)
        _drop_if_empty(hooks, event)
    _drop_if_empty(settings, "hooks")


def _without_our_hook(group: Settings) -> Settings | None:
    others = [hook for hook in group.get("hooks", []) if not _OUR_HOOK.search(hook.get("command", ""))]
    return group if others == group.get("hooks", []) else {**group, "hooks": others} if others else None


def _in_openclaw(settings: Settings, command: str) -> None:
    plugins = settings.setdefault("plugins", {})
    load, entries = plugins.setdefault("load", {}), plugins.setdefault("entries", {})
    load["paths"] = [path for path in load.get("paths", []) if Path(path).parts[-3:] != OPENCLAW_PLUGIN.parts[-3:]]
    config = entries.pop(PLUGIN, {}).get("config", {})
    # An empty list allows every plugin, so one is neither started nor emptied here.
    if allowed := [name for name in plugins.get("allow", []) if name != PLUGIN]:
        plugins["allow"] = [*allowed, PLUGIN] if command else allowed
    if command:
        load["paths"].append(str(OPENCLAW_PLUGIN))
        config["command"] = shlex.split(command)
        entries[PLUGIN] = {"enabled": True, "hooks": {"allowConversationAccess": True}, "config": config}
    for owner, name in ((load, "paths"), (plugins, "load"), (plugins, "entries"), (settings, "plugins")):
        _drop_if_empty(owner, name)


def _in_script(path: Path, old: bytes | None, command: str) -> bytes | None:
    """Our line goes first in the pre-commit hook, since one that is there may end in `exec`."""
    first, *rest = (old or _SHEBANG.encode()).decode(errors="surrogateescape").splitlines(keepends=True)
    rest = [line for line in rest if _GIT_MARK not in line]
    if command:
        if not _SHELL.match(first):
            raise InvalidInput(f"{path} is not a shell script. Have it run: {command}")
        first, rest = first.rstrip("\n") + "\n", [f"{command} || exit $?  {_GIT_MARK}\n", *rest]
    return None if (first, rest) == (_SHEBANG, []) else "".join([first, *rest]).encode(errors="surrogateescape")


def _drop_if_empty(settings: Settings, name: str) -> None:
    if not settings[name]:
        del settings[name]
