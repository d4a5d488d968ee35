"""Asking the guard's judge, a process that stays for a while so that its models are warm for the next write."""

import hashlib
import json
import os
import socket
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home

START_SECONDS = 30
# The judge looks at its deadline between claims, so it may overrun by the loading of a model.
OVERRUN_SECONDS = 25


@dataclass
class JudgeRequest:
    """Paths, with the digests under which the journal has their contents."""

    before: dict[str, str]
    after: dict[str, str]
    roots: list[str]
    seconds: float


@dataclass
class JudgeReply:
    headline: str = ""  # empty if nothing is lost
    details: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)  # digests of those that are not known to be kept
    error: str = ""


def ask(home: Home, question: JudgeRequest) -> JudgeReply:
    with _connect(home) as connection, connection.makefile("rb") as replies:
        connection.settimeout(question.seconds + OVERRUN_SECONDS)
        connection.sendall(json.dumps(vars(question)).encode() + b"\n")
        try:
            reply = replies.readline()
        except TimeoutError:
            raise ModelUnavailable("Its judge gave no answer in time.") from None
    if not reply:
        raise ModelUnavailable(f"Its judge stopped. See {log_of(home)}.")
    return JudgeReply(**json.loads(reply))


def socket_of(home: Home) -> Path:
    """An upgrade or another choice of models gets a judge of its own, and the old one leaves when it is idle."""
    models = (f"MEMCONSOLE_{role}" for role in ("EMBEDDER", "JUDGE", "JUDGE_BASE", "MULTILINGUAL"))
    settings = [os.environ.get(name, "") for name in (*models, "HF_HOME")]
    code = f"{__file__} {Path(__file__).stat().st_mtime_ns}"
    return home.socket_folder("guard") / hashlib.sha256(repr([code, settings]).encode()).hexdigest()[:12]


def log_of(home: Home) -> Path:
    return home.folder("guard") / "judge.log"


def _connect(home: Home) -> socket.socket:
    path, deadline, started = socket_of(home), time.monotonic() + START_SECONDS, False
    while time.monotonic() < deadline:
        connection = socket.socket(socket.AF_UNIX)
        if not connection.connect_ex(str(path)):
            return connection
        connection.close()
        started = started or _start(home)
        time.sleep(0.02)
    raise ModelUnavailable(f"Its judge did not start. See {log_of(home)}.")


def _start(home: Home) -> bool:
    import subprocess

    with log_of(home).open("wb") as log:  # a host waits for whatever holds the hook's own output open
        # -P keeps the agent's working folder off the import path.
        command = [sys.executable, "-P", "-m", "memconsole.guard.service"]
        environment = {**os.environ, "MEMCONSOLE_HOME": str(home.path)}
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
        )
    return True
