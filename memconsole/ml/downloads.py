"""Downloading a model: one copy of its weights, and none of its exports for other runtimes."""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from memconsole.core.errors import ModelUnavailable
from memconsole.launcher.home import Home

WEIGHTS = "model.safetensors"
SHARDS = "model.safetensors.index.json"  # a large model has this in its place, which lists the files of its weights
MODULES = "modules.json"  # sentence-transformers' list of a model's stages. Each has a folder, and may have weights.
OLDER_WEIGHTS = "pytorch_model.bin"  # often the only form in which a small stage, such as 2_Dense, was published
SETTINGS = (".json", ".txt", ".model", ".jinja")  # configuration, vocabularies and chat templates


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


def cached(name: str, file: str) -> Path | None:
    keep_caches_at_home()
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file)
    return Path(found) if isinstance(found, str) else None


def on_disk(name: str) -> Path | None:
    """The model's folder, if all of it is there."""
    if Path(name).is_absolute():
        keep_caches_at_home()
        return Path(name) if Path(name).is_dir() else None
    found = cached(name, WEIGHTS) or cached(name, SHARDS)
    return found.parent if found else None


def download(name: str) -> Path:
    """File by file, which also works with mirrors that serve only a model's main branch."""
    from huggingface_hub import hf_hub_download, list_repo_files

    published = list_repo_files(name)
    if WEIGHTS not in published and SHARDS not in published:
        raise ModelUnavailable(f"The model {name} has no {WEIGHTS}. Choose one with safetensors weights.")
    stages = json.loads(Path(hf_hub_download(name, MODULES)).read_bytes()) if MODULES in published else []
    files = [hf_hub_download(name, file) for file in needed(published, [stage["path"] for stage in stages])]
    return Path(files[-1]).parent


def needed(published: Collection[str], stages: Sequence[str]) -> list[str]:
    """The files to fetch. The one that `on_disk` looks for comes last, so a folder that has it is whole."""
    last = WEIGHTS if WEIGHTS in published else SHARDS

    def is_needed(file: PurePosixPath) -> bool:
        if len(file.parts) == 1:
            return file.suffix in SETTINGS or (last == SHARDS and file.match("model*-of-*.safetensors"))
        weights = WEIGHTS if str(file.with_name(WEIGHTS)) in published else OLDER_WEIGHTS
        is_of_a_stage = any(file.is_relative_to(stage) for stage in stages if stage)
        return is_of_a_stage and (file.suffix in SETTINGS or file.name == weights)

    return [*(file for file in published if file not in (WEIGHTS, SHARDS) and is_needed(PurePosixPath(file))), last]
