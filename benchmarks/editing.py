"""The guard on labelled edits to real files. It needs no server.

usage: python benchmarks/editing.py EDITS.jsonl SHARE_CAUGHT SHARE_ALLOWED
A line has `before` and `after`, each a text or a list of notes, and either `faithful` or a `kind`, which may be "loss".
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, report, share
from guarding import LOSS, PASS, STOP, TELL, Agent


def measure(path: Path, caught: float, allowed: float) -> Iterator[Figure]:
    losses, harmless = Counter[str](), Counter[str]()
    with TemporaryDirectory() as folder:
        for edit in map(json.loads, path.read_bytes().splitlines()):
            sides = (edit[side] if isinstance(edit[side], list) else [edit[side]] for side in ("before", "after"))
            old, new = ("\n\n".join(notes) + "\n" for notes in sides)
            is_harmless = edit.get("faithful", edit.get("kind") != LOSS)
            (harmless if is_harmless else losses)[Agent(Path(folder), old).answer(old, new)] += 1
    yield share("Losses stopped or told", losses[STOP] + losses[TELL], losses.total(), least=caught)
    yield share("Harmless edits allowed", harmless[PASS] + harmless[TELL], harmless.total(), least=allowed)
    yield share("Harmless edits told", harmless[TELL], harmless.total(), most=1 / 3)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1]), *map(float, sys.argv[2:4])))
