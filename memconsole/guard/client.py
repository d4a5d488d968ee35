"""Asking the guard's judge, a process that stays for a while so that its models are warm for the next write."""

import fcntl
import hashlib
import json
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home

OUT_OF_TIME = "It ran out of time."
# The judge looks at its deadline between claims, so it is told one that is this much earlier.
MARGIN_SECONDS = 3
# It touches its lock every second. One that has not for this long is hung.
SILENT_SECONDS = 20


@dataclass
class JudgeRequest:
    changes: dict[str, list[str]]  # for each path, the digests under which the journal has its two versions
    present: list[str]  # all the guarded files
    roots: list[str]
    is_made: bool  # or else the change is only about to be
    seconds: float = 0


@dataclass
class JudgeReply:
    headline: str = ""  # empty if nothing is to be stopped
    details: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)  # digests of those that it stops or tells
    remark: str = ""  # what it stops or tells, in a line or two
    error: str = ""
    was_read: bool = False


def ask(home: Home, question: JudgeRequest, deadline: float) -> JudgeReply:
    """`deadline` is by the monotonic clock."""
    with _connect(home, deadline) as connection, connection.makefile("rb") as replies:
        question.seconds = deadline - time.monotonic() - MARGIN_SECONDS
        connection.settimeout(max(deadline - time.monotonic(), 0.01))
        try:
            connection.sendall(json.dumps(vars(question)).encode() + b"\n")
            reply = replies.readline()
        except TimeoutError:
            raise ModelUnavailable(OUT_OF_TIME) from None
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


def _end_if_hung(lock: Path) -> None:
    """Only the judge holds its lock, so the number in it is still that process's."""
    with suppress(OSError, ValueError), lock.open() as held:
        if time.time() - lock.stat().st_mtime > SILENT_SECONDS:
            try:
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                os.kill(int(held.read()), signal.SIGKILL)
                fcntl.flock(held, fcntl.LOCK_SH)


def _connect(home: Home, deadline: float) -> socket.socket:
    path, started = socket_of(home), False
    _end_if_hung(path.with_suffix(".lock"))
    while time.monotonic() < deadline:
        connection = socket.socket(socket.AF_UNIX)
        if not connection.connect_ex(str(path)):
            return connection
        connection.close()
        started = started or _start(home)
        time.sleep(0.02)
    raise ModelUnavailable(f"Its judge did not start. See {log_of(home)}." if started else OUT_OF_TIME)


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
