"""The classifier on labelled notes: which does it protect? It needs no server.

usage: python benchmarks/protecting.py NOTES.txt SHARE_RIGHT
NOTES has the format of training/data/classes/kinds-*.txt.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from memconsole.engine.relate import kinds
from memconsole.files.judge import LocalJudge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("notes", type=Path)
    parser.add_argument("right", type=float, help="The share that must be right, of the protected and of the rest.")
    options = parser.parse_args()
    lines = options.notes.read_text(encoding="utf-8").splitlines()
    texts = [line[3:].replace(": ", "\n", line[3] == "#") for line in lines]
    wanted = [line[0] != "n" for line in lines]
    found = map(bool, kinds.protections(texts, LocalJudge()))
    asked, right = Counter(wanted), Counter(one for one, other in zip(wanted, found, strict=True) if one == other)
    print(f"Protected: {right[True]} of {asked[True]}. Left alone: {right[False]} of {asked[False]}.")
    sys.exit(any(right[side] < options.right * asked[side] for side in asked))


if __name__ == "__main__":
    main()
