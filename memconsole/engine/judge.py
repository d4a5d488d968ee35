"""What the engine needs of the models. Callers decide where their results are kept."""

from collections.abc import Sequence
from typing import Protocol

from memconsole.core.vectors import Vector
from memconsole.ml.entailment import Reading
from memconsole.ml.judge import Pair
from memconsole.ml.words import Mark


class Judge(Protocol):
    def embed(self, texts: Sequence[str]) -> list[Vector]: ...

    def mark(self, pairs: Sequence[Pair], *, large: bool = False) -> list[tuple[list[Mark], list[Mark]]]: ...

    def classify(self, pairs: Sequence[Pair]) -> list[list[list[float]]]: ...

    def read(self, pairs: Sequence[Pair], *, foreign: bool = False) -> list[Reading]: ...

    def ruling(self, question: tuple[str, ...]) -> bool | None:
        """A person's answer, where the judge was unsure."""
