"""Verdicts on the claims that are not spelled alike in both versions.

The comparator alone says whether a claim is kept. This picks the sentences that it is shown.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from memconsole.checking import edits, heirs
from memconsole.checking.heirs import Outcome
from memconsole.checking.nearby import Nearby, same_place
from memconsole.checking.statements import Statement
from memconsole.claims.compare import Judge, Verdict, compare
from memconsole.claims.guards import content
from memconsole.claims.keywords import keywords
from memconsole.claims.split import Claim
from memconsole.claims.tokens import EXACT

# A summary has words of its own. With more than this share of them, it says something new.
OWN_WORDS = 0.34
# A note that shares this many words with a summary may be one of its sources.
SOURCE_WORDS = 2


class Index:
    """One version, ready to be searched."""

    def __init__(self, statements: Sequence[Statement], standing: set[Statement]) -> None:
        self.size, self.places = len(statements), {statement.place for statement in statements}
        self.fresh = Nearby([statement for statement in statements if statement not in standing])
        self.standing = Nearby([statement for statement in statements if statement in standing])

    def frequency(self, term: str) -> int:
        return self.fresh.frequency[term] + self.standing.frequency[term]


class Direction:
    """Looks for the claims of one version in the other."""

    def __init__(self, own: Index, other: Index, judge: Judge) -> None:
        self.own, self.other, self.judge = own, other, judge
        self.rarity = cache(self._rarity)

    def _rarity(self, term: str) -> float:
        # A word that one version lacks is no rarer for that, or the dropped words would outweigh the others.
        frequency = max(self.own.frequency(term), self.other.frequency(term), 1)
        return math.log(1 + max(self.own.size, self.other.size) / frequency)

    def decide(self, asked: Sequence[Statement]) -> list[Outcome]:
        fresh = {one: self._fresh(one) for one in asked}
        # A new sentence may have a new heading. One that was there before must also be about the same thing.
        kept = self._kept({one: ("", near) for one, near in fresh.items()})
        standing = {one: self.other.standing.to(one) for one in asked if one not in kept}
        kept |= self._kept({one: (one.subject, near) for one, near in standing.items()})
        return [kept.get(one) or heirs.damage(one, fresh[one], standing[one], self.rarity) for one in asked]

    def _fresh(self, statement: Statement) -> list[Statement]:
        """ "Port: 80" under Staging did not become "Port: 81" under Production."""
        near = self.other.fresh.to(statement)
        if not statement.subject:
            return near
        return [
            one
            for one in near
            if same_place(statement, one)
            or one.place not in self.own.places  # a heading that only the other version has may be this one, renamed
            or not edits.absent(statement.subject, one.claim)
        ]

    def _kept(self, cases: dict[Statement, tuple[str, list[Statement]]]) -> dict[Statement, Outcome]:
        """Each case is the context that a claim must be found in, and the sentences that may support it."""
        passages = [_by_passage(near) for _, near in cases.values()]
        claims = [Claim(one.said, context, one.claim.is_code) for one, (context, _) in cases.items()]
        texts = [[tuple(one.claim for one in group) for group in groups] for groups in passages]
        supports, kept = compare(list(zip(claims, texts, strict=True)), self.judge), {}
        for statement, support, groups in zip(cases, supports, passages, strict=True):
            found = tuple(one for at in support.where for one in groups[at] if one.claim.text in support.sentence)
            if support.kept and not any(edits.is_turned(statement, one) for one in found):
                kept[statement] = Outcome(Verdict.KEPT, found)
        return kept

    def unsupported(self, new: Statement, outcome: Outcome) -> tuple[str, ...] | None:
        """What a new claim says that the old version did not, or None if that has all that matters of it.

        A summary draws on more sentences than the comparator reads together, so whole notes vouch for its words.
        """
        if outcome.verdict == Verdict.KEPT or new.is_title:
            return None
        if outcome.verdict == Verdict.CHANGED:
            return None if outcome.why == heirs.SAME_WORDS else outcome.dropped
        near = [*self._fresh(new), *self.other.standing.to(new)]
        sources = [one for one in near if heirs.likeness(new.said, one.said, self.rarity)[0] >= SOURCE_WORDS]
        if outcome.verdict == Verdict.LOST and not any(one not in self.other.standing for one in sources):
            return ()  # all of it is new, since no sentence that went could have become it
        around = Claim(" ".join(dict.fromkeys(one.passage.text for one in (*outcome.heirs, *sources))))
        known = keywords(around.text)  # by their parts, since a summary shortens code and joins names
        unknown = [token for token in edits.absent(new.said, around) if not keywords(token.text) <= known]
        is_new = len(unknown) > OWN_WORDS * len(content(new.said)) or any(token.kind in EXACT for token in unknown)
        # Where no word went, the unknown ones reword nothing: "a dog" became "a rescue dog".
        only_adds = outcome.heirs and not any(edits.absent(one.said, new.claim) for one in outcome.heirs)
        return edits.spelled(unknown) if is_new or (unknown and only_adds) else None


def _by_passage(candidates: list[Statement]) -> list[list[Statement]]:
    groups = defaultdict(list)
    for one in candidates:
        groups[id(one.passage)].append(one)
    return [sorted(group, key=lambda one: one.position) for group in groups.values()]
