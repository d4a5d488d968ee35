"""Runs one process, and stops it when the supervisor's pipe closes, which happens even after kill -9.

Run as a script with the process's JSON description, so it imports nothing of the project.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

PR_SET_PDEATHSIG = 1
LOWEST_PRIORITY = 19


def _die_with_the_guard() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def main(command: list[str], stop_signal: int, grace: float, account: int | None, background: bool) -> int:
    if background:
        os.nice(LOWEST_PRIORITY)
        with contextlib.suppress(OSError):  # Linux shares the processor among sessions first, and nice only within one
            Path("/proc/self/autogroup").write_text(str(LOWEST_PRIORITY))
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        process_group=0,
        preexec_fn=_die_with_the_guard,
        user=account,
        group=account,
        extra_groups=None if account is None else [],
    )
    time_to_stop = threading.Event()

    def wait_for(event: Callable[[], object]) -> None:
        event()
        time_to_stop.set()

    signal.signal(signal.SIGTERM, lambda *_: time_to_stop.set())
    for event in (lambda: os.read(sys.stdin.fileno(), 1), child.wait):
        threading.Thread(target=wait_for, args=[event], daemon=True).start()
    time_to_stop.wait()
    child.send_signal(stop_signal)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(grace)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(**json.loads(sys.argv[1])))
