"""The judge's network: it reads two texts in one pass, and scores each word as said by the other, omitted or changed.

It is a public DeBERTa with a low-rank adapter. `training/` makes the adapter, through this same code.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memconsole.ml.deberta import Deberta, Weighted, tokenizer
from memconsole.ml.words import WORD

HINTS = 26  # for each side: no word, and six degrees of match, each with or without more copies than the other side has
STEM_CHARS = 4


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    hints: list[int]
    firsts: list[int]  # each word's first token: those of the first text, then those of the second


class Adapted(Weighted):
    """A frozen matrix with its low-rank change beside it."""

    def __init__(self, frozen: Weighted, down: Tensor, up: Tensor) -> None:
        super().__init__(frozen.weight, frozen.bias)
        self.down, self.up = down, up

    def __call__(self, given: Tensor) -> Tensor:
        rows = given.flatten(0, -2)
        changed = super().__call__(rows).addmm_(rows @ self.down.to(rows).T, self.up.to(rows).T)
        return changed.unflatten(0, given.shape[:-1])

    def merged(self) -> Weighted:
        return Weighted((self.weight + self.up.float() @ self.down.float()).to(self.weight), self.bias)


class Marker:
    """The base model's weights stay as they are, so all its adapters share one copy of them."""

    def __init__(self, base: Deberta, adapter: Mapping[str, Tensor]) -> None:
        self.base, self.adapter = copy(base), adapter
        self.base.layers = [dict(layer) for layer in base.layers]
        tuned = [key.split(".") for key in adapter if key.endswith(".up")]
        self._first_tuned = min(int(number) for number, _, _ in tuned)  # the hints enter there
        for number, name, _ in tuned:
            layer = self.base.layers[int(number)]
            layer[name] = Adapted(layer[name], *(adapter[f"{number}.{name}.{part}"] for part in ("down", "up")))
        self.tokenizer = tokenizer(base.folder)

    def merged(self) -> "Marker":
        """Quicker, at the price of its own copy of the tuned layers."""
        for layer in self.base.layers:
            layer |= {name: one.merged() for name, one in layer.items() if isinstance(one, Adapted)}
        return self

    def encode(self, first: str, second: str) -> Encoded:
        tokens = self.tokenizer.encode(first, second)
        hints = [HINTS // 2 * (side or 0) for side in tokens.sequence_ids]
        firsts = []
        for side, (text, other) in enumerate([(first, second), (second, first)]):
            owners = {
                char: position
                for position, (owner, span) in enumerate(zip(tokens.sequence_ids, tokens.offsets, strict=True))
                if owner == side
                for char in range(*span)
            }
            for word, match in zip(WORD.finditer(text), _matches(text, other), strict=True):
                positions = [owners[char] for char in range(*word.span()) if char in owners] or [0]
                firsts.append(positions[0])
                for position in positions:
                    hints[position] = HINTS // 2 * side + 1 + match
        return Encoded(tokens.ids, hints, firsts)

    def logits(self, batch: Sequence[Encoded]) -> list[Tensor]:
        """For each pair, a row for each word: said, omitted, changed."""
        device = self.base.device
        hints = pad_sequence([torch.tensor(one.hints) for one in batch], batch_first=True).to(device)
        hinted = {self._first_tuned: self.adapter["hints"].to(device)[hints]}
        states = self.base([one.ids for one in batch], hinted).float()
        scores = states @ self.adapter["head.weight"].to(states).T + self.adapter["head.bias"].to(states)
        return [row[one.firsts] for row, one in zip(scores, batch, strict=True)]


def _matches(text: str, other: str) -> Iterator[int]:
    """How literally the other text has each word. It spares the network learning to look, and decides nothing."""
    ours, theirs = ([word.lower() for word in WORD.findall(one)] for one in (text, other))
    stems, neighbours = {word[:STEM_CHARS] for word in theirs}, set(zip(["", *theirs], [*theirs, ""], strict=True))
    our_count, their_count = Counter(ours), Counter(theirs)
    for left, word, right in zip(["", *ours], ours, [*ours[1:], ""], strict=False):
        if word in their_count:
            degree = 2 + ((left, word) in neighbours) + 2 * ((word, right) in neighbours)
        else:
            degree = int(word[:STEM_CHARS] in stems)
        yield 2 * degree + (our_count[word] > their_count[word])
