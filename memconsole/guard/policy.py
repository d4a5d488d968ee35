"""What the guard does about a verdict: stop, tell or pass.

An edit that brings new information in the place of the old is an update. One that brings none is a clean-up, and must
keep everything, as at the gate.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import PurePath

from memconsole.core.text import digest
from memconsole.core.thresholds import LEFT_OUT, SAME_SUBJECT, SHORTENED, STANDS_FOR
from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.follow import patches
from memconsole.engine.judge import Judge
from memconsole.engine.relate import kinds
from memconsole.engine.relate.kinds import Nature
from memconsole.files.checking.accepted import Accepted
from memconsole.files.checking.findings import Comparison
from memconsole.files.checking.report import ReportedClaim
from memconsole.files.checking.statements import PlacedClaim
from memconsole.text import words
from memconsole.text.logs import is_dated, without_times
from memconsole.text.screening import secrets
from memconsole.text.tokens import EXACT, Kind

# Of the sentences that come in a claim's place, this many are read for whether they bring anything new.
NEWCOMERS_READ = 6
_NOTES_FILE = re.compile(r"[\w.-]+\.(?:md|txt)\b")


class Answer(IntEnum):
    PASS = 0
    TELL = 1
    STOP = 2


@dataclass
class _Stretch:
    """The sentences that go and that come between two that stand."""

    going: list[PlacedClaim]
    coming: list[PlacedClaim]

    @property
    def is_shortened(self) -> bool:
        before, after = (sum(len(one.claim.text) for one in side) for side in (self.going, self.coming))
        return after < SHORTENED * before

    @property
    def is_gutted(self) -> bool:
        """Whether far too little comes to take the place of all that goes."""
        return len(self.going) > STANDS_FOR * len(self.coming)


def claim_digest(statement: PlacedClaim, top: str = "") -> str:
    """`top` is what makes its file's name absolute."""
    return digest(top + statement.file, statement.spelling)


