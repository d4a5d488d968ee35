"""Trains the judge's adapter, on two cores or a GPU: python -m training.train [OUTSIDE_TEXT ...]"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from memconsole.ml import judge
from memconsole.ml.marker import Encoded, Marker
from memconsole.ml.turns import batches_by_length
from training import records, tuning
from training.examples import example
from training.records import CHANGED, OMITTED, OPEN, SAID, Record
from training.tuning import BATCH_TOKENS

# For the judge and for the large one: the first layer that is tuned, the rank, the learning rate and the passes.
RECIPES = {False: (3, 32, tuning.LEARNING_RATE, 3), True: (12, 16, 4e-4, 2)}
LONGEST = 448
# In these, both sides have the same words, bound otherwise. That is slow to learn, so a pass has them twice.
HARD = ("binding", "order", "moves")
CLASSES = {SAID: 0, OMITTED: 1, CHANGED: 2, OPEN: -100}


@dataclass(frozen=True)
class Example:
    encoded: Encoded
    classes: Tensor  # for each word
    units: Tensor  # its claim or heading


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


def train(chosen: Sequence[Record], passes: int | None, out: Path, *, large: bool) -> None:
    first_tuned, rank, rate, usual_passes = RECIPES[large]
    marker, random = tuning.untrained(judge.model(large), first_tuned, rank, [2.0, 0.0, -1.0]), Random(0)
    held_out = batches(marker, [record for record in chosen if record.is_held_out], Random(1))
    taught = [record for record in chosen if not record.is_held_out]
    taught += [record for record in taught if record.source in HARD]
    one_pass, scored = partial(batches, marker, taught, random), partial(report, marker, held_out)
    tuning.tune(marker, passes or usual_passes, one_pass, loss_of, scored, out, rate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outside", nargs="*", type=Path, help="a clone, or JSON Lines with before and after")
    parser.add_argument("--passes", type=int)
    parser.add_argument("--large", action="store_true", help="the one that gives the second reading")
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    found, unfound = records.load(given.outside)
    print(f"{len(found):,} records. {unfound:,} more are labels of text that was not given.", flush=True)
    train(found, given.passes, given.out or (judge.LARGE_ADAPTER if given.large else judge.ADAPTER), large=given.large)


if __name__ == "__main__":
    main()
