"""Answering the hosts whose hooks take Claude Code's form: an event as JSON, and status 2 to block."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memconsole.guard import edits, instructions
from memconsole.guard.guarded import Guarded
from memconsole.guard.watch import Guard, HookReply

Event = dict[str, Any]


@dataclass(frozen=True)
class Host:
    name: str
    tools: str  # those that write files, as its settings name them
    memory: Callable[[Path, Event], Iterable[Path]]  # the files and folders that it loads in a project
    memory_around: Callable[[Path], Iterable[Path]]  # those of other projects and of subfolders, that hold a path
    settings: Callable[[], Path]  # where its hooks are set
    why_off: Callable[[Path], str]  # why it will not run hooks in a project, if it will not
    project_variable: str = ""
    before_write: str = "PreToolUse"
    after_write: str = ""  # if it takes a remark only then
    turn_begins: tuple[str, ...] = ("SessionStart", "UserPromptSubmit")
    turn_ends: str = "Stop"
    units_per_second: int = 1  # in which its time-outs are set

    def guarded(self, project: Path, event: Event, written: edits.Written | None = None) -> Guarded:
        around = (one for path in written or () for one in self.memory_around(path))
        return Guarded.at(instructions.with_imports([*self.memory(project, event), *around], written or {}))

    def answer(self, event: Event, named: list[Path], space: str) -> HookReply:
        cwd = Path(event.get("cwd") or ".")
        project = Path(os.environ.get(self.project_variable) or cwd).resolve()
        files = Guarded.at(project / path.expanduser() for path in named) if named else self.guarded(project, event)
        name = event.get("hook_event_name", self.before_write)
        if name in (self.before_write, self.after_write) and event["tool_name"] in self.tools.split("|"):

            def covers(path: Path) -> bool:
                return files.covers(path) or (not named and Guarded.at(self.memory_around(path)).covers(path))

            if name == self.after_write:
                path = edits.locate(cwd, event["tool_input"]["file_path"])
                return Guard(self.name, files, project, space).after_write([path]) if covers(path) else HookReply()
            if written := edits.written(event["tool_input"], cwd, covers):
                files = files if named else self.guarded(project, event, written)
                reply = Guard(self.name, files, project, space).before_write(written)
                return HookReply(reply.block) if self.after_write else reply
        # A session also starts again in the middle of a turn, when its context is compacted.
        elif (name in self.turn_begins and event.get("source") != "compact") or name == self.turn_ends:
            may_block = name == self.turn_ends and not event.get("stop_hook_active")
            return Guard(self.name, files, project, space).compare(may_block=may_block)
        return HookReply()

    def send(self, reply: HookReply, event: Event) -> int:
        """Status 2 blocks, and gives standard error to the model."""
        if reply.block:
            print("\n".join(filter(None, [reply.block, reply.notice])), file=sys.stderr)
            return 2
        if reply.notice:
            told: Event = {"systemMessage": reply.notice}
            if (name := event.get("hook_event_name", self.turn_ends)) != self.turn_ends:
                told["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.notice}
            print(json.dumps(told, ensure_ascii=False))
        return 0
