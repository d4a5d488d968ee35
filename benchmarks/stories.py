"""What one run with no LLM makes of months of labelled notes.

usage: python benchmarks/stories.py STORIES.jsonl
A story has `notes` (`n`, `day`, `text`), groups that are the `same`, pairs that are `replaced` (`old`, `new`,
`question`), and notes to `keep`.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from figures import Figure, report, share
from server import Space


def count(story: Any) -> Counter[str]:
    space, counts, ids = Space("story"), Counter[str](), {}
    first_day = datetime.now(UTC) - timedelta(days=1 + max(note["day"] for note in story["notes"]))
    for note in story["notes"]:
        at = first_day + timedelta(days=note["day"])
        (ids[note["n"]],) = space.write([{"text": note["text"], "observed_at": at.isoformat()}])
    space.finish("/runs", {})
    standing, items = space.standing(), list(map(set, space.asked("conflict", "held")))
    pairs = [[pair["old"], pair["new"]] for pair in story["replaced"]]
    needed = set()
    for kind, group in [*(("repeats", group) for group in story["same"]), *(("updates", pair) for pair in pairs)]:
        left = {heir for n in group for heir in standing[ids[n]]}
        about = {place for place, item in enumerate(items) if len(item & left) > 1}
        needed |= about
        counts.update({kind: 1, f"{kind} found": len(left) == 1 or bool(about), "destroyed": not left})
    for n in [*(note["n"] for note in story["keep"]), *(new for _, new in pairs)]:
        counts.update(true=1, destroyed=ids[n] not in standing[ids[n]])
    for pair in story["replaced"]:
        hits = [hit["id"] for hit in space.recall(pair["question"], k=3)]
        counts["current"] += [hit for hit in hits if hit in (ids[pair["old"]], ids[pair["new"]])][:1] == [
            ids[pair["new"]]
        ]
    counts.update(items=len(items), needed=len(needed))
    space.delete()
    return counts


def measure(path: Path) -> Iterator[Figure]:
    total = sum((count(json.loads(line)) for line in path.read_bytes().splitlines()), Counter[str]())
    yield share("True notes destroyed", total["destroyed"], total["true"], most=0)
    yield share("Repeats folded or put to a person", total["repeats found"], total["repeats"], least=0.85)
    yield share("Updates made or put to a person", total["updates found"], total["updates"], least=0.65)
    yield share("The current answer comes first", total["current"], total["updates"], least=0.7)
    yield share("Questions that were needed", total["needed"], total["items"], least=0.9)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1])))
