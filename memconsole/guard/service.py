"""The guard's judge, as a process. It answers one question at a time, and leaves when it has been idle."""

import fcntl
import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from memconsole.core.errors import UserError
from memconsole.guard import client
from memconsole.guard.client import JudgeReply, JudgeRequest
from memconsole.guard.journal import Journal
from memconsole.launcher.home import Home

# Its models take most of a gigabyte, and some seconds to load again.
IDLE_SECONDS = 900
POLL_SECONDS = 1


def serve() -> None:
    home = Home.find()
    path = client.socket_of(home)
    idle = float(os.environ.get("MEMCONSOLE_GUARD_IDLE_SECONDS") or IDLE_SECONDS)
    with path.with_suffix(".lock").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return  # two hooks started one each
        path.unlink(missing_ok=True)
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(POLL_SECONDS)
        try:
            _answer_until_idle(listener, home, path, idle)
        finally:
            path.unlink(missing_ok=True)


def _answer_until_idle(listener: socket.socket, home: Home, path: Path, idle: float) -> None:
    from memconsole.guard.judging import Examiner

    examiner, last = Examiner(Journal(home)), time.monotonic()
    while time.monotonic() - last < max(idle, POLL_SECONDS) and path.exists() and home.path.exists():
        with suppress(OSError):  # nobody came, or the hook has given up
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as requests:
                question = JudgeRequest(**json.loads(requests.readline()))
                try:
                    answer = examiner.answer(question)
                except UserError as error:
                    answer = JudgeReply(error=str(error))
                last = time.monotonic()
                connection.sendall(json.dumps(vars(answer)).encode() + b"\n")


if __name__ == "__main__":
    serve()
