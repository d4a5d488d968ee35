"""Finds the passages of Markdown that a repository's commits shortened."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

SHORTEST, LONGEST = 80, 900  # characters of the older passage
_HUNK = re.compile(r"^@@ .*\n((?:[-+\\].*\n)+)", re.M)


def shortened(clone: Path) -> Iterator[tuple[str, str, str]]:
    """Yields the commit, the older passage and the newer one."""
    log = ["git", "-C", str(clone), "log", "--no-merges", "--diff-filter=M", "-U0", "--format=%x00%h", "--", "*.md"]
    for entry in subprocess.run(log, capture_output=True, check=True, errors="replace").stdout.split("\0"):
        commit = entry.partition("\n")[0]
        for hunk in _HUNK.findall(entry):
            before, after = (_side(hunk, sign) for sign in "-+")
            if SHORTEST <= len(before) <= LONGEST and 0 < len(after) < len(before):
                yield commit, before, after


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n") if line.startswith(sign)).strip()
