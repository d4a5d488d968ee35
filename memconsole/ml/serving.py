"""Calling a function in the models process, or in this process if there is none. The hooks import it, so it is light.

A request is one JSON message over a Unix socket in the data folder. A reply is one message, whose first byte says
whether it holds an array, JSON or an error. Nothing is pickled.
"""

import io
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, TypeVar, cast

from memconsole.core.errors import ModelUnavailable
from memconsole.core.text import digest
from memconsole.launcher.home import Home
from memconsole.ml import turns

# How long a process that was started beside a server waits for it to come back. A restart takes a second or two.
RESTART_SECONDS = 30
# No request has more than a few minutes' work, the loading of its model included.
REPLY_SECONDS = 900
# A process that is merely busy still answers a ping, though loading a model can keep it from that for a few seconds.
PING_AFTER_SECONDS, PONG_SECONDS = 2, 18

ARRAY, JSON, ERROR, OTHER_SETUP = b"a", b"j", b"e", b"o"
ROLES = ("EMBEDDER", "JUDGE", "JUDGE_BASE", "JUDGE_LARGE", "MULTILINGUAL", "RERANKER")
# A server answers only those who run its own code, and are set to its own models.
SETUP = digest(
    __file__, str(Path(__file__).stat().st_mtime_ns), *(os.environ.get(f"MEMCONSOLE_{role}", "") for role in ROLES)
)[:12]

Function = TypeVar("Function", bound=Callable[..., Any])

functions: dict[str, Callable[..., Any]] = {}
is_the_server = False
_idle: list[Connection] = []


def served(function: Function) -> Function:
    """Has the server run this function. Its arguments must be JSON, and its result JSON or an array.

    The first argument is the work. If that is empty so is the result, and no model is loaded for it.
    """
    name = f"{function.__module__}.{function.__name__}"
    functions[name] = function

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not arguments[0]:
            return []
        reply = OTHER_SETUP if is_the_server else _reply_to(request(name, arguments))
        return function(*arguments) if reply == OTHER_SETUP else decoded(reply)

    return cast(Function, call)


def request(name: str, arguments: Sequence[Any]) -> bytes:
    asked = {"function": name, "arguments": arguments, "background": turns.is_background(), "setup": SETUP}
    return json.dumps(asked).encode()


def decoded(reply: bytes) -> Any:
    kind, body = reply[:1], reply[1:]
    if kind == ERROR:
        raise ModelUnavailable(body.decode())
    if kind == JSON:
        return json.loads(body)
    import numpy as np

    return np.load(io.BytesIO(body), allow_pickle=False)


def connect(socket: Path) -> Connection:
    if socket.stat().st_uid != os.geteuid():  # under /tmp, anyone could have put it there
        raise PermissionError(socket)
    return Client(str(socket))


def _reply_to(asked: bytes) -> bytes:
    """With no server, the reply is that this process may load the models itself."""
    from memconsole.launcher.processes import SERVED_MODELS

    deadline = 0.0
    while True:
        with suppress(OSError, EOFError):
            return _exchange(asked)
        if _idle:  # they all led to the server that has gone
            _idle.clear()
            continue
        if not os.environ.get(SERVED_MODELS):
            return OTHER_SETUP
        deadline = deadline or time.monotonic() + RESTART_SECONDS
        if time.monotonic() > deadline:
            raise ModelUnavailable("The models process does not answer.")
        time.sleep(0.2)


def _exchange(asked: bytes) -> bytes:
    from memconsole.launcher.processes import serves_models

    try:
        connection = _idle.pop()
    except IndexError:
        connection = connect(Home.find().models_socket)
    connection.send_bytes(asked)
    deadline = time.monotonic() + REPLY_SECONDS
    while not connection.poll(PING_AFTER_SECONDS):
        if time.monotonic() > deadline or not (serves_models(Home.find(), PONG_SECONDS) or connection.poll()):
            raise ModelUnavailable("The models process does not answer.")
    reply = connection.recv_bytes()
    _idle.append(connection)
    return reply
