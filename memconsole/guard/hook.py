"""`memconsole hook HOST`: one event in, one reply out. It runs on every write, so it imports little."""

import json
import os
import sys
from getopt import getopt
from pathlib import Path

from memconsole.core.errors import InvalidInput, UserError
from memconsole.guard import edits
from memconsole.guard.guarded import Guarded
from memconsole.guard.hosts import HOSTS, OPENCLAW, OPENCLAW_MEMORY, Event, Host
from memconsole.guard.watch import WAIT_SECONDS, Guard, HookReply

OPENCLAW_TOOLS = ("write", "edit", "apply_patch")
# On OpenClaw's Codex runtime a patch comes as `command`, through a relay that waits 10 seconds.
RELAYED_SECONDS = 7


def run(host_name: str, arguments: list[str]) -> int:
    """Whatever goes wrong here, the agent's work goes on, and the person is told."""
    if os.environ.get("MEMCONSOLE_WRITER"):  # the host is only answering a prompt of ours
        return 0
    host, event = HOSTS.get(host_name), {}
    try:
        options, stray = getopt(arguments, "", ["guard=", "space="])  # argparse would exit with 2, which blocks
        if stray:
            raise InvalidInput(f"The hook's command takes no {stray[0]}.")
        named, space = [Path(path) for flag, path in options if flag == "--guard"], dict(options).get("--space", "")
        event = dict(json.load(sys.stdin.buffer))
        reply = _answer(host, event, named, space) if host else _answer_openclaw(event, named, space)
    except Exception as error:
        cause = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"[:200]
        reply = HookReply(notice=f"memconsole's guard failed, and checked nothing. {cause}")
    return _send(host, reply, event)


def _answer(host: Host, event: Event, named: list[Path], space: str) -> HookReply:
    cwd = Path(event.get("cwd") or ".")
    project = Path(os.environ.get(host.project_variable) or cwd).resolve()
    files = Guarded.at(named, project) if named else host.guarded(project, event, {})

    def covers(path: Path) -> bool:
        return files.covers(path) or (not named and Guarded.at(host.memory_around(path)).covers(path))

    name = event.get("hook_event_name", host.before_write)
    if name in (host.before_write, host.after_write) and event["tool_name"] in host.tools.split("|"):
        if name == host.after_write:
            path = edits.locate(cwd, event["tool_input"]["file_path"])
            return Guard(host.name, files, project, space).after_write(path) if covers(path) else HookReply()
        if written := edits.written(event["tool_input"], cwd, covers):
            files = files if named else host.guarded(project, event, written)
            reply = Guard(host.name, files, project, space).before_write(written)
            return HookReply(reply.block) if host.after_write else reply
    # A session also starts again in the middle of a turn, when its context is compacted.
    elif (name in host.turn_begins and event.get("source") != "compact") or name == host.turn_ends:
        may_block = name == host.turn_ends and not event.get("stop_hook_active")
        return Guard(host.name, files, project, space).compare(may_block=may_block)
    return HookReply()


def _answer_openclaw(event: Event, named: list[Path], space: str) -> HookReply:
    workspace = Path(event["workspaceDir"]).expanduser().resolve()
    guarded = Guarded.at(named or OPENCLAW_MEMORY, workspace)
    if event["hook"] == "before_tool_call":
        cwd = Path(event.get("cwd") or workspace).expanduser()
        written = edits.written(event["params"], cwd, guarded.covers) if event["toolName"] in OPENCLAW_TOOLS else {}
        seconds = RELAYED_SECONDS if "command" in event["params"] else WAIT_SECONDS
        return Guard(OPENCLAW, guarded, workspace, space, seconds).before_write(written) if written else HookReply()
    return Guard(OPENCLAW, guarded, workspace, space).compare(may_block=False)


def _send(host: Host | None, reply: HookReply, event: Event) -> int:
    """Status 2 blocks, and gives standard error to the model. With no `host`, the reply is for OpenClaw's plugin."""
    if not host:
        print(json.dumps({"block": bool(reply.block), "blockReason": reply.block, "notice": reply.notice}))
    elif reply.block:
        print("\n".join(filter(None, [reply.block, reply.notice])), file=sys.stderr)
        return 2
    elif reply.notice:
        told: Event = {"systemMessage": reply.notice}
        if (name := event.get("hook_event_name", host.turn_ends)) != host.turn_ends:
            told["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.notice}
        print(json.dumps(told, ensure_ascii=False))
    return 0
