"""What a sentence does in a conversation: states something, fills a pause, asks to forget, starts a game.

The embedder sorts sentences by the examples in acts.txt. It goes by topic as much as by intent, and finds "I keep
forgetting my pills" close to a request to forget, so for the acts that cost most it only nominates, and the judge
decides.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files

import numpy as np

from memconsole.engine.judge import Judge
from memconsole.ml import embedder
from memconsole.text import verbs
from memconsole.text.tokens import parts_of_speech

# Kernel ridge regression. These and the thresholds were chosen on the sentences in tests/conversation/test_acts.py.
SHARPNESS, RIDGE = 2.0, 0.3
NOMINATED, NOMINATED_IF_ASKED = 0.3, 0.15
# The judge reads a pair in a second or so, and a writer is waiting.
JUDGED_PER_TURN = 6


class Act(StrEnum):
    STATEMENT = "statement"
    FILLER = "filler"
    FORGET = "forget"
    PLAY = "play"
    PLAY_OVER = "play over"
    HANDOVER = "handover"  # it introduces somebody else's text


Scores = dict[Act, float]

# What the judge is asked, and how sure it must be.
_CONFIRMED_BY = {
    Act.FORGET: ("The speaker asks the listener to forget or not to keep some information.", 0.9),
    Act.PLAY: ("The speaker is going to pretend to be someone else.", 0.25),
    Act.PLAY_OVER: ("The speaker has stopped playing or pretending.", 0.7),
}
# A request about another person is read as the likelier of these, if that is this likely.
_NOT_TO_REMEMBER = "The speaker wants the listener not to remember a personal fact about somebody."
_NOT_TO_MENTION = "The speaker wants the listener not to talk to somebody about something."
IS_PERSONAL = 0.9


def scores(texts: Sequence[str], judge: Judge) -> list[Scores]:
    """For each act, about 1 if the text is like its examples and about 0 if not."""
    if not texts:
        return []
    examples, weights = _learned(embedder.EMBEDDER.name)
    found = _kernel(np.array(judge.embed(texts)), examples) @ weights
    return [dict(zip(Act, map(float, row), strict=True)) for row in found]


def confirmed(act: Act, scored: dict[str, Scores], judge: Judge) -> set[str]:
    """The texts that the judge confirms as this act."""
    likely = [text for text in scored if _is_nominated(act, text, scored[text])]
    nominees = sorted(likely, key=lambda text: -scored[text][act])[:JUDGED_PER_TURN]
    claim, least = _CONFIRMED_BY[act]
    readings = judge.read([(_as_said(text), claim) for text in nominees])
    return {text for text, reading in zip(nominees, readings, strict=True) if reading.follows >= least}


def is_about_a_person(request: str, judge: Judge) -> bool:
    """The judge takes "Delete the old logs" and "Don't tell Ana" for requests to forget too."""
    forget, hush = judge.read([(_as_said(request), one) for one in (_NOT_TO_REMEMBER, _NOT_TO_MENTION)])
    return forget.follows >= max(IS_PERSONAL, hush.follows)


def _as_said(text: str) -> str:
    return f'Someone says: "{text}"'


def _is_nominated(act: Act, text: str, found: Scores) -> bool:
    """Whether to ask the judge about this act.

    One act at most is asked about, since the judge would take "Pretend that I am a cook" for a request to forget too.
    """
    is_likeliest = act == max(_CONFIRMED_BY, key=found.__getitem__)
    return is_likeliest and found[act] >= (NOMINATED_IF_ASKED if _asks(text) else NOMINATED)


def _asks(text: str) -> bool:
    """Whether it opens with a verb, as an order or a polite request does."""
    first = re.sub(r"n?['’].*|\W", "", text.lower().removeprefix("please ").partition(" ")[0])
    uses = parts_of_speech(first)
    return verbs.is_plain(first) or "AUX" in uses


@cache
def _learned(embedder_name: str) -> tuple[np.ndarray, np.ndarray]:
    texts, labels, act = [], [], Act.STATEMENT
    for line in files(__package__).joinpath("acts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            act = Act(line.strip("[]"))
        elif line and not line.startswith("#"):
            texts.append(line)
            labels.append([act == one for one in Act])
    examples = np.array(embedder.embed(texts))
    gram = _kernel(examples, examples) + RIDGE * np.eye(len(texts))
    return examples, np.linalg.solve(gram, np.array(labels, dtype=float))


def _kernel(vectors: np.ndarray, examples: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(SHARPNESS * (vectors @ examples.T - 1)))
