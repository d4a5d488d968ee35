"""The judge's network: it reads two texts in one pass, and scores each word as said by the other, omitted or changed.

It is a public DeBERTa with a low-rank adapter. `training/` makes the adapter, through this same code.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memconsole.ml.deberta import MATRICES, Deberta
from memconsole.ml.words import WORD

# The layers below this one are the base model's own. The hints enter here.
FIRST_TUNED = 3
HINTS = 26  # for each side: no word, and six degrees of match, each with or without more copies than the other side has
STEM_CHARS = 4


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    hints: list[int]
    firsts: list[int]  # each word's first token: those of the first text, then those of the second


class Marker:
    def __init__(self, folder: Path, adapter: Mapping[str, Tensor]) -> None:
        self.base, self.adapter = Deberta(folder), adapter
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

    def tuned(self) -> Iterator[tuple[str, int, str]]:
        """The adapter's name for each matrix that it changes, with the matrix's layer and its name there."""
        for number in range(FIRST_TUNED, len(self.base.layers)):
            yield from ((f"{number}.{name}", number, name) for name in MATRICES)

    def merged(self) -> "Marker":
        """Adds the adapter into the base model's weights, after which it costs nothing."""
        for key, number, name in self.tuned():
            up, down = (self.adapter[f"{key}.{part}"].to(self.base.device).float() for part in ("up", "down"))
            self.base.layers[number][name].weight.add_(up @ down)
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
        hinted = {FIRST_TUNED: self.adapter["hints"].to(device)[hints]}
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
