"""What the guard lets through though a check would report it. A guard that nags is uninstalled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memconsole.engine.comparing.compare import Verdict
from memconsole.engine.judge import Judge
from memconsole.engine.propose.neighbours import FLOOR
from memconsole.engine.propose.series import without_times
from memconsole.engine.relate import relations
from memconsole.files.checking.report import ReportedClaim
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.topics import Topic
from memconsole.files.checking.weights import LIMITS
from memconsole.text.words import wording

_TASK = re.compile(r"\[[ xX~-]\] ")
# An update is looked for in this many of the new sentences that are nearest to where the claim stood.
NEAREST = 3
ROUNDING = 1e-4


@dataclass
class GuardPolicy:
    going: Sequence[PlacedClaim]  # the sentences that a write takes out,
    fresh: Sequence[PlacedClaim]  # and those that it brings
    judge: Judge

    def is_a_loss(self, finding: ReportedClaim) -> bool:
        old = finding.statement
        if finding.verdict == Verdict.KEPT or finding.accepted:
            return False
        if old.claim.is_title:  # such as "Notes:". The items that need it are findings of their own.
            return False
        if any(_only_times_differ(old, heir) for heir in finding.heirs):
            return False
        if finding.unsure:
            return not LIMITS.isdisjoint(wording(" ".join(finding.dropped)).qualifiers)
        # A rule that says something else is no routine update, though it may be meant.
        if not {Topic.RULE, Topic.EXCEPTION}.isdisjoint(finding.stated_topics):
            return True
        return not _TASK.match(old.claim.text) and not self._is_updated(finding)

    def _is_updated(self, finding: ReportedClaim) -> bool:
        """A new sentence gives another answer to the claim's question, or well may."""
        old = finding.statement
        nearby = sorted((new for new in self.fresh if new.file == old.file), key=lambda new: abs(new.line - old.line))
        heirs = [heir for heir in finding.heirs if heir in self.fresh]
        heirs = heirs or [new for new in nearby[:NEAREST] if self._takes_the_place_of(old, new)]
        return bool(heirs) and any(relations.may_deny([(old.claim, heir.claim) for heir in heirs], self.judge))

    def _takes_the_place_of(self, old: PlacedClaim, new: PlacedClaim) -> bool:
        """Whether the new sentence is on the same point, and no closer to another sentence that goes."""
        ours, theirs = self.judge.embed([old.claim.text, new.claim.text])
        return float(ours @ theirs) >= max(FLOOR, float(np.max(self._going_vectors @ theirs)) - ROUNDING)

    @cached_property
    def _going_vectors(self) -> np.ndarray:
        return np.array(self.judge.embed([one.claim.text for one in self.going]))


def _only_times_differ(old: PlacedClaim, new: PlacedClaim) -> bool:
    return old.spelling != new.spelling and without_times(old.spelling) == without_times(new.spelling)
