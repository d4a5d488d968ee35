"""Which models are used, and fetching and loading them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home

# One copy of the weights, and none of the exports for other runtimes.
FILES = ["*.json", "*.txt", "*.model", "model.safetensors"]
OTHER_RUNTIMES = ["onnx/*", "openvino/*"]

# Importing and building models is not thread-safe in transformers.
_loading = threading.Lock()


def keep_caches_at_home() -> None:
    """Call before the model libraries are imported: they read these once."""
    home = Home.find().path
    os.environ.setdefault("HF_HOME", str(home / "models"))
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(home / "models" / "torch"))
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Threads that spin while they wait stall a recall when a run has the other cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # oneDNN and torch keep code and buffers for each shape of input, which by default comes to 200 MB.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


@dataclass
class Model:
    name: str
    load: Callable[[str], Any]
    _path: Path | None = None
    _loaded: Any = None
    _busy: threading.Lock = field(default_factory=threading.Lock)

    @property
    def version(self) -> str:
        """Names the exact weights, for caching their results."""
        return f"{self.name}@{self.fetch().name}"

    def is_fetched(self) -> bool:
        keep_caches_at_home()
        from huggingface_hub.errors import LocalEntryNotFoundError

        try:
            self._path = self._path or self._snapshot(local_files_only=True)
        except LocalEntryNotFoundError:
            return False
        return True

    def fetch(self) -> Path:
        """The model's folder. Once it is there, the network is never asked again."""
        try:
            self._path = self._path or self._snapshot(local_files_only=self.is_fetched())
        except Exception as error:
            raise ModelUnavailable(
                f"Cannot download the model {self.name} from Hugging Face ({type(error).__name__}). "
                "Check the network and try again."
            ) from error
        return self._path

    @contextmanager
    def use(self) -> Iterator[Any]:
        """The loaded model, for one caller at a time: tokenizers are not thread-safe."""
        path = self.fetch()
        with self._busy:
            try:
                if self._loaded is None:
                    with _loading:
                        from transformers.utils.logging import disable_progress_bar

                        disable_progress_bar()
                        self._loaded = self.load(str(path))
                yield self._loaded
            except Exception as error:
                # The cause's own message may quote memory text, and this one is logged and stored.
                raise ModelUnavailable(f"The model {self.name} failed ({type(error).__name__}).") from error

    def unload(self) -> None:
        with self._busy:
            self._loaded = None

    def _snapshot(self, *, local_files_only: bool) -> Path:
        from huggingface_hub import snapshot_download

        if Path(self.name).is_absolute() and Path(self.name).is_dir():
            return Path(self.name)

        return Path(
            snapshot_download(
                self.name, allow_patterns=FILES, ignore_patterns=OTHER_RUNTIMES, local_files_only=local_files_only
            )
        )
