"""Tuning a low-rank adapter on the base model, on two cores or a GPU."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import save_file
from torch import Tensor

from memconsole.ml.deberta import MATRICES, Deberta
from memconsole.ml.hub import Model
from memconsole.ml.marker import HINTS, Marker

LEARNING_RATE, FRESH_LEARNING_RATE = 5e-4, 2e-3  # the second is for the hints and the head, which start from nothing
WARM_UP = 0.04
BATCH_TOKENS = 1_280

Batch = TypeVar("Batch")


def untrained(model: Model, first_tuned: int, rank: int, head_bias: Sequence[float]) -> Marker:
    """The layers below `first_tuned` stay the base model's own."""
    torch.manual_seed(0)
    base = Deberta(model.fetch())
    width = base.config["hidden_size"]
    fresh = {"hints": torch.zeros(HINTS, width), "head.weight": torch.zeros(len(head_bias), width)}
    fresh["head.bias"] = torch.tensor(head_bias)
    for number, name in product(range(first_tuned, len(base.layers)), MATRICES):
        outputs, inputs = base.layers[number][name].weight.shape
        fresh[f"{number}.{name}.down"] = torch.randn(rank, inputs) / math.sqrt(inputs)
        fresh[f"{number}.{name}.up"] = torch.zeros(outputs, rank)
    return Marker(base, {key: tensor.to(base.device).requires_grad_() for key, tensor in fresh.items()})


def tune(
    marker: Marker,
    passes: int,
    batches: Callable[[], Sequence[Batch]],
    loss_of: Callable[[Marker, Batch], Tensor],
    report: Callable[[], str],
    out: Path,
    learning_rate: float = LEARNING_RATE,
) -> None:
    """`batches` gives those of one pass. The adapter is saved after each."""
    started = time.monotonic()
    low_rank = [tensor for key, tensor in marker.adapter.items() if key[0].isdigit()]
    fresh = [tensor for key, tensor in marker.adapter.items() if not key[0].isdigit()]
    optimiser = torch.optim.AdamW([{"params": low_rank}, {"params": fresh}], betas=(0.9, 0.98), fused=True)
    for number in range(passes):
        steps = batches()
        for step, batch in enumerate(steps):
            done = (number + (step + 1) / len(steps)) / passes
            for group, rate in zip(optimiser.param_groups, (learning_rate, FRESH_LEARNING_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            loss_of(marker, batch).backward()
            torch.nn.utils.clip_grad_norm_(marker.adapter.values(), 0.1)
            optimiser.step()
            optimiser.zero_grad()
            if step % 100 == 0:
                print(f"{done:.0%} after {time.monotonic() - started:,.0f} s", flush=True)
        print(f"Pass {number + 1}, {report()}", flush=True)
        save_file({key: tensor.detach().half().cpu() for key, tensor in marker.adapter.items()}, out)
        out.chmod(0o644)
