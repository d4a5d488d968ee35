"""What a clean-up would take out of Markdown files: routine entries, stale facts and repeats."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from itertools import compress, pairwise
from pathlib import PurePosixPath
from uuid import UUID

import numpy as np

from memconsole.core.text import split_heading
from memconsole.engine.follow.compare import Judge
from memconsole.engine.propose import neighbours, repeats, series
from memconsole.engine.relate import relations
from memconsole.files.checking.findings import BATCH, Progress
from memconsole.files.checking.statements import PlacedClaim
from memconsole.text.split import leans

# Hosts put these into every prompt and read other files on demand, so a repeat in one of these is the copy to keep.
ALWAYS_READ = ("memory.md", "claude.md", "agents.md")
# An undated note has only the times in its own text.
_UNDATED = datetime(2000, 1, 1, tzinfo=UTC)


class Why(StrEnum):
    REPEAT = "repeat"
    OUTDATED = "outdated"
    ROUTINE = "routine"


@dataclass(frozen=True, eq=False)
class Cut:
    why: Why
    statements: list[PlacedClaim]
    relies_on: PlacedClaim | None = None  # what says the same, or gives the newer value
    summary: str = ""  # takes the place of the last of them


@dataclass
class Tidying:
    cuts: list[Cut] = field(default_factory=list)
    disputes: list[tuple[PlacedClaim, PlacedClaim]] = field(default_factory=list)  # they conflict, and both stay
    going: set[PlacedClaim] = field(default_factory=set)
    staying: set[PlacedClaim] = field(default_factory=set)

    def add(self, cut: Cut) -> None:
        if self.going.isdisjoint([*cut.statements, cut.relies_on]) and self.staying.isdisjoint(cut.statements):
            self.cuts.append(cut)
            self.going.update(cut.statements)
            self.staying.update([cut.relies_on] if cut.relies_on else [])


@dataclass(frozen=True)
class _Pair:
    old: PlacedClaim
    new: PlacedClaim
    cosine: float


def propose(
    statements: Sequence[PlacedClaim], can_be_cut: Callable[[PlacedClaim], bool], judge: Judge, progress: Progress
) -> Tidying:
    proposal = Tidying()
    for cut in _routines(statements, judge):
        proposal.add(cut)
    free = [one for one in statements if one not in proposal.going and not one.filing_role and not one.claim.is_title]
    pairs, repeated = _neighbours(free, judge), []
    leaned_on = {one for one, next_ in pairwise(free) if _continues(next_, one)}
    for start in range(0, len(pairs), BATCH):
        progress("Reading similar sentences", start, len(pairs))
        peaceful = _settle_conflicts(pairs[start : start + BATCH], proposal, can_be_cut, leaned_on, judge)
        repeated += _repeats(peaceful, judge)
    for short, full in sorted(repeated, key=lambda pair: _worth_keeping(pair[1]), reverse=True):
        if can_be_cut(short) and short not in leaned_on and _may_give_way(short, full):
            proposal.add(Cut(Why.REPEAT, [short], full))
    proposal.disputes = [pair for pair in proposal.disputes if proposal.going.isdisjoint(pair)]
    return proposal


def _routines(statements: Sequence[PlacedClaim], judge: Judge) -> Iterator[Cut]:
    by_note = defaultdict(list)
    for one in statements:
        by_note[id(one.note)].append(one)
    notes = [own for own in by_note.values() if any(map(str.isdigit, own[0].note.text))]
    entries = [
        series.LogLine.read(UUID(int=number), own[0].note.text, own[0].note.observed_at or _UNDATED)
        for number, own in enumerate(notes)
    ]
    for found in series.find([entry for entry in entries if entry.at.year != _UNDATED.year], judge):
        _, summary = split_heading(series.summary(found, found.routine))
        yield Cut(Why.ROUTINE, [one for entry in found.routine for one in notes[entry.id.int]], summary=summary)


def _neighbours(statements: list[PlacedClaim], judge: Judge) -> list[_Pair]:
    """Each with its closest. Of two, the older is the one with the earlier date, or else the one that comes first."""
    statements = sorted(statements, key=lambda one: one.note.observed_at or _UNDATED)
    vectors, chosen = np.array(judge.embed([one.claim.text for one in statements])), {}
    for position, vector in enumerate(vectors):
        cosines = vectors @ vector
        nearest = (int(other) for other in np.argsort(-cosines)[: neighbours.NOMINEES + 1] if other != position)
        offered = [
            _Pair(statements[min(position, other)], statements[max(position, other)], float(cosines[other]))
            for other in nearest
            if statements[other].passage is not statements[position].passage
        ]
        for at in neighbours.closest([(p.old.claim, p.new.claim) for p in offered], [p.cosine for p in offered]):
            chosen[offered[at].old, offered[at].new] = offered[at]
    pairs = list(chosen.values())
    return list(compress(pairs, neighbours.on_one_point([(p.old.claim, p.new.claim) for p in pairs], judge)))


def _settle_conflicts(
    pairs: list[_Pair],
    proposal: Tidying,
    can_be_cut: Callable[[PlacedClaim], bool],
    leaned_on: set[PlacedClaim],
    judge: Judge,
) -> list[_Pair]:
    """Returns the pairs that do not conflict. The order of lines says nothing about which of two is newer."""
    lasting = [pair for pair in pairs if not series.is_logged(pair.old.note.text)]
    found = relations.outdatings([(pair.old.claim, pair.new.claim) for pair in lasting], judge)
    conflicts = {pair: outdating for pair, outdating in zip(lasting, found, strict=True) if outdating}
    for pair, outdating in conflicts.items():
        was, now = pair.old.note.observed_at, pair.new.note.observed_at
        is_newer = outdating.is_announced or bool(was and now and was < now)
        if outdating.is_certain and is_newer and can_be_cut(pair.old) and pair.old not in leaned_on:
            proposal.add(Cut(Why.OUTDATED, [pair.old], pair.new))
            proposal.staying.discard(pair.new)  # a still newer value may replace it in turn
        else:
            proposal.disputes.append((pair.old, pair.new))
    return [pair for pair in pairs if pair not in conflicts]


def _repeats(pairs: list[_Pair], judge: Judge) -> list[tuple[PlacedClaim, PlacedClaim]]:
    """Each statement that another says in full, with that other."""
    pairs = [pair for pair in pairs if pair.cosine >= repeats.NOMINATED_COSINE]
    ways, asked = (
        repeats.directions([(pair.old.claim, pair.new.claim) for pair in pairs], judge),
        list[tuple[PlacedClaim, PlacedClaim]](),
    )
    for pair, either in zip(pairs, ways, strict=True):
        asked += compress([(pair.old, pair.new), (pair.new, pair.old)], either)
    return list(compress(asked, repeats.in_full([(a.claim.stated, b.claim.stated) for a, b in asked], judge)))


def _continues(statement: PlacedClaim, earlier: PlacedClaim) -> bool:
    return statement.note is earlier.note and leans(statement.claim.text)


def _is_always_read(statement: PlacedClaim) -> bool:
    return PurePosixPath(statement.file).name.casefold() in ALWAYS_READ


def _worth_keeping(statement: PlacedClaim) -> tuple[bool, bool, int]:
    return _is_always_read(statement), statement.entry.is_named, -statement.line


def _may_give_way(short: PlacedClaim, full: PlacedClaim) -> bool:
    """A lesson is read as a whole, so it keeps a sentence that another entry has too."""
    if _is_always_read(short) and not _is_always_read(full):
        return False
    if repeats.is_about_its_day(short.claim.text) or series.is_logged(short.note.text):
        return False
    return short.entry == full.entry or not (short.entry.heading and short.entry.is_named)
