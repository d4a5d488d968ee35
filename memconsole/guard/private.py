"""Writing the guard's own files, which hold memory and whatever secrets are in it."""

import os
from pathlib import Path


def write(path: Path, content: bytes) -> None:
    """For its owner alone. Several agents may share the journal, so no file is ever seen half written."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        stream.write(content)
    draft.replace(path)
