"""What the judge counts as a word, and what it says of one."""

import re
from typing import NamedTuple

# Letters and digits, or a sign that can carry meaning, such as ≤ or a tick.
WORD = re.compile(r"\w+(?:['’]\w+)?|[^\w\s.,;:!?'\"`*#()\[\]{}|/\\—–‘’“”›→\ufe0f-]")


class Mark(NamedTuple):
    """A word's place, and the judge's probabilities. What they leave of 1 is "the other text says it too"."""

    start: int
    end: int
    omitted: float
    changed: float

    @property
    def unsaid(self) -> float:
        return self.omitted + self.changed
