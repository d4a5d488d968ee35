"""The guard's judge, as a process. It answers one question at a time, and leaves when it has been idle."""

import faulthandler
import fcntl
import json
import os
import select
import socket
import threading
import time
from collections.abc import Callable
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
# No batch of claims takes this long, even with a model to download. Then it leaves, and the next write starts another.
STUCK_SECONDS = 600


def serve() -> None:
    home = Home.find()
    path = client.socket_of(home)
    idle = float(os.environ.get("MEMCONSOLE_GUARD_IDLE_SECONDS") or IDLE_SECONDS)
    with path.with_suffix(".lock").open("a") as lock, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return  # two hooks started one each
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        threading.Thread(target=_beat, args=[Path(lock.name)], daemon=True).start()
        path.unlink(missing_ok=True)
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(POLL_SECONDS)
        try:
            _answer_until_idle(listener, home, path, idle)
        finally:
            path.unlink(missing_ok=True)


def _beat(lock: Path) -> None:
    with suppress(OSError):
        while True:
            lock.touch()
            time.sleep(POLL_SECONDS)


def _answer_until_idle(listener: socket.socket, home: Home, path: Path, idle: float) -> None:
    from memconsole.guard.judging import Examiner

    examiner, last = Examiner(Journal(home)), time.monotonic()

    def answer(question: JudgeRequest, must_stop: Callable[[], bool]) -> JudgeReply:
        def is_to_stop() -> bool:
            faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
            return must_stop()

        try:
            is_to_stop()
            return examiner.answer(question, is_to_stop)
        except UserError as error:
            return JudgeReply(error=str(error))
        finally:
            faulthandler.cancel_dump_traceback_later()

    while time.monotonic() - last < max(idle, POLL_SECONDS) and path.exists() and home.path.exists():
        with suppress(OSError, ValueError):  # nobody came, or the hook has given up
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as requests:
                question = JudgeRequest(**json.loads(requests.readline()))
                reply = answer(question, _after(question.seconds))
                with suppress(OSError):
                    connection.sendall(json.dumps(vars(reply)).encode() + b"\n")
            if reply.error == client.OUT_OF_TIME:  # what it reads now is known when the change is asked about again
                answer(question, lambda: bool(select.select([listener], [], [], 0)[0]))
            last = time.monotonic()


def _after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline


if __name__ == "__main__":
    serve()
