"""A result, and the timing of a call."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    result: str
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        return f"| {self.what} | {self.result} | {self.target}{'' if self.is_met else ': **missed**'} |"


def seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start
