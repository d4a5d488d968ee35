"""MemoryAgentBench's FactConsolidation: later facts replace earlier ones unannounced. Which is recalled first?

usage: python benchmarks/fact_updates.py FACTS.json
It holds a list of samples, each with `sessions` of one fact, and `probing_queries` with `q` and `gold`.
"""

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from figures import Figure, report, share
from server import Space


def measure(path: Path) -> Iterator[Figure]:
    marks = []
    for sample in json.loads(path.read_bytes()):
        space, facts = Space("facts"), [session["turns"][0] for session in sample["sessions"]]
        times = (datetime.now(UTC) - timedelta(minutes=left) for left in range(len(facts), 0, -1))
        space.write([{"text": fact, "observed_at": at.isoformat()} for fact, at in zip(facts, times, strict=True)])
        space.finish("/runs", {})
        for asked in sample["probing_queries"].values():
            hits = space.recall(asked["q"].rpartition("] ")[2])  # a label in brackets stands before the question
            marks.append(bool(hits) and asked["gold"].lower() in hits[0]["text"].lower())
        space.delete()
    yield share("The newest value comes first", sum(marks), len(marks), least=0.85)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1])))
