"""Which models are used, and fetching and loading them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home
from memconsole.ml import downloads
from memconsole.ml.turns import Turns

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


def load_as(kind: Literal["SentenceTransformer", "CrossEncoder"], path: str) -> Any:
    """On the device that sentence-transformers would pick, unless that is Apple's GPU.

    Each model here has a lock of its own, and torch's Metal backend can abort the process when two threads use it.
    """
    import sentence_transformers
    from sentence_transformers.util import get_device_name
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    best = get_device_name()
    return getattr(sentence_transformers, kind)(path, device="cpu" if best == "mps" else best)


@dataclass
class Model:
    name: str
    load: Callable[[str], Any]
    _path: Path | None = None
    _loaded: Any = None
    _busy: Turns = field(default_factory=Turns)

    @property
    def version(self) -> str:
        """Names the exact weights, for caching their results."""
        return f"{self.name}@{self.fetch().name}"

    def is_fetched(self) -> bool:
        self._path = self._path or self._on_disk()
        return self._path is not None

    def fetch(self) -> Path:
        """The model's folder. Once it is there, the network is never asked again."""
        try:
            self._path = self._path or self._on_disk() or downloads.download(self.name)
        except ModelUnavailable:
            raise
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
                        self._loaded = self.load(str(path))
                yield self._loaded
            except Exception as error:
                # The cause's own message may quote memory text, and this one is logged and stored.
                raise ModelUnavailable(f"The model {self.name} failed ({type(error).__name__}).") from error

    def _on_disk(self) -> Path | None:
        keep_caches_at_home()
        if Path(self.name).is_absolute():
            return Path(self.name) if Path(self.name).is_dir() else None
        return downloads.on_disk(self.name)


def choose(role: str, default: str, load: Callable[[str], Any]) -> Model:
    """The model that MEMCONSOLE_<ROLE> names, or else the default. The role must be among `serving.ROLES`."""
    return Model(os.environ.get(f"MEMCONSOLE_{role.upper()}") or default, load)
