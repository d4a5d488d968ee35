"""Having the models process judge a change: the console's, or else one that is started here and stays for a while."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home
from memconsole.ml import serving

OUT_OF_TIME = "It ran out of time."
# The judge looks at its deadline between claims, so it is told one that is this much earlier.
MARGIN_SECONDS = 3
# It touches its lock every second. One that has not for this long is hung.
SILENT_SECONDS = 20


def ask(home: Home, question: list[Any], deadline: float) -> Any:
    """Calls `judging.answer`, which is not imported here, since that takes long. `deadline` is by the wall clock."""
    request = serving.request("memconsole.guard.judging.answer", [*question, deadline - MARGIN_SECONDS])
    reply = serving.OTHER_SETUP
    with suppress(OSError, EOFError):
        reply = _exchange(serving.connect(home.models_socket), request, deadline)
    try:
        if reply == serving.OTHER_SETUP:
            reply = _exchange(_connect_to_our_own(home, deadline), request, deadline)
    except EOFError:
        raise ModelUnavailable(f"Its judge stopped. See {log_of(home)}.") from None
    return serving.decoded(reply)


def socket_of(home: Home) -> Path:
    """An upgrade or another choice of models gets a process of its own, and the old one leaves when it is idle."""
    return home.socket_folder("guard") / serving.SETUP


def log_of(home: Home) -> Path:
    return home.folder("guard") / "judge.log"


def _exchange(connection: Connection, request: bytes, deadline: float) -> bytes:
    with connection:
        connection.send_bytes(request)
        if not connection.poll(max(deadline - time.time(), 0)):
            raise ModelUnavailable(OUT_OF_TIME)
        return connection.recv_bytes()


def _connect_to_our_own(home: Home, deadline: float) -> Connection:
    socket, started = socket_of(home), None
    _end_if_hung(socket.with_suffix(".lock"))
    while time.time() < deadline:
        with suppress(OSError):
            return serving.connect(socket)
        started = started or _start(home)
        time.sleep(0.02)
    raise ModelUnavailable(f"Its judge did not start. See {log_of(home)}." if started else OUT_OF_TIME)


def _end_if_hung(lock: Path) -> None:
    """Only that process holds its lock, so the number in it is still its own."""
    with suppress(OSError, ValueError), lock.open() as held:
        if time.time() - lock.stat().st_mtime > SILENT_SECONDS:
            try:
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                os.kill(int(held.read()), signal.SIGKILL)
                fcntl.flock(held, fcntl.LOCK_SH)


def _start(home: Home) -> subprocess.Popen[bytes]:
    # -P keeps the agent's working folder off the import path.
    command = [sys.executable, "-P", "-m", "memconsole.ml.server", str(socket_of(home))]
    environment = {**os.environ, "MEMCONSOLE_HOME": str(home.path)}
    with log_of(home).open("wb") as log:  # a host waits for whatever holds the hook's own output open
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
        )
