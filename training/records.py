"""The labelled pairs. Those of outside text hold only a digest and offsets, and are joined with their text here."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memconsole.core.text import digest
from training import histories

DATA = Path(__file__).parent / "data"
SAID, OMITTED, CHANGED, OPEN = "said", "omitted", "changed", "open"  # an open word is left out of training
HELD_OUT = 20  # one record in this many is never trained on

Label = tuple[int, int, str]


@dataclass(frozen=True)
class Edit:
    """A change that may be made to the newer text, and what it does to which words of the older."""

    kind: str
    at: tuple[int, int]
    put: str
    old: tuple[int, int] | None


@dataclass(frozen=True)
class Record:
    source: str
    before: str
    after: str
    old: list[Label]
    new: list[Label]
    edits: list[Edit]

    @property
    def is_held_out(self) -> bool:
        return int(digest(self.before), 16) % HELD_OUT == 0


def pair_id(before: str, after: str) -> str:
    return digest(before, after)[:16]


def labelled_ids() -> set[str]:
    return {row["id"] for row in _rows(DATA / "labels.jsonl")}


def load(outside: Iterable[Path]) -> tuple[list[Record], int]:
    """The records, and how many labels found no text. `outside` are clones, or JSON Lines with before and after."""
    texts = {pair_id(*pair): pair for path in outside for pair in _pairs(path)}
    records, unfound = [], 0
    for row in (row for path in sorted(DATA.glob("*.jsonl")) for row in _rows(path)):
        pair = (row["before"], row["after"]) if "before" in row else texts.get(row["id"])
        if pair:
            edits = [Edit(*edit) for edit in row["edits"]]
            before, after = pair
            records.append(Record(row["source"], before, after, row["old"], row["new"], edits))
        unfound += not pair
    return records, unfound


def _pairs(path: Path) -> Iterator[tuple[str, str]]:
    if path.is_dir():
        return ((before, after) for _, before, after in histories.shortened(path))
    return ((row["before"], row["after"]) for row in _rows(path))


def _rows(path: Path) -> Iterator[dict]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)
