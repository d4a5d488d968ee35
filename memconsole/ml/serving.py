"""Calling a model in the machine's model server, or in this process if there is no server.

A request is one JSON message over a Unix socket in the data folder. A reply is one message, whose first byte says
whether it holds an array, JSON or an error. Nothing is pickled.
"""

import io
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from multiprocessing.connection import Client, Connection
from typing import Any, TypeVar, cast

import numpy as np

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home
from memconsole.launcher.processes import SERVED_MODELS, serves_models
from memconsole.ml import turns
from memconsole.ml.hub import MODELS

# How long a process that was started beside a server waits for it to come back. A restart takes a second or two.
RESTART_SECONDS = 30
# No request has more than a few minutes' work, the loading of its model included.
REPLY_SECONDS = 900
# A process that is merely busy still answers a ping, though loading a model can keep it from that for a few seconds.
PING_AFTER_SECONDS, PONG_SECONDS = 2, 18

ARRAY, JSON, ERROR, OTHER_MODELS = b"a", b"j", b"e", b"o"

Function = TypeVar("Function", bound=Callable[..., Any])

_functions: dict[str, Callable[..., Any]] = {}
_idle: list[Connection] = []


def served(function: Function) -> Function:
    """Has the server run this function. Its arguments must be JSON, and its result JSON or an array."""
    name = f"{function.__module__}.{function.__name__}"
    _functions[name] = function

    @wraps(function)
    def call(*arguments: Any) -> Any:
        models = {role: model.name for role, model in MODELS.items()}
        request = {"function": name, "arguments": arguments, "background": turns.is_background(), "models": models}
        reply = _reply_to(json.dumps(request).encode())
        return function(*arguments) if reply in (b"", OTHER_MODELS) else _decoded(reply)

    return cast(Function, call)


def answer(message: bytes) -> bytes:
    """The server's reply to a request. A caller that is set to other models is told to load its own."""
    request = json.loads(message)
    has_others = any(role not in MODELS or MODELS[role].name != name for role, name in request["models"].items())
    if has_others or request["function"] not in _functions:
        return OTHER_MODELS
    try:
        with turns.background(request["background"]):
            result = _functions[request["function"]](*request["arguments"])
    except ModelUnavailable as error:
        return ERROR + str(error).encode()
    if not isinstance(result, np.ndarray):
        return JSON + json.dumps(result).encode()
    saved = io.BytesIO()
    np.save(saved, result, allow_pickle=False)
    return ARRAY + saved.getvalue()


def _decoded(reply: bytes) -> Any:
    kind, body = reply[:1], reply[1:]
    if kind == ERROR:
        raise ModelUnavailable(body.decode())
    return np.load(io.BytesIO(body), allow_pickle=False) if kind == ARRAY else json.loads(body)


def _reply_to(request: bytes) -> bytes:
    """Empty if there is no server, and this process may load the models itself."""
    deadline = 0.0
    while True:
        with suppress(OSError, EOFError):
            return _exchange(request)
        if _idle:  # they all led to the server that has gone
            _idle.clear()
            continue
        if not os.environ.get(SERVED_MODELS):
            return b""
        deadline = deadline or time.monotonic() + RESTART_SECONDS
        if time.monotonic() > deadline:
            raise ModelUnavailable("The models process does not answer.")
        time.sleep(0.2)


def _exchange(request: bytes) -> bytes:
    try:
        connection = _idle.pop()
    except IndexError:
        connection = _connect()
    connection.send_bytes(request)
    deadline = time.monotonic() + REPLY_SECONDS
    while not connection.poll(PING_AFTER_SECONDS):
        if time.monotonic() > deadline or not (serves_models(Home.find(), PONG_SECONDS) or connection.poll()):
            raise ModelUnavailable("The models process does not answer.")
    reply = connection.recv_bytes()
    _idle.append(connection)
    return reply


def _connect() -> Connection:
    socket = Home.find().models_socket
    if socket.stat().st_uid != os.geteuid():  # under /tmp, anyone could have put it there
        raise PermissionError(socket)
    return Client(str(socket))
