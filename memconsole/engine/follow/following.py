"""Following the claims of one version into another. The gate, mirrors, `check`, the guard and `tidy` all ask here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Generic

from memconsole.core.notes import ScopeKey
from memconsole.core.thresholds import MAY_SUPPLY
from memconsole.engine.comparing.compare import Selection, Support, Verdict, compare, one_edit_each
from memconsole.engine.follow.matching import Matching, is_turned
from memconsole.engine.follow.nearby import Nearby
from memconsole.engine.follow.placed import P, Placed, first_copies
from memconsole.engine.judge import Judge
from memconsole.text import words
from memconsole.text.filing import is_index_line
from memconsole.text.split import Claim, as_label

# Up to this many sentences are all weighed for every claim. Among more, each claim's nearest are looked up.
FEW_SENTENCES = 40
READ_TOGETHER = 8  # claims
# Claims are judged this many at a time, which is some seconds between two reports of progress.
BATCH = 32

# What is being done, how many of its steps are over, and how many there are, or 0 if that is not known.
Progress = Callable[[str, int, int], None]


def quietly(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Fate(Generic[P]):
    support: Support
    heirs: tuple[P, ...] = ()  # what supports the claim or is left of it, the closest first
    displaced_to: P | None = None  # where its very words now stand, and say something else


class Following(Generic[P]):
    """Two versions. What is spelled alike in both is settled at once, and the judge reads the rest on request.

    `elsewhere` finds, for a claim, the likeliest sentences in the part of the memory that is not in either version.
    """

    def __init__(
        self, before: Sequence[P], after: Sequence[P], judge: Judge, elsewhere: Callable[[P], Iterable[P]] | None = None
    ) -> None:
        self.before, self.after, self._judge, self._elsewhere = before, after, judge, elsewhere
        self._matching = matching = Matching(before, after, judge)
        self.open, self._reworded = matching.open, set[tuple[str, str]]()
        self.fresh = [new for new in after if new not in matching.standing]
        self.fates = {
            old: Fate(Support(old.claim, Verdict.KEPT, (new.claim,), likeness=1.0), (new,))
            for old, new in matching.twins.items()
        }

    def judge(self, asked: Sequence[P] | None = None, progress: Progress = quietly) -> dict[P, Fate[P]]:
        """Decides the open claims, or only those that are asked for. Returns all the fates that are known."""
        copies = first_copies(self.open if asked is None else asked)
        distinct = list(dict.fromkeys(copies.values()))
        found = self._looked_for(distinct, progress)
        supports = one_edit_each([fate.support for fate in found])
        kept = [(one.claim.text, new.text) for one in supports if one.kept for new in one.sentences]
        self._reworded |= {(as_label(was), as_label(now)) for was, now in kept}
        fates = {old: self._placed(old, fate, one) for old, fate, one in zip(distinct, found, supports, strict=True)}
        self.fates |= {old: fates[first] for old, first in copies.items()}
        return self.fates

    def _looked_for(self, asked: Sequence[P], progress: Progress) -> list[Fate[P]]:
        found = []
        for start in range(0, len(asked), BATCH):
            progress("Comparing claims", start, len(asked))
            found += self._batch(asked[start : start + BATCH], twice=False)
        # A second reading can take longer than the first, so it is for a change whose verdict hangs on it.
        if all(one.support.kept or one.support.in_doubt for one in (*found, *self.fates.values())):
            for start in sorted({at - at % BATCH for at, one in enumerate(found) if one.support.in_doubt}):
                progress("Reading doubts again", start, len(asked))
                found[start : start + BATCH] = self._batch(asked[start : start + BATCH], twice=True)
        return found

    def _batch(self, asked: Sequence[P], *, twice: bool) -> list[Fate[P]]:
        """First in the passages that changed. What they do not keep is then looked for in all the rest."""
        if len(self.fresh) > FEW_SENTENCES:
            self._judge.embed([old.claim.text for old in asked])  # in one batch, for the searches by meaning
        first = self._read([(passage, self._candidates(passage)) for passage in _passages(asked)], twice)
        again = [(old, others) for old, fate in first.items() if (others := self._others(old, fate))]
        second = self._read([([old], [*first[old].heirs, *others]) for old, others in again], twice)
        return list((first | {old: fate for old, fate in second.items() if _is_better(fate, first[old])}).values())

    def _read(self, passages: Sequence[tuple[Sequence[P], Sequence[P]]], twice: bool) -> dict[P, Fate[P]]:
        cases = []
        for claims, candidates in passages:
            by_holder = defaultdict(list)
            for one in sorted(dict.fromkeys(candidates), key=lambda one: self._order.get(one, len(self.after))):
                by_holder[one.holder].append(one)
            texts = [Selection(tuple(one.claim for one in own), own[0].whole) for own in by_holder.values()]
            cases += [(old, texts, list(by_holder.values())) for old in claims]
        bystanders = {one.claim for _, pool in passages for one in pool} - self._fresh_claims
        supports = compare(
            [(old.claim, texts) for old, texts, _ in cases], self._judge, bystanders=bystanders, twice=twice
        )
        fates = {}
        for (old, _, holders), support in zip(cases, supports, strict=True):
            by_claim = {one.claim: one for at in reversed(support.where) for one in holders[at]}
            fates[old] = Fate(support, tuple(by_claim[claim] for claim in support.sentences))
        return fates

    def _candidates(self, passage: Sequence[P]) -> list[P]:
        pool = self._changed[passage[0].scope]
        if len(pool.statements) <= FEW_SENTENCES:
            return pool.statements
        return [near for old in passage for near in (*pool.to(old), *pool.by_meaning(old))]

    def _others(self, old: P, fate: Fate[P]) -> list[P]:
        if fate.support.kept:
            return []
        near = [*self._unchanged.to(old), *(self._elsewhere(old) if self._elsewhere else ())]
        lacking = " ".join(fate.support.missing) if fate.heirs else ""
        return [
            one
            for one in near
            if one.scope == old.scope and not is_index_line(one.whole)
            if not lacking or words.overlap(lacking, str(one.claim)) >= MAY_SUPPLY
        ]

    def _placed(self, old: P, fate: Fate[P], support: Support) -> Fate[P]:
        """The comparator's verdict, with what only the places can tell."""
        heirs = fate.heirs if support.sentences else ()
        twin = self._matching.displaced.get(old)
        if support.kept and is_turned(old, heirs[0]):
            twin = heirs[0]
        if twin and (not heirs or heirs[0] is twin or heirs[0].spelling == old.spelling):
            if twin in self._matching.standing or old.bound:  # another subject's own claim
                return Fate(Support(old.claim, Verdict.LOST), displaced_to=twin)
            was, now = ("".join(one.claim.labels[-1:]) for one in (old, twin))
            has_its_heading = (as_label(was), as_label(now)) in self._reworded
            if has_its_heading and old.claim.labels[:-1] == twin.claim.labels[:-1]:
                return Fate(Support(old.claim, Verdict.KEPT, (twin.claim,), likeness=1.0), (twin,))
            support = Support(old.claim, Verdict.CHANGED, (twin.claim,), missing=(was,) if was else ())
            return Fate(replace(support, replaced=((was, now),) if was and now else ()), (twin,), twin)
        if not heirs and (new := self._records.get((old.scope, old.record))):
            return Fate(Support(old.claim, Verdict.CHANGED, (new.claim,)), (new,))
        return Fate(support, heirs)

    @cached_property
    def _order(self) -> dict[P, int]:
        return {one: position for position, one in enumerate(self.after)}

    @cached_property
    def _fresh_claims(self) -> set[Claim]:
        return {one.claim for one in self.fresh}

    @cached_property
    def _records(self) -> dict[tuple[ScopeKey, str], P]:
        """The records that say one thing, and that is new."""
        alone = (one for one in self.fresh if one.record and not one.bound and one.whole == one.claim.text)
        return {(one.scope, one.record): one for one in alone}

    @cached_property
    def _changed(self) -> dict[ScopeKey, Nearby[P]]:
        """For each scope, the sentences of the passages that have a new one."""
        holders, by_scope = {one.holder for one in self.fresh}, defaultdict(list)
        for one in (one for one in self.after if one.holder in holders):
            by_scope[one.scope].append(one)
        return defaultdict(
            lambda: Nearby([], self._judge), {scope: Nearby(own, self._judge) for scope, own in by_scope.items()}
        )

    @cached_property
    def _unchanged(self) -> Nearby[P]:
        holders = {one.holder for one in self.fresh}
        return Nearby([one for one in self.after if one.holder not in holders], self._judge)


def _is_better(second: Fate[P], first: Fate[P]) -> bool:
    return second.support.kept or (second.support.unsure and not first.heirs)


def _passages(claims: Sequence[P]) -> Iterator[list[P]]:
    """The claims under one heading share their candidates, so that the judge can read them as one passage."""
    for _, group in groupby(claims, key=_passage_of):
        members = list(group)
        yield from (members[start : start + READ_TOGETHER] for start in range(0, len(members), READ_TOGETHER))


def _passage_of(one: Placed) -> object:
    return one.scope, one.record, one.heading or one.holder
