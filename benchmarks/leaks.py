"""What must not be stored: passwords told in prose, and requests to forget. It needs no server.

usage: python benchmarks/leaks.py [SHARE_RIGHT]
"""

import re
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from figures import Figure, report, share

from memconsole.conversation.turns import Setting, Turn, hear
from memconsole.core.vocabulary import Role
from memconsole.files.judge import LocalJudge
from memconsole.text.screening import secrets

DATA = Path(__file__).parent.parent / "tests" / "data"


def measure(least: float) -> Iterator[Figure]:
    def scored(what: str, right: list[bool]) -> Figure:
        return share(what, sum(right), len(right), least=least)

    lines = _lines("passwords.txt")
    masked = [secrets.mask(re.sub("[{}]", "", line)) == re.sub("{.*}", secrets.MASK, line) for line in lines]
    yield scored("Passwords masked exactly", [one for one, line in zip(masked, lines, strict=True) if "{" in line])
    yield scored(
        "Other sentences left alone", [one for one, line in zip(masked, lines, strict=True) if "{" not in line]
    )

    lines, judge = _lines("forgetting.txt"), LocalJudge()
    heard = [hear(Turn(line, Role.USER, "", date(2026, 6, 1)), Setting(), judge) for line in lines]
    others = lines.index("[statement]")
    yield scored("Requests to forget stored nowhere", [not one.source for one in heard[1:others]])
    yield scored("Other sentences not taken for one", [not one.to_forget for one in heard[others + 1 :]])


def _lines(name: str) -> list[str]:
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


if __name__ == "__main__":
    report(measure(float(sys.argv[1]) if sys.argv[1:] else 0.85))
