"""One clean-up of some notes, for a run and for `tidy` alike: conflicts, then repeats, then exceptions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from memconsole.core.vocabulary import MemoryType
from memconsole.engine.follow.following import Progress, quietly
from memconsole.engine.judge import Judge
from memconsole.engine.propose import conflicts, repeats
from memconsole.engine.propose.cuts import Cleanup
from memconsole.engine.propose.neighbours import Likeness
from memconsole.engine.relate import relations
from memconsole.engine.relate.relations import Related, Relation
from memconsole.text.aliases import Aliases
from memconsole.text.persons import without_speaker

READ_AT_ONCE = 128  # pairs, between two reports of progress
# An exception comes with its rule in every recall, so both must be notes of at most this many claims.
LINKED_CLAIMS = 3


def clean(alike: Sequence[Likeness], cleanup: Cleanup, judge: Judge, progress: Progress = quietly) -> None:
    found = read(alike, cleanup.aliases, judge, progress)
    clashes = conflicts.find(found)
    conflicts.settle(clashes, cleanup)
    clashing = {frozenset((clash.older.id, clash.newer.id)) for clash in clashes}
    peaceful = {one: related for one, related in found.items() if one.ids not in clashing}
    progress("Folding repeats", 0, 0)
    repeats.fold(peaceful, cleanup, judge)
    repeats.trim(peaceful, cleanup, judge)
    _move_disputes(cleanup)
    _link_exceptions(peaceful, cleanup)
    if cleanup.can_ask:
        repeats.offer(peaceful, cleanup, judge)


def read(
    alike: Sequence[Likeness], aliases: Aliases, judge: Judge, progress: Progress = quietly
) -> dict[Likeness, Related]:
    found = []
    for start in range(0, len(alike), READ_AT_ONCE):
        progress("Reading similar sentences", start, len(alike))
        sides = ((one.old, one.new) for one in alike[start : start + READ_AT_ONCE])
        pairs = [[replace(without_speaker(one), text=aliases.unified(one.text)) for one in pair] for pair in sides]
        found += relations.relate([(old, new) for old, new in pairs], judge)
    return dict(zip(alike, found, strict=True))


def _move_disputes(cleanup: Cleanup) -> None:
    """A dispute with a note that folds is one with its keeper."""
    keepers = {cut.note: cut.keeper for cut in cleanup.cuts if cut.is_whole and not cut.clash}
    moved = {}
    for clash in cleanup.disputes:
        older, newer = (keepers.get(note, note) for note in (clash.older, clash.newer))
        if older is not newer and cleanup.has([older.id, newer.id]):
            moved[frozenset((older, newer))] = replace(clash, older=older, newer=newer)
    cleanup.disputes = list(moved.values())


def _link_exceptions(found: Mapping[Likeness, Related], cleanup: Cleanup) -> None:
    for one, related in found.items():
        rule, exception = (one.older, one.newer) if related.relation == Relation.EXCEPTION else (one.newer, one.older)
        is_short = max(len(rule.claims), len(exception.claims)) <= LINKED_CLAIMS and rule.type != MemoryType.EPISODE
        if related.relation in (Relation.EXCEPTION, Relation.RULE) and is_short and cleanup.has(one.ids):
            cleanup.exceptions.append((rule.id, exception.id))
