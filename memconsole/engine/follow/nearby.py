"""For a claim, the few sentences of the other version that are most like it."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from heapq import nlargest
from typing import Generic

import numpy as np

from memconsole.core.thresholds import SAME_PLACE_BONUS
from memconsole.engine.follow.placed import P, Placed, first_copies
from memconsole.engine.judge import Judge
from memconsole.text.keywords import keywords

NEAREST = 8
# Searching by meaning costs the product of the two sides. Past this many sentences, only keywords find them.
SEARCHED_BY_MEANING = 5_000
# A search reads this many entries of the index at most, rarest words first, so its cost is the same in any memory.
ENTRIES_READ = 600
# This many sentences with the most rare words in common are then scored in full.
SHORTLIST = 30


class Nearby(Generic[P]):
    def __init__(self, statements: Sequence[P], judge: Judge) -> None:
        self._judge = judge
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

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.array(self._judge.embed([one.claim.text for one in self.statements]))

    def by_meaning(self, statement: Placed) -> list[P]:
        if len(self.statements) > SEARCHED_BY_MEANING:
            return []
        (vector,) = self._judge.embed([statement.claim.text])
        return [self.statements[position] for position in np.argsort(-self._vectors @ vector)[: NEAREST // 2]]

    def to(self, statement: Placed) -> list[P]:
        """The nearest first."""
        if len(self.statements) <= NEAREST:
            return self.statements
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
            return shared + SAME_PLACE_BONUS * statement.is_beside(other), -len(self._terms[position]), -position

        shortlist = [position for position, _ in scores.most_common(SHORTLIST)]
        return [self.statements[position] for position in nlargest(NEAREST, shortlist, key=score)]


def _keys(statement: Placed, terms: frozenset[str]) -> list[Hashable]:
    """Its place is a key too, for a claim whose every word is common: "Status: done" under one of a thousand tasks."""
    return [*((statement.scope, term) for term in sorted(terms)), (statement.place, statement.record)]
