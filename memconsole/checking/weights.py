"""How much a finding matters. It orders the report, and has no say in a verdict."""

from collections.abc import Callable, Sequence
from heapq import nlargest

from memconsole.checking.edits import absent
from memconsole.checking.heirs import SAME_WORDS, Outcome
from memconsole.checking.report import LEADING, Finding
from memconsole.checking.statements import Statement
from memconsole.checking.topics import WEIGHTS, Topic, is_order
from memconsole.claims.compare import Verdict
from memconsole.claims.guards import wording
from memconsole.core.ranking import Vector

Embed = Callable[[Sequence[str]], list[Vector]]

# A claim that now says something else misleads the agent, which is worse than leaving it ignorant.
CHANGED_WEIGHT = 4.0
OTHER_TOPICS = 0.2
# "Never do X" was written to last. "X must be fixed" is often about one day's work.
ORDER_WEIGHT = 1.5
# A sentence that was trimmed of a word of these kinds looks unharmed, and now claims too much.
LIMITS = frozenset({"exception", "restriction", "negation", "earlier", "hedge"})
TRIMMED_WORDS = 2  # with more words of its own than this, it was rewritten and not merely trimmed
# Only so many of the weightiest findings can come to lead, so only these are compared by meaning.
CONTENDERS = 6 * LEADING
# Sentences on one topic have a cosine near the first, and a sentence and its restatement one past the second.
SAME_TOPIC, RESTATED = 0.45, 0.75
MOST_DISCOUNT = 0.8


def weight_of(statement: Statement, outcome: Outcome, found: tuple[Topic, ...]) -> float:
    """The weightiest topic counts in full and the others add a little, all scaled by how much of the claim went."""
    weights = [WEIGHTS[topic] for topic in found]
    weight = max(weights, default=0) + OTHER_TOPICS * sum(weights[1:]) + ORDER_WEIGHT * is_order(statement)
    if outcome.verdict == Verdict.CHANGED and outcome.why != SAME_WORDS:
        return weight + CHANGED_WEIGHT
    return weight if _lost_its_limit(statement, outcome) else weight * (1 - outcome.left)


def _lost_its_limit(statement: Statement, outcome: Outcome) -> bool:
    added = sum(len(absent(heir.said, statement.claim)) for heir in outcome.heirs)
    return added <= TRIMMED_WORDS and not LIMITS.isdisjoint(wording(" ".join(outcome.dropped)).qualifiers)


def discount_restated(found: Sequence[tuple[Finding, Statement, Outcome]], embed: Embed) -> None:
    """A summary often keeps a rule in words of its own. That is still reported, but below the rules that are gone."""
    open_ = [
        (finding, statement, outcome)
        for finding, statement, outcome in found
        if finding.weight
        and outcome.near
        and outcome.verdict != Verdict.CHANGED
        and not _lost_its_limit(statement, outcome)
    ]
    contenders = nlargest(CONTENDERS, open_, key=lambda one: one[0].weight)
    texts = list(dict.fromkeys(one.said for _, statement, outcome in contenders for one in (statement, *outcome.near)))
    vectors = dict(zip(texts, embed(texts), strict=True))
    for finding, statement, outcome in contenders:
        cosine = max(float(vectors[statement.said] @ vectors[one.said]) for one in outcome.near)
        finding.weight *= 1 - MOST_DISCOUNT * min(max((cosine - SAME_TOPIC) / (RESTATED - SAME_TOPIC), 0), 1)
