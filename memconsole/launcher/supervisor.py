"""Starts processes under guards, restarts those that die, and stops them all in reverse order."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from memconsole.core.errors import UserError
from memconsole.launcher import guard
from memconsole.launcher.home import Home

START_SECONDS = 180
# After kill -9 of a supervisor, its guards need this long at most to stop their processes.
LEFTOVER_SECONDS = 30
# The pause before each restart of a process that keeps dying. After the last, another try will not mend it.
# A killed PostgreSQL cannot start until its busy sessions have ended, which takes as long as their statements do.
RESTART_PAUSES = (0, 0.5, 1, 2, 4, 8, 16)
DEATHS_COUNT_SECONDS = 300
HUNG_SECONDS, ASKED_EVERY_SECONDS = 30, 5
LOG_BYTES = 10 * 2**20


@dataclass
class Service:
    name: str
    command: list[str]
    is_ready: Callable[[], bool] = lambda: True
    environment: dict[str, str] = field(default_factory=dict)
    stop_signal: int = signal.SIGTERM
    grace: float = 3
    account: int | None = None
    background: bool = False  # gets only the processor time that is left
    may_hang: bool = False  # it is started again if it stops being ready


class Supervisor:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._running: list[tuple[Service, subprocess.Popen[bytes]]] = []
        self._deaths: dict[str, list[float]] = {}
        self._answered_at: dict[str, float] = {}

    def __enter__(self) -> Self:
        locks = self.home.folder("locks")
        self._own_lock, self._guards_lock = (locks / "supervisor").open("w"), (locks / "guards").open("w")
        if not _try_lock(self._own_lock):
            raise UserError(f"memconsole is already running on {self.home.path}, at {self.home.console_url()}.")
        # The guards inherit this lock, so it is free only when the last start's processes have all ended.
        if not _wait(lambda: _try_lock(self._guards_lock), LEFTOVER_SECONDS):
            raise UserError(f"Processes of an earlier start are still using {self.home.path}. Try again shortly.")
        return self

    def __exit__(self, *error: object) -> None:
        for _, process in reversed(self._running):
            process.communicate()  # closes the guard's pipe, and waits
        self._guards_lock.close()
        self._own_lock.close()

    def start(self, *services: Service) -> None:
        """Returns when all are ready."""
        started = [(service, guarded(service, self.home, self._guards_lock)) for service in services]
        self._running += started
        for service, process in started:
            if not _comes_up(service, process):
                log = log_of(service.name, self.home)
                raise UserError(f"The {service.name} process did not start. Its log is {log}.")

    def watch(self, until: Callable[[], bool]) -> None:
        due: dict[int, float] = {}
        while not until():
            time.sleep(0.3)
            for position, (service, process) in enumerate(self._running):
                if position not in due and (process.poll() is not None or self._hangs(service)):
                    process.communicate()
                    due[position] = time.monotonic() + self._note_death(service.name)
                if position in due and due[position] <= time.monotonic():
                    del due[position]
                    self._running[position] = (service, guarded(service, self.home, self._guards_lock))

    def _hangs(self, service: Service) -> bool:
        is_due = time.monotonic() - self._answered_at.setdefault(service.name, time.monotonic()) > ASKED_EVERY_SECONDS
        if not service.may_hang or (is_due and service.is_ready()):
            self._answered_at[service.name] = time.monotonic()
        return time.monotonic() - self._answered_at[service.name] > HUNG_SECONDS

    def _note_death(self, name: str) -> float:
        """Returns the pause before its restart."""
        self._answered_at.pop(name, None)
        earlier = [at for at in self._deaths.get(name, []) if at > time.monotonic() - DEATHS_COUNT_SECONDS]
        self._deaths[name] = [*earlier, time.monotonic()]
        if len(earlier) >= len(RESTART_PAUSES):
            raise UserError(f"The {name} process keeps stopping. Its log is {log_of(name, self.home)}.")
        print(f"The {name} process stopped, and is starting again.", file=sys.stderr)
        return RESTART_PAUSES[len(earlier)]


def _comes_up(service: Service, process: subprocess.Popen[bytes]) -> bool:
    return _wait(lambda: process.poll() is not None or service.is_ready(), START_SECONDS) and process.poll() is None


def log_of(name: str, home: Home) -> Path:
    return home.folder("logs") / f"{name}.log"


def guarded(service: Service, home: Home, lock: IO[str]) -> subprocess.Popen[bytes]:
    """Starts the service under a guard, which holds the lock and stops the service when its pipe closes."""
    path = log_of(service.name, home)
    if path.exists() and path.stat().st_size > LOG_BYTES:
        path.replace(path.with_suffix(".old"))
    described = {name: getattr(service, name) for name in ("command", "stop_signal", "grace", "account", "background")}
    with path.open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-I", guard.__file__, json.dumps(described)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd="/",
            env={**os.environ, "MEMCONSOLE_HOME": str(home.path), **service.environment},
            pass_fds=[lock.fileno()],
            start_new_session=True,  # out of reach of Ctrl-C, so that the order of stopping is ours
        )


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
