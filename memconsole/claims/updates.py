"""Which claims of a memory a newer text is about."""

import re
from collections.abc import Sequence

from memconsole.claims.compare import Judge, compare
from memconsole.claims.guards import difference
from memconsole.claims.split import Claim, split


def unkept(old: str, new: Sequence[str], judge: Judge) -> tuple[list[Claim], list[Claim]]:
    """The old claims that the new texts do not keep: those that they update, and those that they leave out.

    Each new claim updates one old claim at most, so correcting one sentence cannot take its neighbours along.
    """
    gone = [support.claim for support in compare([(claim, new) for claim in split(old)], judge) if not support.kept]
    known = {claim.text for claim in split(old)}
    fresh = [claim for text in new for claim in split(text) if claim.text not in known]
    if len(fresh) >= len(gone):
        return gone, []
    updated = []
    for claim in fresh:
        closest = max(gone, key=lambda candidate: difference(candidate, claim).overlap)
        if difference(closest, claim).overlap > 0:
            gone.remove(closest)
            updated.append(closest)
    return updated, gone


def remainder(old: str, new: str, judge: Judge) -> str:
    """The old text less what the new one updates, if the new one leaves some of it out."""
    updated, left_out = unkept(old, [new], judge)
    return (without(old, updated) or "") if updated and left_out else ""


def without(text: str, claims: Sequence[Claim]) -> str | None:
    """The text less these claims, "" if nothing is left, or None if the rest would then read differently."""
    rest = [claim for claim in split(text) if claim not in claims]
    if not rest:
        return ""
    for claim in claims:
        sentence = re.escape(claim.text)
        text = re.sub(rf"(?m)^[ \t]*(?:[-*+] )?{sentence}[ \t]*(?:\n|\Z)|{sentence} ?", "", text, count=1)
    return text.strip() if list(split(text.strip())) == rest else None
