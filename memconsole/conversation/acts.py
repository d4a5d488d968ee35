"""What a sentence does in a conversation, as the classifier reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memconsole.core.thresholds import AN_ACT, PART_OF_A_SECRET, SURELY_FILLER
from memconsole.engine.judge import Judge
from memconsole.ml.classifier import Act
from memconsole.ml.words import WORD


@dataclass(frozen=True)
class Deed:
    act: Act = Act.STATEMENT
    secret: str = ""  # the password or code that it tells


def read(texts: Sequence[str], judge: Judge) -> dict[str, Deed]:
    """In doubt, a sentence is a statement."""
    found = {}
    for text, (*_, odds, words) in zip(texts, judge.classify([(text, "") for text in texts]), strict=True):
        act = list(Act)[odds.index(max(odds))]
        act = act if max(odds) >= (SURELY_FILLER if act == Act.FILLER else AN_ACT) else Act.STATEMENT
        found[text] = Deed(act, _secret(text, words) if act == Act.SECRET and words else "")
    return found


def _secret(text: str, odds: Sequence[float]) -> str:
    """From the first word that may be part of it to the last, with the signs that they have inside."""
    likely = [word for word, one in zip(WORD.finditer(text), odds, strict=False) if one >= PART_OF_A_SECRET * max(odds)]
    parts = [
        part for part in re.finditer(r"\S+", text) if part.end() > likely[0].start() and part.start() < likely[-1].end()
    ]
    return text[parts[0].start() : parts[-1].end()].strip("\"'`“”‘’().,;:")
