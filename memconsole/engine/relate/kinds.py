"""What kind of note a claim is, and whether it is to be protected."""

from collections.abc import Sequence
from dataclasses import dataclass

from memconsole.core.thresholds import PROTECTED, SURELY_TRANSIENT
from memconsole.core.vocabulary import Protection
from memconsole.engine.judge import Judge
from memconsole.engine.languages import Language, language_of
from memconsole.ml.classifier import KINDS, PROTECTIONS
from memconsole.text.excerpts import excerpt
from memconsole.text.split import Claim, facts


@dataclass(frozen=True)
class Nature:
    kind: str = ""  # one of KINDS, or blank for what the classifier cannot read
    protection: Protection | None = None
    is_surely_transient: bool = False  # a log entry, a task or a status


def natures(claims: Sequence[Claim], judge: Judge) -> list[Nature]:
    read = [claim for claim in claims if not claim.is_code and language_of(claim.text) == Language.ENGLISH]
    scores = judge.classify([(excerpt([claim], labels=1).text.strip(), "") for claim in read])
    found = {}
    for claim, ((unprotected, *reasons), kinds, *_) in zip(read, scores, strict=True):
        why = Protection[PROTECTIONS[1 + reasons.index(max(reasons))].upper()]
        kind = KINDS[kinds.index(max(kinds))]
        found[claim] = Nature(
            kind, why if 1 - unprotected >= PROTECTED else None, kind == "transient" and max(kinds) >= SURELY_TRANSIENT
        )
    return [found.get(claim, Nature()) for claim in claims]


def protections(texts: Sequence[str], judge: Judge) -> list[Protection | None]:
    """For each text, the strictest that one of its claims calls for."""
    found = iter(natures([claim for text in texts for claim in facts(text)], judge))
    of_each = [{next(found).protection for _ in facts(text)} for text in texts]
    return [next((why for why in reversed(Protection) if why in called_for), None) for called_for in of_each]
