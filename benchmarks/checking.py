"""The speed of `check` and the guard on real rewrites. It needs no server. Exits with 1 if a target is missed.

usage: python benchmarks/checking.py BEFORE AFTER PAIRS.jsonl --earlier CPU_SECONDS
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from figures import Figure, seconds
from guarding import MOST_SECONDS, Agent

from memconsole.files.checking.run import check
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File

sys.path.append(str(Path(__file__).parents[1]))
from training.records import labelled_ids, pair_id

SMALL, TIMES = 14_000, 10  # bytes
QUICKER, LINEAR = 20, 1.3
PARAGRAPHS = 30

Pair = tuple[str, str]


def the_command(before: Path, after: Path, earlier: float) -> Figure:
    started = os.times()
    done = subprocess.run(
        [sys.executable, "-m", "memconsole", "check", before, after], capture_output=True, check=False
    )
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr.decode())
    _, _, user, system, taken = (now - then for now, then in zip(os.times(), started, strict=True))
    result = f"{taken:.0f} s, {user + system:.0f} CPU s: {earlier / (user + system):.0f}× less than {earlier:.0f}"
    return Figure("The command, with loading", result, f"≥ {QUICKER}×", QUICKER * (user + system) <= earlier)


def cpu_seconds(pairs: list[Pair]) -> float:
    """For a file that has each pair as a section, and its rewrite.

    The sections are of the top level, or a pair's own heading would govern all the later pairs, and move them.
    """
    texts = ("".join(f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(side)) for side in zip(*pairs, strict=True))
    started = time.process_time()
    check(*(Side("notes", [File("notes.md", text.encode())]) for text in texts))
    return time.process_time() - started


def growth(pairs: list[Pair]) -> Figure:
    ends = list(accumulate(len(before) for before, _ in pairs))
    if ends[-1] < (TIMES + 2) * SMALL:
        raise SystemExit(f"That needs {(TIMES + 2) * SMALL:,} bytes of pairs that the judge was not trained on.")
    warming, small, large = (
        [pair for pair, end in zip(pairs, ends, strict=True) if start * SMALL < end <= stop * SMALL]
        for start, stop in ((0, 1), (1, 2), (2, TIMES + 2))
    )
    _, one, many = map(cpu_seconds, (warming, small, large))
    result = f"{one:.1f} and {many:.0f} CPU s: {many / one:.1f}×"
    what = f"A rewrite of {SMALL // 1000} KB and of {TIMES} times that, warm"
    return Figure(what, result, f"≤ {LINEAR * TIMES:.0f}×", many <= LINEAR * TIMES * one)


def the_guard(pairs: list[Pair]) -> Figure:
    with TemporaryDirectory() as folder:
        agents = ((Agent(Path(folder), f"# Memory\n\n{before}\n"), before, after) for before, after in pairs)
        times = [seconds(agent.answer, before, after) for agent, before, after in agents][1:]
    result = f"median {median(times):.2f} s, 90% within {quantiles(times, n=10)[-1]:.2f} s"
    return Figure(
        "The guard on a shortened paragraph, warm", result, f"< {MOST_SECONDS} s", median(times) < MOST_SECONDS
    )


def measure(options: argparse.Namespace) -> Iterator[Figure]:
    rows, seen = map(json.loads, options.pairs.read_text(encoding="utf-8").splitlines()), labelled_ids()
    pairs = [(row["before"], row["after"]) for row in rows]
    pairs = [pair for pair in pairs if pair_id(*pair) not in seen and "```" not in "".join(pair)]
    yield the_command(options.before, options.after, options.earlier)
    yield the_guard(pairs[-PARAGRAPHS - 1 :])
    yield growth(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("pairs", type=Path, help="JSON Lines of shortened passages, with before and after.")
    parser.add_argument("--earlier", type=float, required=True, help="The CPU seconds of eb7c74a's check of the files.")
    missed = False
    for figure in measure(parser.parse_args()):
        print(figure, flush=True)
        missed |= not figure.is_met
    sys.exit(missed)


if __name__ == "__main__":
    main()