@dataclass
class GuardPolicy:
    comparison: Comparison
    known: Sequence[Accepted]
    allowed: Mapping[str, bool]  # by digest, each with whether it was allowed just now
    judge: Judge
    files: Sequence[str]  # all that are guarded
    top: str = ""

    def is_to_be_read(self, old: PlacedClaim) -> bool:
        """The items that need a title such as "Notes:" are claims of their own. A secret is better gone."""
        is_a_secret = any(one.kind != secrets.INSTRUCTION for one in secrets.find(old.claim.text))
        return not (old.claim.is_title or is_a_secret or self.allowed.get(claim_digest(old, self.top)))

    def answers(self, findings: Sequence[ReportedClaim]) -> dict[PlacedClaim, Answer]:
        for known in self.known:
            known.mark(findings)
        unkept = [one for one in findings if one.verdict != Verdict.KEPT and not one.accepted]
        found = {}
        for finding, nature in zip(
            unkept, kinds.natures([one.statement.claim for one in unkept], self.judge), strict=True
        ):
            most = Answer.TELL if claim_digest(finding.statement, self.top) in self.allowed else Answer.STOP
            found[finding.statement] = min(self._answer(finding, nature), most)
        return found

    def _answer(self, finding: ReportedClaim, nature: Nature) -> Answer:
        old, stretch = finding.statement, self._stretches[finding.statement]
        fate = self.comparison.following.fates[old]
        is_binding = nature.kind in ("rule", "exception", "") or bool(nature.protection or fate.displaced_to)
        is_passing = nature.is_surely_transient or (not is_binding and is_dated(old.spelling))
        is_passing &= not fate.displaced_to  # the same words under another subject are no newer status
        if any(_only_times_differ(old, new) for new in finding.heirs):
            return Answer.TELL if is_binding else Answer.PASS
        coming = self._in_the_place_of(finding, stretch.coming, is_binding=is_binding)
        leaves_out = fate.support.verdict != Verdict.CHANGED or fate.support.omitted >= LEFT_OUT
        if is_passing and not coming:
            return Answer.PASS if self._is_a_log_that_grew(old) else Answer.TELL
        if is_passing:  # a newer status may take its place, but not a vaguer one
            is_vaguer = stretch.is_shortened and leaves_out and not any(_has_new_values(old, new) for new in coming)
            return Answer.TELL if is_vaguer else Answer.PASS
        if not self._bring_news(coming, stretch):
            is_minor = nature.kind == "transient" and not coming
            return Answer.TELL if finding.unsure or is_minor or self._was_rewritten(finding) else Answer.STOP
        if not fate.displaced_to and any(_only_renames(old, new) for new in finding.heirs):
            return Answer.PASS
        if is_binding or stretch.is_shortened:
            return Answer.TELL  # it may well be meant, and is no routine update
        is_minor = finding.unsure or nature.kind == "transient" or not leaves_out
        return Answer.PASS if is_minor or patches.is_patched(old, fate, coming, self.judge) else Answer.TELL

    def _was_rewritten(self, finding: ReportedClaim) -> bool:
        """Whether its own words stand under a label that is new, or its passage was written anew somewhere else."""
        fates, stretch = self.comparison.following.fates, self._stretches[finding.statement]
        if twin := fates[finding.statement].displaced_to:
            return bool(finding.heirs and set(twin.claim.labels) - self._old_labels)
        heirs = (heir for old in stretch.going if old in fates for heir in fates[old].heirs[:1])
        there = dict.fromkeys(new for heir in heirs if heir in self._fresh for new in self._stretches[heir].coming)
        return self._bring_news(self._in_the_place_of(finding, list(there), is_binding=True), stretch)

    def _in_the_place_of(
        self, finding: ReportedClaim, coming: list[PlacedClaim], *, is_binding: bool
    ) -> list[PlacedClaim]:
        """Those of the new sentences that take its place.

        A neighbour's edit counts only if it is on the claim's subject, or points away. For a rule, or in a gutted
        stretch, so must any.
        """
        old, fates = finding.statement, self.comparison.following.fates
        stretch = self._stretches[old]
        edits = {heir for other in stretch.going if other in fates for heir in fates[other].heirs[:1]}
        ours, *theirs = self.judge.embed([one.claim.text for one in (old, *coming)])
        is_strict = is_binding or stretch.is_gutted
        others = [
            new
            for new, vector in zip(coming, theirs, strict=True)
            if not (is_strict or new in edits) or ours @ vector >= SAME_SUBJECT or self._points_away(new)
        ]
        return list(dict.fromkeys([*(new for new in finding.heirs if new in self._fresh), *others]))

    def _points_away(self, new: PlacedClaim) -> bool:
        """Whether it names a file of notes that the guard does not read, and that may now hold what went."""
        return bool(set(_NOTES_FILE.findall(new.claim.text)) - {PurePath(file).name for file in self.files})

    def _bring_news(self, coming: Sequence[PlacedClaim], stretch: _Stretch) -> bool:
        """Whether one of them says something, in words of its own, that the old version did not."""
        went = " ".join(str(old.claim) for old in stretch.going)
        asked = [
            new for new in coming[:NEWCOMERS_READ] if not new.claim.is_title and words.absent(new.claim.text, went)
        ]
        for support in (fate.support for fate in self.comparison.grounds(asked)):
            if not support.kept and words.absent(" ".join(support.missing) or support.claim.text, went):
                return True
        return False

    def _is_a_log_that_grew(self, old: PlacedClaim) -> bool:
        return any((new.file, new.heading) == (old.file, old.heading) for new in self._fresh)

    @cached_property
    def _old_labels(self) -> set[str]:
        return {label for old in self.comparison.before for label in old.claim.labels}

    @cached_property
    def _fresh(self) -> set[PlacedClaim]:
        return set(self.comparison.following.fresh)

    @cached_property
    def _stretches(self) -> dict[PlacedClaim, _Stretch]:
        """For each claim of either version that does not stand."""
        following, found = self.comparison.following, {}
        by_anchor: dict[object, _Stretch] = defaultdict(lambda: _Stretch([], []))
        going, anchors = set(following.open), dict[str, PlacedClaim]()
        for old in following.before:
            if old in going:
                found[old] = by_anchor[anchors.get(old.file, old.file)]
                found[old].going.append(old)
            else:
                anchors[old.file] = following.fates[old].heirs[0]
        anchors = {}
        for new in following.after:
            if new in self._fresh:
                found[new] = by_anchor[anchors.get(new.file, new.file)]
                found[new].coming.append(new)
            else:
                anchors[new.file] = new
        return found


def _only_renames(old: PlacedClaim, new: PlacedClaim) -> bool:
    """Whether all that differs is that some paths or identifiers have others in their place."""
    gone, come = words.absent(old.claim.text, new.claim.text), words.absent(new.claim.text, old.claim.text)
    return 0 < len(gone) <= len(come) and all(token.kind == Kind.IDENTIFIER for token in (*gone, *come))


def _has_new_values(old: PlacedClaim, new: PlacedClaim) -> bool:
    return any(token.kind in EXACT for token in words.absent(new.claim.text, old.claim.text))


def _only_times_differ(old: PlacedClaim, new: PlacedClaim) -> bool:
    return old.spelling != new.spelling and without_times(old.spelling) == without_times(new.spelling)
