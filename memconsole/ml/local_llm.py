"""The local writer: a small instruction model under llama.cpp. It is fetched, and runs, only when it is asked."""

import fcntl
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from memconsole.core.errors import UserError
from memconsole.launcher import binaries, supervisor
from memconsole.launcher.home import Home
from memconsole.ml.hub import Model, keep_caches_at_home
from memconsole.ml.llm import Endpoint, Unreachable

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
COST = "It downloads 3.5 GB, takes 5.5 GB of disk, and needs 3 GB of memory while it writes."
RUNTIME = ["llama.cpp * cpu*"]
CONTEXT_TOKENS = 4_096
REPLY_SECONDS = 900.0  # the longest cluster on two cores, with room to spare


def is_on_by_default() -> bool:
    return os.environ.get("MEMCONSOLE_LOCAL_LLM", "").lower() in ("1", "true", "yes", "on")


class LocalEndpoint(Endpoint):
    """One runs on a machine at a time, on a socket in the data folder. A second run waits for the first to close it."""

    def __init__(self, model: str = MODEL) -> None:
        super().__init__("http://localhost/v1", model, "", REPLY_SECONDS)
        self._running: ExitStack | None = None
        self._socket = Path()

    def close(self) -> None:
        if self._running:
            self._running.close()
            self._running = None

    def _connection(self) -> dict[str, Any]:
        try:
            self._running = self._running or self._start()
        except (UserError, OSError, subprocess.CalledProcessError) as error:
            cause = str(error).rstrip(".") if isinstance(error, UserError) else type(error).__name__
            raise Unreachable(f"it could not be started ({cause})") from None
        return {"base_url": self.url, "http_client": self._client(), "max_retries": 0}

    def _client(self) -> Any:
        import httpx2

        return httpx2.Client(transport=httpx2.HTTPTransport(uds=str(self._socket)), trust_env=False)

    def _start(self) -> ExitStack:
        home = Home.find()
        self._socket = home.socket_folder("writer") / "llm.sock"
        with ExitStack() as stack:
            lock = stack.enter_context((_folder() / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX)
            program = binaries.install(_folder() / "runtime", RUNTIME, "llama.cpp") / "llama-server"
            options = ["--host", self._socket, "--ctx-size", CONTEXT_TOKENS, "--parallel", 1, "--cache-ram", 0]
            command = list(map(str, [program, "--model", self._weights(), "--threads", _cores(), *options]))
            self._socket.unlink(missing_ok=True)
            server = supervisor.guarded(supervisor.Service("writer", command, grace=1), home, lock)
            stack.callback(server.communicate)  # closes the guard's pipe, and waits
            self._await(server, home)
            return stack.pop_all()

    def _weights(self) -> Path:
        weights = _folder() / f"{self.model.rpartition('/')[2]}.gguf"
        if not weights.exists():
            partial, published = weights.with_suffix(".partial"), Model(self.model, str).fetch()
            command = [sys.executable, "-m", "memconsole.ml.gguf_export", str(published), str(partial)]
            subprocess.run(command, check=True, capture_output=True)
            partial.rename(weights)
        return weights

    def _await(self, server: subprocess.Popen[bytes], home: Home) -> None:
        import httpx2

        deadline = time.monotonic() + supervisor.START_SECONDS
        with self._client() as client:
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(httpx2.TransportError):
                    if client.get("http://localhost/health").is_success:
                        return
                time.sleep(0.1)
        raise UserError(f"its log is {supervisor.log_of('writer', home)}")


def _folder() -> Path:
    """Beside the other models."""
    keep_caches_at_home()
    folder = Path(os.environ["HF_HOME"]).expanduser().resolve() / "memconsole-writer"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _cores() -> int:
    """llama.cpp would take half of two virtual cores, and gains little from more than eight."""
    return min(os.cpu_count() or 1, 8)
