"""A memory file's whole history in git, sent to the guard as an agent's writes. It prints each answer but a pass.

usage: python benchmarks/replaying.py REPOSITORY PATH MOST_STOPPED
"""

import argparse
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from guarding import PASS, STOP, Agent

UNJUDGED = "unjudged"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("path")
    parser.add_argument("stopped", type=float, help="The share of the commits that may be stopped.")
    options, answers = parser.parse_args(), Counter[str]()

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", options.repository, *arguments], text=True)

    commits = git("log", "--reverse", "--first-parent", "--diff-filter=AM", "--format=%h", "--", options.path).split()
    with TemporaryDirectory() as folder:
        for earlier, later in pairwise(commits):
            old, new = (git("show", f"{commit}:{options.path}") for commit in (earlier, later))
            try:
                answer = Agent(Path(folder), old).answer(old, new)
            except RuntimeError:
                answer = UNJUDGED
            answers[answer] += 1
            if answer != PASS:
                print(answer, git("log", "-1", "--format=%h %s", later), end="", flush=True)
    print(f"Of {answers.total()} commits:", ", ".join(f"{count} {answer}" for answer, count in answers.most_common()))
    sys.exit(answers[UNJUDGED] > 0 or answers[STOP] > options.stopped * answers.total())


if __name__ == "__main__":
    main()
