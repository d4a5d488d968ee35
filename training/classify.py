"""Trains the classifier's adapters: python -m training.classify pairs|sentences [CLONE ...]"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from memconsole.ml import classifier
from memconsole.ml.classifier import HEADS, PAIRS, SENTENCES
from memconsole.ml.judge import JUDGE
from memconsole.ml.marker import Encoded, Marker
from memconsole.ml.turns import batches_by_length
from training import classes, tuning
from training.classes import Case

RANK = 16
BATCH_TOKENS = 640  # examples are short, and more steps teach more
FIRST_TUNED = 3

Batch = list[tuple[Encoded, tuple[tuple[str, ...], ...], Sequence[bool]]]


def batches(marker: Marker, cases: Sequence[Case], random: Random) -> list[Batch]:
    forms = [(*random.choice(case.forms), case.secret_words) for case in cases]
    examples = [(classifier.encoded(marker, (first, second)), right, words) for first, second, right, words in forms]
    by_length = batches_by_length([len(one.ids) + random.randrange(4) for one, _, _ in examples], BATCH_TOKENS)
    found = [[examples[position] for position in batch] for batch in by_length]
    random.shuffle(found)
    return found


def _answers(adapter: Path, logits: Sequence[Tensor], batch: Batch) -> Iterator[tuple[Tensor, list[int], str]]:
    """For each example and each head that it teaches: the head's logits, the right classes, and a name for them."""
    for own, (_, right, _) in zip(logits, batch, strict=True):
        for head, scores, names in zip(HEADS[adapter], classifier.parted(own, adapter)[0], right, strict=True):
            if names:
                yield scores, list(map(head.index, names)), "at peace" if names == classes.AT_PEACE else names[0]


def loss_of(adapter: Path, marker: Marker, batch: Batch) -> Tensor:
    logits = marker.logits([one for one, _, _ in batch])
    losses = [scores.logsumexp(0) - scores[right].logsumexp(0) for scores, right, _ in _answers(adapter, logits, batch)]
    for own, (_, _, is_secret) in zip(logits, batch, strict=True):
        if len(words := classifier.parted(own, adapter)[1]) == len(is_secret):
            losses.append(binary_cross_entropy_with_logits(words, words.new_tensor(is_secret), reduction="sum") / 2)
    return torch.stack(losses).sum() / BATCH_TOKENS * 10


@torch.no_grad()
def report(adapter: Path, marker: Marker, held_out: list[Batch]) -> str:
    asked, got = Counter[str](), Counter[str]()
    for batch in held_out:
        for scores, right, name in _answers(adapter, marker.logits([one for one, _, _ in batch]), batch):
            asked[name] += 1
            got[name] += int(scores.argmax()) in right
    return "held out: " + ", ".join(f"{name} {got[name]}/{count}" for name, count in sorted(asked.items()))


def train(adapter: Path, cases: Sequence[Case], passes: int, out: Path) -> None:
    head_bias = [0.0] * sum(map(len, HEADS[adapter])) + [-2.0] * (adapter == SENTENCES)
    marker, random = tuning.untrained(JUDGE, FIRST_TUNED, RANK, head_bias), Random(0)
    held_out = batches(marker, [case for case in cases if case.is_held_out], Random(1))
    taught = [case for case in cases if not case.is_held_out]
    one_pass, scored = partial(batches, marker, taught, random), partial(report, adapter, marker, held_out)
    tuning.tune(marker, passes, one_pass, partial(loss_of, adapter), scored, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=[PAIRS.stem, SENTENCES.stem])
    parser.add_argument("clones", nargs="*", type=Path, help="for pairs: repositories with instruction files")
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    adapter, written = (PAIRS, classes.pairs) if given.adapter == PAIRS.stem else (SENTENCES, classes.sentences)
    cases = [*written(), *(case for clone in given.clones for case in classes.neighbours_in(clone))]
    print(dict(Counter(case.source for case in cases)), flush=True)
    train(adapter, cases, given.passes, given.out or adapter)


if __name__ == "__main__":
    main()
