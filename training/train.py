"""Trains the judge's adapter, on two cores or a GPU: python -m training.train [OUTSIDE_TEXT ...]"""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from safetensors.torch import save_file
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from memconsole.ml.deberta import Weighted
from memconsole.ml.judge import ADAPTER, JUDGE
from memconsole.ml.marker import HINTS, Encoded, Marker
from memconsole.ml.turns import batches_by_length
from training import records
from training.examples import example
from training.records import CHANGED, OMITTED, OPEN, SAID, Record

RANK = 32
LEARNING_RATE, FRESH_LEARNING_RATE = 5e-4, 2e-3  # the second is for the hints and the head, which start from nothing
WARM_UP = 0.04
BATCH_TOKENS, LONGEST = 1_280, 448
# In these, both sides have the same words, bound otherwise. That is slow to learn, so a pass has them twice.
HARD = ("binding", "order", "moves")
CLASSES = {SAID: 0, OMITTED: 1, CHANGED: 2, OPEN: -100}


@dataclass(frozen=True)
class Example:
    encoded: Encoded
    classes: Tensor  # for each word
    units: Tensor  # its claim or heading


class Adapted(Weighted):
    """A frozen matrix with its low-rank change beside it."""

    def __init__(self, frozen: Weighted, down: Tensor, up: Tensor) -> None:
        super().__init__(frozen.weight, frozen.bias)
        self.down, self.up = down, up

    def __call__(self, given: Tensor) -> Tensor:
        rows = given.flatten(0, -2)
        changed = super().__call__(rows).addmm_(rows @ self.down.to(rows).T, self.up.to(rows).T)
        return changed.unflatten(0, given.shape[:-1])


def untrained() -> Marker:
    adapter: dict[str, Tensor] = {}
    marker = Marker(JUDGE.fetch(), adapter)
    width = marker.base.config["hidden_size"]
    fresh = {"hints": torch.zeros(HINTS, width), "head.weight": torch.zeros(3, width)}
    fresh["head.bias"] = torch.tensor([2.0, 0.0, -1.0])
    for key, number, name in marker.tuned():
        outputs, inputs = marker.base.layers[number][name].weight.shape
        fresh |= {f"{key}.down": torch.randn(RANK, inputs) / math.sqrt(inputs), f"{key}.up": torch.zeros(outputs, RANK)}
    adapter |= {key: tensor.to(marker.base.device).requires_grad_() for key, tensor in fresh.items()}
    for key, number, name in marker.tuned():
        layer = marker.base.layers[number]
        layer[name] = Adapted(layer[name], adapter[f"{key}.down"], adapter[f"{key}.up"])
    return marker


def batches(marker: Marker, chosen: Sequence[Record], random: Random) -> list[list[Example]]:
    """One pass over the records, each with a fresh choice of its edits."""
    by_source = defaultdict(list)
    for record in chosen:
        by_source[record.source].append(record)
    examples = []
    for record in chosen:
        first, second = example(record, random.choice(by_source[record.source]), random)
        encoded, labels = marker.encode(first.text, second.text), first.labels + second.labels
        if len(encoded.ids) <= LONGEST and set(labels) - {OPEN}:
            units = first.units + [max(first.units, default=0) + 1 + unit for unit in second.units]
            columns = ([CLASSES[label] for label in labels], units)
            examples.append(Example(encoded, *(torch.tensor(one, device=marker.base.device) for one in columns)))
    lengths = [len(one.encoded.ids) for one in examples]
    found = [[examples[position] for position in batch] for batch in batches_by_length(lengths, BATCH_TOKENS)]
    random.shuffle(found)
    return found


def by_claim(logits: Tensor, one: Example) -> tuple[Tensor, Tensor]:
    """The log odds of each claim's worst word, on which the gate decides, and whether the claim has an unsaid word."""
    known = one.classes >= 0
    odds, units = (logits[:, 1:].logsumexp(1) - logits[:, 0])[known], one.units[known].unique(return_inverse=True)[1]
    empty = odds.new_zeros(int(units.max()) + 1)
    worst = empty.scatter_reduce(0, units, odds, "amax", include_self=False)
    return worst, empty.scatter_reduce(0, units, (one.classes[known] > 0).float(), "amax")


def loss_of(marker: Marker, batch: Sequence[Example]) -> Tensor:
    """Words and claims count about equally. One lost word counts for more than each word of a lost sentence."""
    total = torch.zeros((), device=marker.base.device)
    for logits, one in zip(marker.logits([one.encoded for one in batch]), batch, strict=True):
        is_unsaid = one.classes > 0
        beside = torch.bincount(one.units, is_unsaid.float())[one.units]
        weights = torch.where(is_unsaid, 3 / beside.clamp(min=1).sqrt(), 1.0)
        total = total + 0.25 * (functional.cross_entropy(logits, one.classes, reduction="none") * weights).sum()
        total = total + functional.binary_cross_entropy_with_logits(*by_claim(logits, one), reduction="sum")
    return total / BATCH_TOKENS


@torch.no_grad()
def report(marker: Marker, held_out: list[list[Example]]) -> str:
    claims = [
        by_claim(logits, one)
        for batch in held_out
        for logits, one in zip(marker.logits([one.encoded for one in batch]), batch, strict=True)
    ]
    odds, truth = (torch.cat(column).cpu() for column in zip(*claims, strict=True))
    right = ((odds > 0) == truth.bool()).float().mean()
    return f"{len(odds):,} held-out claims: AUC {roc_auc_score(truth, odds):.3f}, {right:.1%} right"


def train(chosen: Sequence[Record], passes: int, out: Path) -> None:
    random, started = Random(0), time.monotonic()
    torch.manual_seed(0)
    marker = untrained()
    held_out = batches(marker, [record for record in chosen if record.is_held_out], Random(1))
    low_rank = [tensor for key, tensor in marker.adapter.items() if key[0].isdigit()]
    fresh = [tensor for key, tensor in marker.adapter.items() if not key[0].isdigit()]
    optimiser = torch.optim.AdamW([{"params": low_rank}, {"params": fresh}], betas=(0.9, 0.98), fused=True)
    taught = [record for record in chosen if not record.is_held_out]
    for number in range(passes):
        steps = batches(marker, taught + [record for record in taught if record.source in HARD], random)
        for step, batch in enumerate(steps):
            done = (number + (step + 1) / len(steps)) / passes
            for group, rate in zip(optimiser.param_groups, (LEARNING_RATE, FRESH_LEARNING_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            loss_of(marker, batch).backward()
            torch.nn.utils.clip_grad_norm_(marker.adapter.values(), 0.1)
            optimiser.step()
            optimiser.zero_grad()
            if step % 100 == 0:
                print(f"{done:.0%} after {time.monotonic() - started:,.0f} s", flush=True)
        print(f"Pass {number + 1}, {report(marker, held_out)}", flush=True)
        save_file({key: tensor.detach().half().cpu() for key, tensor in marker.adapter.items()}, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outside", nargs="*", type=Path, help="a clone, or JSON Lines with before and after")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--out", type=Path, default=ADAPTER)
    given = parser.parse_args()
    found, unfound = records.load(given.outside)
    print(f"{len(found):,} records. {unfound:,} more are labels of text that was not given.", flush=True)
    train(found, given.passes, given.out)


if __name__ == "__main__":
    main()
