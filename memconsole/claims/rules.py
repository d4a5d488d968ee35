"""Whether a rule may be drawn from some episodes. It does not follow from them, so the test is a weaker one."""

from collections.abc import Sequence

from memconsole.claims.compare import MIN_OVERLAP, Judge, Support, Verdict
from memconsole.claims.guards import content, difference, wording
from memconsole.claims.split import Claim
from memconsole.claims.tokens import EXACT, is_english

CONTRADICTED = 0.5


def drawn_from(rule: Claim, episodes: Sequence[str], contradiction: Judge) -> Support:
    """It must be about them, name nothing that they do not, and be contradicted by none."""
    together = " ".join(episodes)
    invented = tuple(t.text for t in content(str(rule)) if t.kind in EXACT and not wording(together).has(t))
    if invented or difference(rule, Claim(together)).overlap < MIN_OVERLAP or not is_english(rule.text):
        return Support(rule, Verdict.LOST, missing=invented)
    for position, score in enumerate(contradiction([(episode, rule.text) for episode in episodes])):
        if score >= CONTRADICTED:
            return Support(rule, Verdict.CHANGED, episodes[position], (position,))
    return Support(rule, Verdict.KEPT, where=tuple(range(len(episodes))))
