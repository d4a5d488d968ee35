"""What a clean-up would take out of Markdown files: routine entries, stale facts and repeats."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from itertools import pairwise
from pathlib import PurePosixPath
from uuid import UUID

from memconsole.engine.ask.embeddings import document, embeddings
from memconsole.engine.ask.searcher import Searcher
from memconsole.engine.follow.following import Progress
from memconsole.engine.judge import Judge
from memconsole.engine.propose import cuts, neighbours, series
from memconsole.engine.propose.cleaning import clean
from memconsole.engine.propose.neighbours import NoteView
from memconsole.engine.relate import kinds
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.writeback.cutting import Cutter
from memconsole.files.writeback.layout import Splice
from memconsole.text import logs
from memconsole.text.split import Claim, leans
from memconsole.text.words import overlap

# Hosts put these into every prompt and read other files on demand, so a repeat in one of these is the copy to keep.
ALWAYS_READ = ("memory.md", "claude.md", "agents.md", "gemini.md")
# An undated note has only the times in its own text.
_UNDATED = datetime(2000, 1, 1, tzinfo=UTC)


class Why(StrEnum):
    REPEAT = "repeat"
    OUTDATED = "outdated"
    ROUTINE = "routine"
    SHORTER = "shorter"
    FINISHED = "finished"
    OVERSIZE = "oversize"  # of the file that its claim is in


@dataclass(frozen=True, eq=False)
class Cut:
    why: Why
    statements: list[PlacedClaim]
    relies_on: PlacedClaim | None = None  # what says the same, or gives the newer value
    splice: Splice | None = None  # a writer's text in their place, or a roll-up's words after what it relies on

    @property
    def touched(self) -> list[PlacedClaim]:
        """What no writer may rewrite beside it."""
        added_to = [self.relies_on] if self.relies_on and self.splice else []
        return [] if self.why == Why.OVERSIZE else [*self.statements, *added_to]


def propose(
    statements: Sequence[PlacedClaim], cutters: Mapping[str, Cutter], judge: Judge, progress: Progress
) -> tuple[list[Cut], list[tuple[PlacedClaim, PlacedClaim]]]:
    """The cuts, and the pairs that conflict and both stay."""
    routines = list(_routines(statements, cutters, judge))
    rolled_up = {id(one.note) for cut in routines for one in cut.touched}
    passages = _passages([one for one in statements if id(one.note) not in rolled_up])

    def claims_of(cut: cuts.Cut) -> list[PlacedClaim]:
        return [one for one in passages[cut.note] if one.claim in cut.claims]

    def can_cut(cut: cuts.Cut) -> bool:
        going, own = claims_of(cut), passages[cut.note]
        staying_after = [next_ for one, next_ in pairwise(own) if one in going and next_ not in going]
        is_leaned_on = any(leans(one.claim.text) for one in staying_after)
        if is_leaned_on or not all(cutters[one.file].can_cut(one) for one in going) or going[0].is_pinned:
            return False
        # At the gate, a protected memory gives way only if a person agrees.
        return not is_guarded(going, judge) if cut.clash else _may_give_way(going[0], passages[cut.keeper][0])

    vectors = embeddings([note.text for note in passages], judge.embed)
    documents = [document(n.id, n.text, own[0].scope, n.observed_at, vectors[n.text]) for n, own in passages.items()]
    notes, found = {note.id: note for note in passages}, cuts.Cleanup(can_cut)
    pairs = neighbours.nominate(documents, Searcher(documents).search, found.aliases, judge)
    clean(neighbours.closest(pairs, set(notes), notes, found.aliases, judge), found, judge, progress)

    def placed(note: NoteView, claim: Claim) -> PlacedClaim:
        return max(passages[note], key=lambda one: (one.claim == claim, overlap(claim.text, one.claim.text)))

    def stands_for(cut: cuts.Cut) -> PlacedClaim:
        claim, sentence = next(iter(cut.claims.items()))
        return placed(cut.keeper, Claim(sentence) if sentence else claim)

    made = [Cut(Why.OUTDATED if one.clash else Why.REPEAT, claims_of(one), stands_for(one)) for one in found.cuts]
    disputes = [(placed(c.older, old), placed(c.newer, new)) for c in found.disputes for old, new in list(c.found)[:1]]
    return [*routines, *made], disputes


def _passages(statements: Sequence[PlacedClaim]) -> dict[NoteView, list[PlacedClaim]]:
    """Of two repeats the earlier id stays, so the ids follow what is most worth keeping."""
    by_holder = defaultdict(list)
    for one in statements:
        if not one.filing_role and not one.claim.is_title and not one.is_heading:
            by_holder[one.holder].append(one)
    found = {}
    worth = {one: (_is_always_read(one), one.entry.is_named, -one.line) for one, *_ in by_holder.values()}
    for number, own in enumerate(sorted(by_holder.values(), key=lambda own: worth[own[0]], reverse=True)):
        at = own[0].note.observed_at or _UNDATED
        found[NoteView(UUID(int=number), own[0].whole, [one.claim for one in own], at, at)] = own
    return found


def _routines(statements: Sequence[PlacedClaim], cutters: Mapping[str, Cutter], judge: Judge) -> Iterator[Cut]:
    """The latest entry of a series stays where it is, and tells of the others."""
    by_note = defaultdict(list)
    for one in statements:
        by_note[id(one.note)].append(one)
    notes = [own for own in by_note.values() if any(map(str.isdigit, own[0].note.text)) and not own[0].is_pinned]
    entries = {logs.read(own[0].note.text, own[0].note.observed_at or _UNDATED): own for own in notes}
    for found in series.find([entry for entry in entries if entry.at.year != _UNDATED.year], judge):
        *earlier, latest = found.routine
        last = max(entries[latest], key=lambda one: one.line)
        told = cutters[last.file].addition(last, series.summary(found, found.routine))
        yield Cut(Why.ROUTINE, [one for entry in earlier for one in entries[entry]], last, told)


def is_guarded(statements: Sequence[PlacedClaim], judge: Judge) -> bool:
    natures = kinds.natures([one.claim for one in statements], judge)
    return statements[0].is_pinned or any(nature.protection for nature in natures)


def _is_always_read(statement: PlacedClaim) -> bool:
    return PurePosixPath(statement.file).name.casefold() in ALWAYS_READ


def _may_give_way(short: PlacedClaim, full: PlacedClaim) -> bool:
    """A lesson is read as a whole, so it keeps a sentence that another entry has too.

    Two files may be read apart, so what they share goes from one only if the other is always read.
    """
    if short.file != full.file and (_is_always_read(short) or not _is_always_read(full)):
        return False
    if logs.is_logged(short.note.text):
        return False
    return short.entry == full.entry or not (short.entry.heading and short.entry.is_named)
