"""What the guard lets through though a check would report it. A guard that nags is uninstalled."""

import re
from collections.abc import Sequence

from memconsole.checking.report import Finding
from memconsole.checking.statements import Statement
from memconsole.checking.topics import Topic
from memconsole.checking.verdicts import UNSURE
from memconsole.checking.weights import LIMITS
from memconsole.claims import updates
from memconsole.claims.compare import Judge, Verdict
from memconsole.claims.words import wording
from memconsole.cleaning.series import without_times

_TASK = re.compile(r"\[[ xX~-]\] ")
# An update is looked for in this many of the new sentences that are nearest to where the claim stood.
NEAREST = 3


def is_a_loss(finding: Finding, fresh: Sequence[Statement], judge: Judge) -> bool:
    """`fresh` are the sentences that the write brings."""
    old = finding.statement
    if finding.verdict == Verdict.KEPT or finding.accepted:
        return False
    if any(_only_times_differ(old, heir) for heir in finding.heirs):
        return False
    if finding.why == UNSURE:
        return not LIMITS.isdisjoint(wording(" ".join(finding.dropped)).qualifiers)
    # A rule that says something else is no routine update, though it may be meant.
    if not {Topic.RULE, Topic.EXCEPTION}.isdisjoint(finding.stated_topics):
        return True
    return not _TASK.match(old.claim.text) and not _is_updated(finding, fresh, judge)


def _only_times_differ(old: Statement, new: Statement) -> bool:
    return old.spelling != new.spelling and without_times(old.spelling) == without_times(new.spelling)


def _is_updated(finding: Finding, fresh: Sequence[Statement], judge: Judge) -> bool:
    """A new sentence gives another answer to the claim's question, or well may."""
    old = finding.statement
    nearby = sorted((new for new in fresh if new.file == old.file), key=lambda new: abs(new.line - old.line))
    heirs = [heir for heir in finding.heirs if heir in fresh] or nearby[:NEAREST]
    return bool(heirs) and updates.may_update([heir.claim for heir in heirs], old.claim, judge)
