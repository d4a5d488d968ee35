"""Shares and agreement, each with what its sample size allows one to say."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

Z = 1.96  # 95%
# Kappa is thin under this many pairs, with an interval wider than this, or with a label used but rarer than this.
FEWEST_PAIRS = 50
WIDEST_INTERVAL = 0.4
FEWEST_OF_A_LABEL = 5


def percent(part: int, whole: int) -> str:
    """Rounding never makes all or none of what is not."""
    share = round(100 * part / whole) if whole else 0
    return "<1%" if part and not share else ">99%" if part < whole and share == 100 else f"{share}%"


def interval(part: int, whole: int) -> tuple[float, float]:
    """Wilson's, which stays honest when all or none of a small sample succeed."""
    centre, spread = part + Z**2 / 2, Z * math.sqrt(part * (whole - part) / whole + Z**2 / 4)
    return max((centre - spread) / (whole + Z**2), 0), min((centre + spread) / (whole + Z**2), 1)


@dataclass(frozen=True)
class Agreement:
    pairs: int
    agreed: int
    kappa: float | None  # None if both gave every item one and the same label
    low: float | None
    high: float | None
    thin: str  # why the figure says little, if it does


def agreement(pairs: Sequence[tuple[str, str]]) -> Agreement:
    """Cohen's kappa. Its interval is that of the share agreed, with chance agreement taken as fixed."""
    count, agreed = len(pairs), sum(ours == theirs for ours, theirs in pairs)
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(first[label] * second[label] for label in first) / count**2
    if chance == 1:
        return Agreement(count, agreed, None, None, None, "both gave every note the same label, so kappa is undefined")
    kappa, low, high = (max((p - chance) / (1 - chance), -1) for p in (agreed / count, *interval(agreed, count)))
    rarest, uses = min(sorted((first | second).items()), key=lambda pair: pair[1])
    thin = ""
    if count < FEWEST_PAIRS:
        thin = f"it rests on fewer than {FEWEST_PAIRS} notes"
    elif high - low > WIDEST_INTERVAL:
        thin = f"its interval is wider than {WIDEST_INTERVAL}"
    elif uses < FEWEST_OF_A_LABEL:
        thin = f"fewer than {FEWEST_OF_A_LABEL} notes were called {rarest}, so it says little about those"
    return Agreement(count, agreed, kappa, low, high, thin)
