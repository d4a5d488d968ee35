"""The claims that both versions spell alike, wherever they stand. No model is asked about these."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from memconsole.core.text import HEADING_SEPARATOR
from memconsole.files.checking.edits import is_turned
from memconsole.files.checking.nearby import record_id
from memconsole.files.checking.statements import PlacedClaim, spelling
from memconsole.text.keywords import keywords
from memconsole.text.split import SENTENCE_WORDS
from memconsole.text.words import content, replacements

# Lines that became one paragraph, or the reverse, are recognised up to this many.
LONGEST_RUN = 12
# A sentence that left its place is compared with this many of those that came there.
NEWCOMERS = 20

_PERSON = re.compile(r"(?:He|She|His|Her|They|Their)\b")
_NUMBERING = re.compile(r"^[\d.]+[.)] ")  # reordering sections renumbers them


@dataclass
class Matching:
    twins: dict[PlacedClaim, PlacedClaim] = field(default_factory=dict)  # each old claim that is kept, and where it is
    standing: set[PlacedClaim] = field(default_factory=set)  # the new claims that were there before
    # Old claims that can still be found word for word, but no longer say the same. Each has the reason.
    turned: dict[PlacedClaim, tuple[PlacedClaim, str]] = field(default_factory=dict)


def match(before: Sequence[PlacedClaim], after: Sequence[PlacedClaim]) -> Matching:
    found = Matching()
    in_place = {(new.place, new.spelling): new for new in reversed(after)}
    found.twins = {old: twin for old in before if (twin := in_place.get((old.place, old.spelling)))}
    were_there = {(old.place, old.spelling) for old in found.twins}
    found.standing = {new for new in after if (new.place, new.spelling) in were_there}
    if len(found.twins) == len(before) and len(found.standing) == len(after):
        return found

    newcomers = defaultdict(list)
    for new in after:
        if new not in found.standing:
            newcomers[new.place].append(new)
    for old, new in _moves(before, after, found):
        found.standing.add(new)
        if turn := _turn(old, new, newcomers.get(old.place, [])):
            found.turned[old] = turn
        else:
            found.twins[old] = new
    _runs(before, after, found)
    _repeats(before, after, found)
    return found


def _open(before: Sequence[PlacedClaim], found: Matching) -> list[PlacedClaim]:
    return [old for old in before if old not in found.twins and old not in found.turned]


def _moves(
    before: Sequence[PlacedClaim], after: Sequence[PlacedClaim], found: Matching
) -> Iterator[tuple[PlacedClaim, ...]]:
    """Pairs each new claim with one old one.

    Those under a heading of the same name go first, since "Status: done" is everywhere.
    """
    for labels in (slice(1, None), slice(-1, None), slice(0)):
        free = defaultdict(list)
        for new in reversed(after):
            if new not in found.standing:
                free[_key(new, labels)].append(new)
        for old in _open(before, found):
            if twins := free.get(_key(old, labels)):
                yield old, twins.pop()


def _key(one: PlacedClaim, labels: slice) -> Hashable:
    return one.scope, one.spelling, one.claim.labels[labels], record_id(one) if one.bound else ""


def _turn(old: PlacedClaim, new: PlacedClaim, newcomers: list[PlacedClaim]) -> tuple[PlacedClaim, str] | None:
    """Why a move is more than a move, if it is."""
    if is_turned(old, new):
        return new, f"It now stands under “{(new.claim.labels or ('no heading',))[-1]}”, which turns it around."
    if old.subject and new.subject and _is_about_another(old, new):
        return new, f"It was about “{old.subject}”, and is now about “{new.subject}”."
    for other in newcomers[:NEWCOMERS] if old.subject else ():
        if replacements(old.claim.text, other.claim.text):
            return other, "The old sentence now stands under another heading."
    return None


def _is_about_another(old: PlacedClaim, new: PlacedClaim) -> bool:
    """ "She" now follows another name, or "Verdict: GO" stands under another release's number."""
    if _PERSON.match(old.claim.text) and old.subject not in old.heading and new.subject not in new.heading:
        return old.subject.istitle() and new.subject.istitle() and not keywords(old.subject) & keywords(new.subject)
    was, now = (_NUMBERING.sub("", one.subject) for one in (old, new))
    is_numbered_otherwise = re.findall(r"\d+", was) != re.findall(r"\d+", now)
    is_fragment = len(content(old.claim.text)) < SENTENCE_WORDS
    return is_fragment and is_numbered_otherwise and re.sub(r"\d+", "", was) == re.sub(r"\d+", "", now)


def _runs(before: Sequence[PlacedClaim], after: Sequence[PlacedClaim], found: Matching) -> None:
    """Several claims in a row that are one claim in the other version."""
    fresh = [new for new in after if new not in found.standing]
    for run, new in _joined(_open(before, found), fresh):
        found.twins.update(dict.fromkeys(run, new))
        found.standing.add(new)
    for run, old in _joined([new for new in fresh if new not in found.standing], _open(before, found)):
        found.twins[old] = run[0]
        found.standing.update(run)


def _joined(parts: list[PlacedClaim], wholes: list[PlacedClaim]) -> Iterator[tuple[list[PlacedClaim], PlacedClaim]]:
    by_spelling = defaultdict(list)
    for whole in reversed(wholes):
        by_spelling[whole.scope, whole.spelling].append(whole)
    for start, first in enumerate(parts if wholes else ()):
        text = first.spelling
        for end, last in enumerate(parts[start + 1 : start + LONGEST_RUN], start + 2):
            if (last.file, last.scope) != (first.file, first.scope):
                break
            text += f" {last.spelling}"
            if same := by_spelling.get((first.scope, text)):
                yield parts[start:end], same.pop()


def _repeats(before: Sequence[PlacedClaim], after: Sequence[PlacedClaim], found: Matching) -> None:
    """A repeat that was removed or added, and a line that became a heading or was one."""
    said, were_said = _said(after), _said(before)
    moved = {(old.place, old.spelling): new for old, new in found.twins.items()}
    for old in _open(before, found):
        twin, is_heading = said.get((old.scope, old.spelling), (None, False))
        if same := moved.get((old.place, old.spelling)):
            found.twins[old] = same
        elif twin and (is_heading or not (old.subject or _turn(old, twin, []))):
            found.twins[old] = twin
    for new in after:
        twin, is_heading = were_said.get((new.scope, new.spelling), (None, False))
        if twin and new not in found.standing and (is_heading or not new.subject):
            found.standing.add(new)


def _said(statements: Sequence[PlacedClaim]) -> dict[Hashable, tuple[PlacedClaim, bool]]:
    """Maps each scope and spelling to a claim that says it, or else to one that has it as a heading."""
    first = {(one.scope, one.heading): one for one in reversed(statements) if one.heading}
    headings: dict[Hashable, tuple[PlacedClaim, bool]] = {
        (scope, spelling(label)): (one, True)
        for (scope, heading), one in first.items()
        for label in heading.split(HEADING_SEPARATOR)
    }
    return headings | {(one.scope, one.spelling): (one, False) for one in reversed(statements)}
