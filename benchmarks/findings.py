"""How many of `check`'s findings on a real rewrite are true. It needs no server.

usage: python benchmarks/findings.py BEFORE AFTER
It takes the twenty with the lowest ids, which are hashes. findings.txt has model-labelled ids. One that is not there is
printed, to be read against the files, and counts as false until then.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, report, share

from memconsole.engine.comparing.compare import Verdict
from memconsole.files.checking import inputs, run

SAMPLED = 20
LABELS = dict(map(str.split, Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()))


def measure(before: Path, after: Path) -> Iterator[Figure]:
    claims = run.check(*inputs.sources([before, after], None, ()), with_new=False).claims
    found = {one.id: one for one in claims if one.verdict != Verdict.KEPT}
    sample = [found[name] for name in sorted(found)[:SAMPLED]]
    for one in (one for one in sample if one.id not in LABELS):
        print(one.id, one.verdict, one.claim, one.detail, one.now, sep="\n  ", file=sys.stderr)
    yield Figure("Findings", f"{len(found):,} in {len(claims):,} claims")
    yield share("True among those read", sum(LABELS.get(one.id) == "true" for one in sample), len(sample), least=0.85)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1]), Path(sys.argv[2])))
