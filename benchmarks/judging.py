"""The judge on labelled rewrites, as the gate's coverage and grounding see them. It needs no server.

usage: python benchmarks/judging.py CASES.jsonl SHARE_ALLOWED SHARE_STOPPED
Each line of CASES has `before` and `after`, which are lists of notes, and `faithful`.
"""

import argparse
import json
import sys
from pathlib import Path

from memconsole.engine.comparing.compare import Support
from memconsole.engine.follow.following import Following
from memconsole.engine.follow.placed import placed, supporting
from memconsole.engine.judge import Judge
from memconsole.files.judge import LocalJudge


def supports(before: list[str], after: list[str], judge: Judge) -> list[Support]:
    sides = [
        (placed(enumerate(ours)), supporting(enumerate(theirs))) for ours, theirs in ((before, after), (after, before))
    ]
    return [fate.support for ours, theirs in sides for fate in Following(ours, theirs, judge).judge().values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("allowed", type=float, help="The share of faithful rewrites that must pass.")
    parser.add_argument("stopped", type=float, help="The share of damaging ones that must not.")
    options, judge = parser.parse_args(), LocalJudge()
    right: dict[bool, list[bool]] = {True: [], False: []}
    for case in map(json.loads, options.cases.read_text(encoding="utf-8").splitlines()):
        passes = all(support.kept for support in supports(case["before"], case["after"], judge))
        right[case["faithful"]].append(passes == case["faithful"])
    allowed, stopped = right[True], right[False]
    print(f"Faithful allowed: {sum(allowed)} of {len(allowed)}. Damage stopped: {sum(stopped)} of {len(stopped)}.")
    sys.exit(sum(allowed) < options.allowed * len(allowed) or sum(stopped) < options.stopped * len(stopped))


if __name__ == "__main__":
    main()
