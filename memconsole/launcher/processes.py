"""The product's own processes: the models, the web server, the Celery workers and beat."""

import http.client
import socket
import sys
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from memconsole.core.errors import UserError
from memconsole.launcher.home import Home
from memconsole.launcher.supervisor import Service

HOST = "127.0.0.1"
RUNS_QUEUE = "memconsole"
WORDING_QUEUE = "memconsole-wording"
# A worker takes on this many long runs at once, and as many suites. With two measurements and the periodic chores,
# that leaves threads free for the small changes that somebody is waiting for.
LONG_JOBS = 3
WORKER_THREADS = 16
# Set for a process that is started beside the models process. It waits for that one, and never loads a model itself.
SERVED_MODELS = "MEMCONSOLE_SERVED_MODELS"

_CELERY = [sys.executable, "-m", "celery", "--quiet", "--app=memconsole.project"]
_WORKER = [*_CELERY, "worker", "--pool=threads", "--without-gossip", "--without-mingle", "--without-heartbeat"]
# glibc would keep a heap for each thread, and Django's checks would import all of the console.
_LEAN = {"MALLOC_ARENA_MAX": "1", "CELERY_SKIP_CHECKS": "1"}


def check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = error.strerror.split(" (")[0].lower() if error.strerror else error
        raise UserError(f"Cannot use port {port}: {cause}. Pick another with --port, or PORT=8123 make up.") from error


def models(home: Home) -> Service:
    # glibc would keep the memory of a model that was unloaded.
    environment = {**_LEAN, "MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
    command = [sys.executable, "-m", "memconsole.ml.server"]
    return Service("models", command, lambda: serves_models(home), environment, grace=1, may_hang=True)


def serves_models(home: Home, seconds: float = 2) -> bool:
    """The kernel accepts a connection for a process that hangs, so only an answer counts."""
    with suppress(OSError, EOFError), socket.socket(socket.AF_UNIX) as client:
        client.setblocking(False)  # or it would wait for room in a full backlog
        client.connect(str(home.models_socket))
        client.setblocking(True)
        with Connection(client.detach()) as connection:
            connection.send_bytes(b"")
            return connection.poll(seconds) and not connection.recv_bytes()
    return False


def web(port: int, host: str = HOST) -> Service:
    # No access log, because a query string can hold memory text or a sign-in token.
    options = [f"--host={host}", f"--port={port}", "--no-access-log", "--lifespan=on"]
    command = [sys.executable, "-m", "uvicorn", "memconsole.project.asgi:application", *options]
    return Service("web", command, lambda: is_healthy(port))


def workers() -> list[Service]:
    runs = [*_WORKER, "--hostname=worker@%h", f"--queues={RUNS_QUEUE}", f"--concurrency={WORKER_THREADS}"]
    # Wording questions can take hours and is never urgent, so it has a worker of its own.
    wording = [*_WORKER, "--hostname=wording@%h", f"--queues={WORDING_QUEUE}", "--concurrency=1"]
    return [
        Service("worker", runs, environment=_LEAN, grace=1),
        Service("wording", wording, environment={**_LEAN, "OMP_NUM_THREADS": "1"}, grace=1, background=True),
        Service("beat", [*_CELERY, "beat", "--scheduler=celery.beat.Scheduler"], environment=_LEAN, grace=1),
    ]


def is_healthy(port: int) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(HOST, port, timeout=10)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
