"""Finds, for the claims of one version, the sentences of the other that the comparator should weigh."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from memconsole.core.text import Span
from memconsole.engine.follow.compare import Judge, Support, Verdict, compare
from memconsole.files.checking import edits
from memconsole.files.checking.nearby import NEAREST, Nearby, record_id, same_place
from memconsole.files.checking.statements import PlacedClaim
from memconsole.text import words
from memconsole.text.split import Claim

# In a whole file some sentence always has a few of a claim's words, so the judge is asked about fewer than in the gate.
RELATED = 0.25
# Searching by meaning costs the product of the two sides. Past this many new sentences, only keywords find them.
SEARCHED_BY_MEANING = 5_000

READ_TOGETHER = 8  # claims
FIELD_ENTRIES = 5
_FIELD_NAME = re.compile(r"[A-Z][a-z]+: ")


@dataclass(frozen=True)
class Fate:
    verdict: Verdict
    heirs: tuple[PlacedClaim, ...] = ()  # what supports the claim, or is left of it
    dropped: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()
    why: str = ""
    likeness: float = 0.0  # to the closest sentence that is new
    unsure: bool = False
    spans: tuple[Span, ...] = ()  # where the dropped words stand


class VersionIndex:
    """One version, ready to be searched. `standing` are its sentences that the other version has too."""

    def __init__(self, statements: Sequence[PlacedClaim], standing: set[PlacedClaim], judge: Judge) -> None:
        self.judge = judge
        self.fresh = Nearby([statement for statement in statements if statement not in standing])
        self.standing = Nearby([statement for statement in statements if statement in standing])
        self.bystanders = {one.claim for one in standing} - {one.claim for one in self.fresh.statements}

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.array(self.judge.embed([one.claim.text for one in self.fresh.statements]))

    def supports(self, asked: Sequence[PlacedClaim]) -> list[tuple[Support, list[PlacedClaim]]]:
        """How well this version supports each statement, and the sentences that were weighed."""
        by_meaning = dict(zip(asked, self._by_meaning(asked), strict=True))
        cases, near = [], []
        # The claims under one heading share their candidates, so that the judge can read them as one passage.
        for _, group in groupby(asked, key=lambda one: (one.file, one.scope, one.heading, record_id(one))):
            members = list(group)
            for start in range(0, len(members), READ_TOGETHER):
                together = members[start : start + READ_TOGETHER]
                nearest = [(*self.fresh.to(one), *by_meaning[one], *self.standing.to(one)) for one in together]
                candidates = list(dict.fromkeys(other for of_one in nearest for other in of_one))
                texts = _by_passage(candidates)
                cases += [(self._without_field_name(one.claim), texts) for one in together]
                near += [candidates] * len(together)
        found = compare(cases, self.judge, related=RELATED, bystanders=self.bystanders, as_passages=True)
        return list(zip(found, near, strict=True))

    @cached_property
    def _field_names(self) -> set[str]:
        """Returns the labels that open a paragraph in entry after entry, such as "Context" and "Lesson"."""
        statements = [*self.fresh.statements, *self.standing.statements]
        used = {(found[0], one.entry) for one in statements if (found := _FIELD_NAME.match(one.claim.text))}
        counts = Counter(name for name, _ in used)
        return {name for name, count in counts.items() if count >= FIELD_ENTRIES and not words.wording(name).qualifiers}

    def _without_field_name(self, claim: Claim) -> Claim:
        found = _FIELD_NAME.match(claim.text)
        is_a_field = found and found[0] in self._field_names and claim.stands_alone
        return replace(claim, text=claim.text[found.end() :]) if found and is_a_field else claim

    def _by_meaning(self, asked: Sequence[PlacedClaim]) -> list[list[PlacedClaim]]:
        fresh = self.fresh.statements
        if not 0 < len(fresh) <= SEARCHED_BY_MEANING:
            return [[] for _ in asked]
        found = []
        for one, vector in zip(asked, self.judge.embed([one.claim.text for one in asked]), strict=True):
            closest = (fresh[position] for position in np.argsort(-self._vectors @ vector))
            found.append([other for other in closest if other.scope == one.scope][: NEAREST // 2])
        return found


def outcome_of(statement: PlacedClaim, support: Support, near: list[PlacedClaim]) -> Fate:
    """The comparator's verdict, with the places of its sentences and what only a file's layout can tell."""
    by_claim = {one.claim: one for one in reversed(near)}
    heirs = tuple(sorted((by_claim[claim] for claim in support.sentences), key=lambda one: one.position))
    if support.kept and any(edits.is_turned(statement, heir) for heir in heirs[:1]):
        return Fate(Verdict.CHANGED, heirs, why="It now stands under a heading that turns it around.")
    if support.kept:
        return Fate(Verdict.KEPT, heirs)
    is_another_entitys = statement.bound and any(heir.spelling == statement.spelling for heir in heirs)
    if heirs and not is_another_entitys:
        shift = len(statement.claim.text) - len(support.claim.text)  # a field's name was not read
        spans = tuple((start + shift, end + shift) for start, end in support.spans)
        found = (support.verdict, heirs, support.missing, support.replaced)
        return Fate(*found, likeness=support.likeness, unsure=support.unsure, spans=spans)
    for one in near:
        if record_id(statement) and same_place(statement, one) and one.note.text == one.claim.text and not one.bound:
            return Fate(Verdict.CHANGED, (one,), why="The record with this id now says something else.")
        if one.spelling == statement.spelling:
            where = f"under “{one.claim.labels[-1]}”" if one.claim.labels else "with no heading"
            return Fate(Verdict.LOST, why=f"The same words remain only {where}.")
    return Fate(Verdict.LOST, likeness=support.likeness)


def _by_passage(candidates: list[PlacedClaim]) -> list[tuple[Claim, ...]]:
    groups = defaultdict(list)
    for one in sorted(candidates, key=lambda one: (one.file, one.position)):
        groups[id(one.passage)].append(one.claim)
    return list(map(tuple, groups.values()))
