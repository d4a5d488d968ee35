"""For a claim, the few sentences of the other version that share most of its telling words."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from heapq import nlargest

from memconsole.files.checking.statements import PlacedClaim
from memconsole.text.keywords import keywords

NEAREST = 8
# A search reads this many entries of the index at most, rarest words first, so its cost is the same in any memory.
ENTRIES_READ = 600
# This many sentences with the most rare words in common are then scored in full.
SHORTLIST = 30
# Between sentences that share about as much, the one in the claim's own place is the likelier heir.
SAME_PLACE_BONUS = 0.15


class Nearby:
    def __init__(self, statements: Sequence[PlacedClaim]) -> None:
        self.statements = list(dict.fromkeys(first_copies(statements).values()))

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        return [keywords(statement.claim.text) for statement in self.statements]

    @cached_property
    def _postings(self) -> dict[Hashable, list[int]]:
        postings = defaultdict(list)
        for position, (statement, terms) in enumerate(zip(self.statements, self._terms, strict=True)):
            for key in _keys(statement, terms):
                postings[key].append(position)
        return dict(postings)

    def _rarity(self, key: Hashable) -> float:
        return math.log(1 + len(self.statements) / (1 + len(self._postings.get(key, ()))))

    def to(self, statement: PlacedClaim) -> list[PlacedClaim]:
        """The nearest first."""
        if not self.statements:
            return []
        terms, scores, left = keywords(statement.claim.text), Counter[int](), ENTRIES_READ
        for key in sorted(_keys(statement, terms), key=lambda key: len(self._postings.get(key, ()))):
            positions, rarity = self._postings.get(key, [])[:left], self._rarity(key)
            left -= len(positions)
            for position in positions:
                scores[position] += round(1000 * rarity)
        weights = {term: self._rarity((statement.scope, term)) for term in terms}
        total = math.fsum(weights.values()) or 1.0

        def score(position: int) -> tuple[float, int, int]:
            other = self.statements[position]
            shared = math.fsum(weights[term] for term in terms & self._terms[position]) / total
            return shared + SAME_PLACE_BONUS * same_place(statement, other), -len(self._terms[position]), -position

        shortlist = [position for position, _ in scores.most_common(SHORTLIST)]
        return [self.statements[position] for position in nlargest(NEAREST, shortlist, key=score)]


def _keys(statement: PlacedClaim, terms: frozenset[str]) -> list[Hashable]:
    """Its place is a key too, for a claim whose every word is common: "Status: done" under one of a thousand tasks."""
    return [*((statement.scope, term) for term in sorted(terms)), (statement.place, record_id(statement))]


def first_copies(statements: Sequence[PlacedClaim]) -> dict[PlacedClaim, PlacedClaim]:
    """Finds for each claim the first that says the same in the same place. What holds for one copy holds for all."""
    first: dict[Hashable, PlacedClaim] = {}
    return {one: first.setdefault((one.place, one.claim, record_id(one)), one) for one in statements}


def record_id(statement: PlacedClaim) -> str:
    return str(statement.note.metadata.get("id", ""))


def same_place(one: PlacedClaim, other: PlacedClaim) -> bool:
    """Under one heading, or in one record. A memory with neither has no places."""
    if record_id(one) and record_id(other):
        return record_id(one) == record_id(other)
    return bool(one.claim.labels) and one.claim.labels[-1].casefold() == "".join(other.claim.labels[-1:]).casefold()
