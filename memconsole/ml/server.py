"""The models process: one copy of each model for the web server, the workers, the commands and the hooks of a machine.

With no console, a hook starts it on a socket that it names. Then it leaves when it is idle.
"""

import fcntl
import io
import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Listener
from pathlib import Path

import numpy as np

from memconsole.core.errors import UserError
from memconsole.launcher.home import Home
from memconsole.ml import embedder, serving, turns

# A burst of requests opens this many connections at once.
BACKLOG = 256
# The models take most of a gigabyte, and some seconds to load again.
IDLE_SECONDS = 900

_at_work: set[Connection] = set()
_used_at = time.monotonic()


def serve_the_console() -> None:
    home = Home.find()
    home.socket_folder("models")
    threading.Thread(target=embedder.embed, args=[["Loading."]], daemon=True).start()  # so no request waits for it
    _serve(home.models_socket)


def serve_the_hooks(socket: Path) -> None:
    with socket.with_suffix(".lock").open("a") as lock, suppress(BlockingIOError):  # two hooks started one each
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        threading.Thread(target=_beat_while_needed, args=[Path(lock.name)], daemon=True).start()
        _serve(socket)


def _beat_while_needed(lock: Path) -> None:
    """Touches the lock, by which a hook tells that the process does not hang. Ends it when it is idle or stuck."""
    idle = float(os.environ.get("MEMCONSOLE_GUARD_IDLE_SECONDS") or IDLE_SECONDS)
    with suppress(OSError):
        while Home.find().path.exists():
            os.utime(lock)
            time.sleep(1)
            if time.monotonic() - _used_at > (serving.REPLY_SECONDS if _at_work else idle):
                break
    os._exit(0)


def _serve(socket: Path) -> None:
    """Listens before any model is loaded, so that callers wait their turn and do not load their own."""
    socket.unlink(missing_ok=True)
    with Listener(str(socket), backlog=BACKLOG) as listener:
        while True:
            threading.Thread(target=_converse, args=[listener.accept()], daemon=True).start()


def _converse(connection: Connection) -> None:
    global _used_at
    with connection, suppress(EOFError, ConnectionError):
        while True:
            request = connection.recv_bytes()
            _used_at = _used_at if _at_work else time.monotonic()
            _at_work.add(connection)
            try:
                connection.send_bytes(request and _answer(request))  # an empty one is a ping
            finally:
                _used_at = time.monotonic()
                _at_work.remove(connection)


def _answer(message: bytes) -> bytes:
    request = json.loads(message)
    if request.get("setup") != serving.SETUP:
        return serving.OTHER_SETUP
    import_module(request["function"].rpartition(".")[0])  # which registers it
    try:
        with turns.background(request["background"]):
            result = serving.functions[request["function"]](*request["arguments"])
    except UserError as error:
        return serving.ERROR + str(error).encode()
    if not isinstance(result, np.ndarray):
        return serving.JSON + json.dumps(result).encode()
    saved = io.BytesIO()
    np.save(saved, result, allow_pickle=False)
    return serving.ARRAY + saved.getvalue()


if __name__ == "__main__":
    serving.is_the_server = True
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.argv[1:]:
        serve_the_hooks(Path(sys.argv[1]))
    else:
        serve_the_console()
