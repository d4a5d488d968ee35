"""DeBERTa-v3's forward pass in plain torch, for judging and for training.

transformers projects all 512 relative positions in every layer of every call, and takes seconds to import. Here the
projections are worked out once, and a row of them is found by its distance, with no gather.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import torch
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

# A layer's matrices, each with its name in the published weights. Query, key and value are one multiplication.
MATRICES = {
    "attend": ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
    "gather": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = {"attended": "attention.output.LayerNorm", "fed": "output.LayerNorm"}


def best_device() -> torch.device:
    """Never Apple's GPU: torch's Metal backend can abort the process when two threads use it."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor multiplies in it, which is three times as quick. Elsewhere it is far slower."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch cannot say
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


class Weighted:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.weight, self.bias = weight, bias

    def __call__(self, given: Tensor) -> Tensor:
        return functional.linear(given, self.weight, self.bias)


class Deberta:
    def __init__(self, folder: Path, precision: torch.dtype | None = None) -> None:
        self.folder = folder
        self.config = json.loads((folder / "config.json").read_bytes())
        self.device = best_device()
        self.precision = precision or best_precision(self.device)
        self._words = self._stored("deberta.embeddings.word_embeddings.weight")  # stays on disk until used
        self._first_norm = self.weighted("deberta.embeddings.LayerNorm")
        positions = self._tensor("deberta.encoder.rel_embeddings.weight")
        positions = self._norm(positions, self.weighted("deberta.encoder.LayerNorm"))
        self.layers: list[dict[str, Weighted]] = []
        self._positions = []
        for number in range(self.config["num_hidden_layers"]):
            prefix = f"deberta.encoder.layer.{number}."
            parts = MATRICES | {name: (published,) for name, published in NORMS.items()}
            layer = {name: self.weighted(*(prefix + one for one in published)) for name, published in parts.items()}
            as_query, as_key, _ = self._by_head(layer["attend"](positions)[None])
            self.layers.append(layer)
            self._positions.append((as_query[0].clone(), as_key[0].clone()))

    def weighted(self, *names: str) -> Weighted:
        weight, bias = (torch.cat([self._tensor(f"{name}.{part}") for name in names]) for part in ("weight", "bias"))
        return Weighted(weight, bias)

    def classify(self, texts: Sequence[list[int]]) -> Tensor:
        """The published classifier's logits for each text."""
        pooler, classifier = self._head
        return classifier(functional.gelu(pooler(self(texts)[:, 0])))

    @cached_property
    def _head(self) -> tuple[Weighted, Weighted]:
        return self.weighted("pooler.dense"), self.weighted("classifier")

    def __call__(self, texts: Sequence[list[int]], hints: dict[int, Tensor] | None = None) -> Tensor:
        """A state for each token of each text. `hints` are added to the input of their layer."""
        ids = pad_sequence([torch.tensor(text) for text in texts], batch_first=True, padding_value=-1)
        states = self._norm(self._words[ids.clamp(min=0)].to(self.device, self.precision), self._first_norm)
        padding = torch.where(ids >= 0, 0.0, -math.inf).to(states)[:, None, None]
        rows = self._rows_by_distance(ids.shape[1])
        for number, layer in enumerate(self.layers):
            if hints and number in hints:
                states = states + hints[number].to(states)
            attended = self._attend(layer["attend"](states), self._positions[number], rows, padding)
            states = self._norm(states + layer["gather"](attended), layer["attended"])
            states = self._norm(states + layer["narrow"](functional.gelu(layer["widen"](states))), layer["fed"])
        return states

    def _attend(self, projected: Tensor, positions: tuple[Tensor, Tensor], rows: Tensor, padding: Tensor) -> Tensor:
        query, key, value = self._by_head(projected)
        as_query, as_key = positions
        to_positions = _by_token(query @ as_key[:, rows.flip(0).roll(-1)].mT)
        from_positions = _by_token(key @ as_query[:, rows].mT).mT
        scale = 1 / math.sqrt(3 * query.shape[-1])
        scores = torch.add(padding, query @ key.mT + to_positions + from_positions, alpha=scale)
        return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)

    def _rows_by_distance(self, length: int) -> Tensor:
        """The table's row for each distance from 1 - length to length. Far distances share rows, logarithmically."""
        buckets, farthest = self.config["position_buckets"], self.config["max_position_embeddings"]
        distance, near = torch.arange(1 - length, length + 1), buckets // 2
        far = (torch.log(distance.abs() / near) / math.log((farthest - 1) / near) * (near - 1)).ceil() + near
        bucket = torch.where(distance.abs() <= near, distance, far * distance.sign()).long()
        return (bucket + buckets).clamp(0, 2 * buckets - 1).to(self.device)

    def _by_head(self, projected: Tensor) -> tuple[Tensor, ...]:
        split = projected.unflatten(-1, (3, self.config["num_attention_heads"], -1))
        return split.permute(2, 0, 3, 1, 4).contiguous().unbind()

    def _norm(self, states: Tensor, norm: Weighted) -> Tensor:
        return functional.layer_norm(states, states.shape[-1:], norm.weight, norm.bias, self.config["layer_norm_eps"])

    def _tensor(self, name: str) -> Tensor:
        return self._stored(name).to(self.device, self.precision)

    def _stored(self, name: str) -> Tensor:
        """Each has its own mapping of the file, which goes with it. One for all would hold the weights twice."""
        tensor: Tensor = safe_open(self.folder / "model.safetensors", "pt").get_tensor(name)
        return tensor


@cache
def shared(folder: Path) -> Deberta:
    return Deberta(folder)


@cache
def tokenizer(folder: Path) -> Tokenizer:
    """One that neither cuts nor pads. It takes over 100 MB, and threads can share it while its settings stay."""
    found = Tokenizer.from_file(str(folder / "tokenizer.json"))
    found.no_truncation()
    found.no_padding()
    return found


def _by_token(by_distance: Tensor) -> Tensor:
    """From a score for each token and distance to one for each pair of tokens: row i is shifted by i."""
    length = by_distance.shape[-2]
    shifted = by_distance.flatten(-2)[..., length - 1 : -1]
    return shifted.unflatten(-1, (length, 2 * length - 1))[..., :length]
