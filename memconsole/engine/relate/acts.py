"""What a sentence does in a conversation or a note, as the classifier reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memconsole.core.thresholds import AN_ACT, PART_OF_A_SECRET, SECRET_COSINE, SURELY_FILLER, SURELY_SECRET
from memconsole.engine.judge import Judge
from memconsole.ml.classifier import Act
from memconsole.ml.words import WORD
from memconsole.text.screening import logins
from memconsole.text.split import split

# They only nominate a note for the classifier, which most writes need not wait for.
_TELLING_SECRETS = (
    "My password is maple42.",
    "The PIN is 4821.",
    "The code for the door is 7390.",
    "The answer to my security question is Biscuit.",
    "The safe opens with 12-40-7.",
    "I log in with Tr0ut!lake.",
    "The wifi key is bluefinch88.",
    "Enter 5521 to turn off the alarm.",
    "The recovery code is 8F3K-22QD.",
    "My phone unlocks with 280417.",
)


@dataclass(frozen=True)
class Deed:
    act: Act = Act.STATEMENT
    secret: str = ""  # the password or code that it tells


def read(texts: Sequence[str], judge: Judge, least: float = AN_ACT) -> dict[str, Deed]:
    """In doubt, a sentence is a statement."""
    found = {}
    for text, (*_, odds, words) in zip(texts, judge.classify([(text, "") for text in texts]), strict=True):
        act = list(Act)[odds.index(max(odds))]
        act = act if max(odds) >= (SURELY_FILLER if act == Act.FILLER else least) else Act.STATEMENT
        found[text] = Deed(act, _secret(text, words) if act == Act.SECRET and words else "")
    return found


def secrets_in(notes: Sequence[str], judge: Judge) -> dict[str, list[str]]:
    """The passwords and codes that each note tells in a sentence."""
    vectors, examples = judge.embed(notes), np.array(judge.embed(_TELLING_SECRETS))
    asked = {}
    for note, vector in zip(notes, vectors, strict=True):
        is_like_one = (examples @ vector).max() >= SECRET_COSINE
        claims = split(note) if is_like_one or logins.CUE.search(note) else ()
        asked[note] = [one.text for one in claims if not one.is_code and (is_like_one or logins.CUE.search(one.text))]
    deeds = read([text for texts in asked.values() for text in texts], judge, SURELY_SECRET)
    return {note: [deeds[text].secret for text in texts if deeds[text].secret] for note, texts in asked.items()}


def _secret(text: str, odds: Sequence[float]) -> str:
    """From the first word that may be part of it to the last, with the signs that they have inside."""
    likely = [word for word, one in zip(WORD.finditer(text), odds, strict=False) if one >= PART_OF_A_SECRET * max(odds)]
    parts = [
        part for part in re.finditer(r"\S+", text) if part.end() > likely[0].start() and part.start() < likely[-1].end()
    ]
    return text[parts[0].start() : parts[-1].end()].strip("\"'`“”‘’().,;:")
