"""The models process: one copy of each model for the web server, the workers and the commands of a machine."""

import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Listener

from memconsole.launcher.home import Home
from memconsole.ml import classifier, embedder, entailment, judge, reranker, serving  # noqa: F401 (they register)

# A burst of requests opens this many connections at once.
BACKLOG = 256


def serve() -> None:
    """Listens before any model is loaded, so that callers wait their turn and do not load their own."""
    home = Home.find()
    home.socket_folder("models")
    home.models_socket.unlink(missing_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Listener(str(home.models_socket), backlog=BACKLOG) as listener:
        threading.Thread(target=embedder.load_now, daemon=True).start()
        while True:
            threading.Thread(target=_converse, args=[listener.accept()], daemon=True).start()


def _converse(connection: Connection) -> None:
    with connection, suppress(EOFError, OSError):
        while True:
            request = connection.recv_bytes()
            connection.send_bytes(request and serving.answer(request))  # an empty one is a ping


if __name__ == "__main__":
    serve()
