"""How much a finding matters. It orders the report, and has no say in a verdict."""

from memconsole.engine.comparing.compare import Support, Verdict
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.checking.topics import WEIGHTS, Topic, inherited, is_order
from memconsole.text.words import wording

# A claim that now says something else misleads the agent, which is worse than leaving it ignorant.
CHANGED_WEIGHT = 4.0
OTHER_TOPICS = 0.2
# "Never do X" was written to last. "X must be fixed" is often about one day's work.
ORDER_WEIGHT = 1.5
# A sentence that was trimmed of a word of these kinds looks unharmed, and now claims too much.
LIMITS = frozenset({"exception", "restriction", "negation", "earlier", "hedge"})
UNSURE_SHARE = 0.2
# Every sentence of a lesson is of its kind, and those that tell its story matter less than the one that states it.
INHERITED_SHARE = 0.5


def weight_of(statement: PlacedClaim, outcome: Support, stated: set[Topic]) -> float:
    """The weightiest topic counts in full and the others add a little, all scaled by how much of the claim went."""
    from_above = (INHERITED_SHARE * WEIGHTS[topic] for topic in inherited(statement) - stated)
    weights = sorted([*(WEIGHTS[topic] for topic in stated), *from_above], reverse=True)
    weight = max(weights, default=0) + OTHER_TOPICS * sum(weights[1:]) + ORDER_WEIGHT * is_order(statement)
    if outcome.unsure:
        return weight * UNSURE_SHARE
    if outcome.verdict == Verdict.CHANGED:
        return weight + CHANGED_WEIGHT
    if not LIMITS.isdisjoint(wording(" ".join(outcome.missing)).qualifiers):
        return weight
    return weight * (1 - max(outcome.likeness, 0))
