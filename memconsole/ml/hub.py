"""Which models are used, and fetching and loading them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from memconsole.core.errors import ModelUnavailable
from memconsole.ml import downloads
from memconsole.ml.turns import Turns, batches_by_length

# Importing and building models is not thread-safe in transformers.
_loading = threading.Lock()
# With no network, each try at a download can take many seconds, and a change can have hundreds of doubts.
PAUSE_SECONDS = 300


def load_as(kind: Literal["SentenceTransformer", "CrossEncoder"], path: str) -> Any:
    import sentence_transformers
    from transformers.utils.logging import disable_progress_bar

    from memconsole.ml.deberta import best_device

    disable_progress_bar()
    return getattr(sentence_transformers, kind)(path, device=best_device().type)


@dataclass
class Model:
    name: str
    load: Callable[[str], Any]
    is_optional: bool = False  # the work goes on without it, so a download that failed is not tried again at once
    _next_try: float = 0
    _path: Path | None = None
    _loaded: Any = None
    _busy: Turns = field(default_factory=Turns)

    @property
    def version(self) -> str:
        """Names the exact weights, for caching their results."""
        return f"{self.name}@{self.fetch().name}"

    def is_fetched(self) -> bool:
        self._path = self._path or downloads.on_disk(self.name)
        return self._path is not None

    def fetch(self) -> Path:
        """The model's folder. Once it is there, the network is never asked again."""
        if time.monotonic() < self._next_try:
            raise ModelUnavailable(f"The model {self.name} could not be downloaded a moment ago.")
        try:
            self._path = self._path or downloads.on_disk(self.name) or downloads.download(self.name)
        except ModelUnavailable:
            raise
        except Exception as error:
            self._next_try = time.monotonic() + PAUSE_SECONDS * self.is_optional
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

    def in_batches(
        self, items: Sequence[Any], lengths: Sequence[int], room: int, read: Callable[[Any, list[Any]], Any]
    ) -> list[Any]:
        """What `read` makes of each item with the loaded model, which is given up after each batch."""
        found: dict[int, Any] = {}
        for positions in batches_by_length(lengths, room):
            with self.use() as model:
                found.update(zip(positions, read(model, [items[position] for position in positions]), strict=True))
        return [found[position] for position in range(len(items))]


def choose(role: str, default: str, load: Callable[[str], Any], *, is_optional: bool = False) -> Model:
    """The model that MEMCONSOLE_<ROLE> names, or else the default. The role must be among `serving.ROLES`."""
    return Model(os.environ.get(f"MEMCONSOLE_{role.upper()}") or default, load, is_optional)
