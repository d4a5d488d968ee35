"""OpenClaw's events, as the plugin in openclaw_plugin/ passes them on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from memconsole.guard import edits, patches
from memconsole.guard.guarded import Guarded
from memconsole.guard.watch import WAIT_SECONDS, Guard, HookReply

NAME = "openclaw"
MEMORY = ("MEMORY.md", "memory", "USER.md", "AGENTS.md")  # in an agent's workspace
# On the Codex runtime a patch comes as `command`, through a relay that waits 10 seconds.
RELAYED_SECONDS = 7


def answer(event: dict[str, Any], named: list[Path], space: str) -> HookReply:
    workspace = Path(event["workspaceDir"]).expanduser().resolve()

    def locate(name: str) -> Path:
        return (Path(event.get("cwd") or workspace).expanduser() / Path(name).expanduser()).resolve()

    guarded = Guarded.at(workspace / Path(name).expanduser() for name in named or MEMORY)
    if event["hook"] == "before_tool_call":
        written = _written(event["toolName"], event["params"], locate, guarded)
        seconds = RELAYED_SECONDS if "command" in event["params"] else WAIT_SECONDS
        return Guard(NAME, guarded, workspace, space, seconds).before_write(written) if written else HookReply()
    return Guard(NAME, guarded, workspace, space).compare(may_block=False)


def send(reply: HookReply, event: dict[str, Any]) -> int:
    print(json.dumps({"block": bool(reply.block), "blockReason": reply.block, "notice": reply.notice}))
    return 0


def _written(
    tool: str, given: dict[str, Any], locate: Callable[[str], Path], guarded: Guarded
) -> dict[Path, bytes | None]:
    if tool == "apply_patch":
        return patches.applied(given.get("input") or given["command"], locate, guarded.covers)
    if tool not in ("write", "edit") or not guarded.covers(path := locate(given["path"])):
        return {}
    if tool == "write":
        return {path: edits.encoded(given["content"])}
    return edits.replaced(path, [(one["oldText"], one["newText"], False) for one in given.get("edits") or [given]])
