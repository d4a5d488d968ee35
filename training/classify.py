"""Trains the classifier's adapter: python -m training.classify [CLONE ...]"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from memconsole.ml import classifier
from memconsole.ml.classifier import ADAPTER, HEADS
from memconsole.ml.marker import Encoded, Marker
from memconsole.ml.turns import batches_by_length
from training import classes, tuning
from training.classes import Case

RANK = 16
BATCH_TOKENS = 640  # examples are short, and more steps teach more

Batch = list[tuple[Encoded, tuple[tuple[str, ...], ...]]]


def batches(marker: Marker, cases: Sequence[Case], random: Random) -> list[Batch]:
    forms = [random.choice(case.forms) for case in cases]
    examples = [(classifier.encoded(marker, (first, second)), right) for first, second, right in forms]
    by_length = batches_by_length([len(one.ids) + random.randrange(4) for one, _ in examples], BATCH_TOKENS)
    found = [[examples[position] for position in batch] for batch in by_length]
    random.shuffle(found)
    return found


def _answers(marker: Marker, batch: Batch) -> Iterator[tuple[int, Tensor, list[int]]]:
    """For each example and each head that it teaches: the head, its logits, and the right classes."""
    for (logits,), (_, right) in zip(marker.logits([one for one, _ in batch]), batch, strict=True):
        for head, scores in enumerate(logits.split(list(map(len, HEADS)))):
            if right[head]:
                yield head, scores, list(map(HEADS[head].index, right[head]))


def loss_of(marker: Marker, batch: Batch) -> Tensor:
    losses = [scores.logsumexp(0) - scores[right].logsumexp(0) for _, scores, right in _answers(marker, batch)]
    return torch.stack(losses).sum() / BATCH_TOKENS * 10


@torch.no_grad()
def report(marker: Marker, held_out: list[Batch]) -> str:
    asked, got = Counter[str](), Counter[str]()
    for head, scores, right in (answer for batch in held_out for answer in _answers(marker, batch)):
        name = "at peace" if right[1:] else HEADS[head][right[0]]
        asked[name] += 1
        got[name] += int(scores.argmax()) in right
    return "held out: " + ", ".join(f"{name} {got[name]}/{count}" for name, count in sorted(asked.items()))


def train(cases: Sequence[Case], passes: int, out: Path) -> None:
    marker, random = tuning.untrained(RANK, [0.0] * sum(map(len, HEADS))), Random(0)
    held_out = batches(marker, [case for case in cases if case.is_held_out], Random(1))
    taught = [case for case in cases if not case.is_held_out]
    tuning.tune(marker, passes, lambda: batches(marker, taught, random), loss_of, lambda: report(marker, held_out), out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path, help="repositories with instruction files")
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--out", type=Path, default=ADAPTER)
    given = parser.parse_args()
    cases = [*classes.written(), *(case for clone in given.clones for case in classes.neighbours_in(clone))]
    print(dict(Counter(case.source for case in cases)), flush=True)
    train(cases, given.passes, given.out)


if __name__ == "__main__":
    main()
