"""A result, a table of them, and the timing of a call."""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    result: str
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        return f"| {self.what} | {self.result} | {self.target}{'' if self.is_met else ': **missed**'} |"


def share(what: str, part: int, whole: int, *, least: float = 0, most: float = 1) -> Figure:
    """A share of nothing meets no target."""
    target = f"≥ {least:.0%}" if least else f"≤ {most:.1%}".replace(".0%", "%")
    return Figure(what, f"{part:,} of {whole:,}", target, whole > 0 and least * whole <= part <= most * whole)


def report(figures: Iterable[Figure]) -> None:
    """Prints each as it comes, and exits with 1 if a target is missed."""
    missed = False
    print("| What | Result | Target |\n|---|---|---|")
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.is_met
    sys.exit(missed)


def seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start
