"""`memconsole hook HOST`: one event in, one reply out. It runs on every write, so it imports little."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from memconsole.core.errors import InvalidInput, UserError
from memconsole.guard import claude_code, codex, gemini, openclaw
from memconsole.guard.watch import HookReply

HOSTS = {host.name: host for host in (claude_code.HOST, codex.HOST, gemini.HOST)}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Raises, because argparse would exit with status 2, which blocks every write."""
        raise InvalidInput(f"The hook's command is wrong: {message}.")


def run(host_name: str, arguments: list[str]) -> int:
    """Whatever goes wrong here, the agent's work goes on, and the person is told."""
    if os.environ.get("MEMCONSOLE_WRITER"):  # the host is only answering a prompt of ours
        return 0
    host: Any = HOSTS.get(host_name, openclaw)
    parser, event = _Parser(add_help=False), {}
    parser.add_argument("--guard", type=Path, action="append", default=[])
    parser.add_argument("--space", default="")
    try:
        options = parser.parse_args(arguments)
        event = dict(json.load(sys.stdin.buffer))
        reply = host.answer(event, options.guard, options.space)
    except Exception as error:
        cause = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"[:200]
        reply = HookReply(notice=f"memconsole's guard failed, and checked nothing. {cause}")
    return int(host.send(reply, event))
