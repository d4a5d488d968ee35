"""The local writer: a small instruction model under Ollama. It is fetched, and runs, only when it is asked.

conda-forge's Ollama picks its arithmetic for the processor, and writes four times as fast as its llama.cpp does.
"""

import fcntl
import os
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memconsole.core.errors import UserError
from memconsole.launcher import binaries, supervisor
from memconsole.launcher.home import Home
from memconsole.ml.downloads import keep_caches_at_home
from memconsole.ml.hub import Model
from memconsole.ml.llm import Endpoint, Unreachable

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
COST = "It downloads 3.5 GB, takes 5.2 GB of disk (12 GB while it is set up), and needs 3 GB of memory while it writes."
RUNTIME = ["ollama >=0.24 cpu*"]
REPLY_SECONDS = 900.0  # the longest cluster on two cores, with room to spare
# Its threads wait for each other by spinning. With every core taken, one other busy process slows it tenfold.
THREADS = min(max((os.cpu_count() or 1) // 2, 1), 8)
MODELFILE = f"FROM .\nPARAMETER num_thread {THREADS}\nPARAMETER repeat_penalty 1\n"


def is_on_by_default() -> bool:
    return os.environ.get("MEMCONSOLE_LOCAL_LLM", "").lower() in ("1", "true", "yes", "on")


class LocalEndpoint(Endpoint):
    """One runs on a machine at a time, on a free loopback port. A second run waits for the first to close it."""

    def __init__(self, model: str = MODEL) -> None:
        super().__init__("http://localhost/v1", model, "", REPLY_SECONDS)
        self._running: ExitStack | None = None
        self._address = ""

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
        return {"base_url": f"{self._address}/v1", "http_client": _client(), "max_retries": 0}

    def _start(self) -> ExitStack:
        home = Home.find()
        with ExitStack() as stack:
            lock = stack.enter_context((_folder() / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX)
            ollama = str(binaries.install(_folder() / "ollama", RUNTIME, "Ollama") / "ollama")
            with socket.create_server(("127.0.0.1", 0)) as free:
                self._address = f"http://127.0.0.1:{free.getsockname()[1]}"
            service = supervisor.Service("writer", [ollama, "serve"], environment=self._environment(), grace=1)
            server = supervisor.guarded(service, home, lock)
            stack.callback(server.communicate)  # closes the guard's pipe, and waits
            if not self._has_the_model(server, home):
                self._add_the_model(ollama)
            return stack.pop_all()

    def _environment(self) -> dict[str, str]:
        """The settings of the user's own Ollama are blanked: one of them would log every prompt."""
        blanked = {name: "" for name in os.environ if name.startswith("OLLAMA_")}
        return blanked | {"HOME": str(_folder()), "OLLAMA_HOST": self._address, "OLLAMA_NO_CLOUD": "1"}

    def _has_the_model(self, server: subprocess.Popen[bytes], home: Home) -> bool:
        """Waits for the server to answer."""
        import httpx2

        deadline = time.monotonic() + supervisor.START_SECONDS
        with _client() as client:
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(httpx2.TransportError):
                    return bool(client.post(f"{self._address}/api/show", json={"model": self.model}).is_success)
                time.sleep(0.1)
        raise UserError(f"its log is {supervisor.log_of('writer', home)}")

    def _add_the_model(self, ollama: str) -> None:
        published = Model(self.model, str).fetch()
        with TemporaryDirectory(dir=published.parents[1]) as scratch:
            for file in published.iterdir():  # Ollama refuses the cache's symbolic links
                Path(scratch, file.name).hardlink_to(file.resolve())
            Path(scratch, "Modelfile").write_text(MODELFILE)
            create = [ollama, "create", self.model, "--quantize", "q8_0", "--file", f"{scratch}/Modelfile"]
            subprocess.run(create, check=True, capture_output=True, env={**os.environ, **self._environment()})
        stored = _folder() / ".ollama" / "models"
        in_use = "".join(file.read_text() for file in stored.glob("manifests/**/*") if file.is_file())
        for blob in stored.glob("blobs/sha256-*"):  # it would keep its two unquantised copies for now
            if blob.name.removeprefix("sha256-") not in in_use:
                blob.unlink()


def _client() -> Any:
    """Returns a client that ignores the proxy variables."""
    import httpx2

    return httpx2.Client(trust_env=False)


def _folder() -> Path:
    """Beside the other models."""
    keep_caches_at_home()
    folder = Path(os.environ["HF_HOME"]).expanduser().resolve() / "memconsole-writer"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
