"""The claims that both versions spell alike, wherever they stand."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Generic

from memconsole.core.text import HEADING_SEPARATOR
from memconsole.engine.follow.placed import P, Placed, spelling
from memconsole.engine.judge import Judge
from memconsole.engine.relate import relations
from memconsole.text.words import wording

# Lines that became one paragraph, or the reverse, are recognised up to this many.
LONGEST_RUN = 12
# A label up to this long, such as "Don't" or "Things to avoid", turns around what stands under it.
POLAR_LABEL_WORDS = 6


class Matching(Generic[P]):
    def __init__(self, before: Sequence[P], after: Sequence[P], judge: Judge) -> None:
        self._before, self._after, self._judge = before, after, judge
        in_place = {(new.place, new.spelling): new for new in reversed(after)}
        # Each old claim that is kept, and where it is.
        self.twins = {old: twin for old in before if (twin := in_place.get((old.place, old.spelling)))}
        were_there = {(old.place, old.spelling) for old in self.twins}
        self.standing = {new for new in after if (new.place, new.spelling) in were_there}
        # Old claims that can still be found word for word, in a place where they say something else.
        self.displaced: dict[P, P] = {}
        if len(self.twins) < len(before) or len(self.standing) < len(after):
            self._take(dict(self._moves()))
            self._runs()
            self._repeats()

    @property
    def open(self) -> list[P]:
        return [old for old in self._before if old not in self.twins]

    @cached_property
    def _held(self) -> set[Hashable]:
        """The places that the old version has."""
        return {old.place for old in self._before}

    def _take(self, moves: dict[P, P]) -> None:
        """A heading that only the new version has is mostly a new name, which a whole sentence can do with."""
        asked = [old for old, new in moves.items() if new.place in self._held or not old.claim.is_filed_like(new.claim)]
        found = relations.are_only_refiled([(old.claim, moves[old].claim) for old in asked], self._judge)
        refiled = dict(zip(asked, found, strict=True))
        for old, new in moves.items():
            is_anothers = old.bound and old.claim.labels[-1:] != new.claim.labels[-1:]
            if refiled.get(old, True) and not is_anothers and not is_turned(old, new):
                self.twins[old] = new
                self.standing.add(new)
            else:
                self.displaced[old] = new

    def _moves(self) -> Iterator[tuple[P, P]]:
        """Pairs each new claim with one old one.

        Those under a heading of the same name go first, since "Status: done" is everywhere.
        """
        taken = set(self.standing)
        for labels in (slice(1, None), slice(-1, None), slice(0)):
            free = defaultdict(list)
            for new in (new for new in reversed(self._after) if new not in taken):
                free[_key(new, labels)].append(new)
            for old in (old for old in self.open if old not in taken):
                if twins := free.get(_key(old, labels)):
                    taken |= {old, twins[-1]}
                    yield old, twins.pop()

    def _runs(self) -> None:
        """Several claims in a row that are one claim in the other version."""
        fresh = [new for new in self._after if new not in self.standing]
        for run, new in _joined(self.open, fresh):
            self.twins.update(dict.fromkeys(run, new))
            self.standing.add(new)
        for run, old in _joined([new for new in fresh if new not in self.standing], self.open):
            self.twins[old] = run[0]
            self.standing.update(run)

    def _repeats(self) -> None:
        """A repeat that was removed or added, and a line that became a heading or was one."""
        said, were_said, repeats = _said(self._after), _said(self._before), {}
        moved = {(old.place, old.spelling): new for old, new in self.twins.items()}
        for old in (old for old in self.open if old not in self.displaced):
            twin, is_heading = said.get((old.scope, old.spelling), (None, False))
            if same := moved.get((old.place, old.spelling)) or (twin if is_heading else None):
                self.twins[old] = same
            elif twin:
                repeats[old] = twin
        self._take(repeats)
        for new in self._after:
            twin, is_heading = were_said.get((new.scope, new.spelling), (None, False))
            if twin and (is_heading or not (new.claim.subject or new.bound or is_turned(twin, new))):
                self.standing.add(new)


def is_turned(old: Placed, new: Placed) -> bool:
    """Whether only one of the two stands under a heading such as "Don't", and neither has a negation of its own."""
    has_a_negation = _is_negative(old.claim.text) or _is_negative(new.claim.text)
    return _under_a_denial(old) != _under_a_denial(new) and not has_a_negation


def _is_negative(text: str) -> bool:
    return "negation" in wording(text.lower().replace("n'ts", "n't").replace("n’ts", "n't")).qualifiers


def _under_a_denial(one: Placed) -> bool:
    return any(len(label.split()) <= POLAR_LABEL_WORDS and _is_negative(label) for label in one.claim.labels[-1:])


def _key(one: Placed, labels: slice) -> Hashable:
    return one.scope, one.spelling, one.claim.labels[labels], one.record if one.bound else ""


def _joined(parts: list[P], wholes: list[P]) -> Iterator[tuple[list[P], P]]:
    by_spelling = defaultdict(list)
    for whole in reversed(wholes):
        by_spelling[whole.scope, whole.spelling].append(whole)
    for start, first in enumerate(parts if wholes else ()):
        text = first.spelling
        for end, last in enumerate(parts[start + 1 : start + LONGEST_RUN], start + 2):
            if (last.heading, last.scope) != (first.heading, first.scope):
                break
            text += f" {last.spelling}"
            same = by_spelling.get((first.scope, text))
            if same and first.claim.is_filed_like(same[-1].claim):
                yield parts[start:end], same.pop()


def _said(claims: Sequence[P]) -> dict[Hashable, tuple[P, bool]]:
    """Maps each scope and spelling to a claim that says it, or else to one that has it as a heading."""
    first = {(one.scope, one.heading): one for one in reversed(claims) if one.heading}
    headings: dict[Hashable, tuple[P, bool]] = {
        (scope, spelling(label)): (one, True)
        for (scope, heading), one in first.items()
        for label in heading.split(HEADING_SEPARATOR)
    }
    return headings | {(one.scope, one.spelling): (one, False) for one in reversed(claims)}
