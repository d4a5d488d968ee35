"""OpenClaw's events, as the plugin in openclaw_plugin/ passes them on."""

import json
from pathlib import Path
from typing import Any

from memconsole.guard import edits
from memconsole.guard.guarded import Guarded
from memconsole.guard.watch import WAIT_SECONDS, Guard, HookReply

NAME = "openclaw"
TOOLS = ("write", "edit", "apply_patch")
MEMORY = ("MEMORY.md", "memory", "USER.md", "AGENTS.md")  # in an agent's workspace
# On the Codex runtime a patch comes as `command`, through a relay that waits 10 seconds.
RELAYED_SECONDS = 7


def answer(event: dict[str, Any], named: list[Path], space: str) -> HookReply:
    workspace = Path(event["workspaceDir"]).expanduser().resolve()
    guarded = Guarded.at(workspace / Path(name).expanduser() for name in named or MEMORY)
    if event["hook"] == "before_tool_call":
        cwd = Path(event.get("cwd") or workspace).expanduser()
        written = edits.written(event["params"], cwd, guarded.covers) if event["toolName"] in TOOLS else {}
        seconds = RELAYED_SECONDS if "command" in event["params"] else WAIT_SECONDS
        return Guard(NAME, guarded, workspace, space, seconds).before_write(written) if written else HookReply()
    return Guard(NAME, guarded, workspace, space).compare(may_block=False)


def send(reply: HookReply, event: dict[str, Any]) -> int:
    print(json.dumps({"block": bool(reply.block), "blockReason": reply.block, "notice": reply.notice}))
    return 0
