"""Whether a rule may be drawn from some episodes. It does not follow from them, so the test is a weaker one."""

from collections.abc import Sequence

from memconsole.core.thresholds import ABOUT_THEM
from memconsole.engine.comparing.compare import Support, Verdict
from memconsole.engine.judge import Judge
from memconsole.text.split import Claim
from memconsole.text.tokens import EXACT, is_english
from memconsole.text.words import absent, overlap, spelled


def drawn_from(rule: Claim, episodes: Sequence[str], judge: Judge) -> Support:
    """Judges a rule against its episodes.

    It must be about them, name nothing that they do not, and be contradicted by none.
    """
    together = " ".join(episodes)
    invented = spelled([token for token in absent(str(rule), together) if token.kind in EXACT])
    if invented or overlap(rule.text, together) < ABOUT_THEM or not is_english(rule.text):
        return Support(rule, Verdict.LOST, missing=invented)
    for position, reading in enumerate(judge.read([(episode, rule.text) for episode in episodes])):
        if reading.denies:
            return Support(rule, Verdict.CHANGED, (Claim(episodes[position]),), (position,))
    return Support(rule, Verdict.KEPT, where=tuple(range(len(episodes))))
