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
from statistics import fmean

import numpy as np

from memconsole.core.thresholds import ACT_NOMINATED, SURELY_AN_ACT, SURELY_PRIVATE
from memconsole.engine.judge import Judge
from memconsole.ml import embedder

# Kernel ridge regression. These were chosen on the examples, each left out in turn.
SHARPNESS, RIDGE = 2.0, 0.3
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
# The judge takes "Delete the old logs" and "Don't tell Ana" for requests to forget too. Unless the embedder is sure,
# its score and the mean of the first two of these must add up to SURELY_PRIVATE, and the third must not be likeliest.
_IS_PRIVATE = (
    "The speaker wants the listener not to remember a personal fact about somebody.",
    "The speaker wants something private to be kept out of the listener's memory or notes.",
    "The speaker wants the listener not to talk to somebody about something.",
)
_OPENING = re.compile(r"[^\s,;:]+(?: [^\s,;:]+){2,3}")


def scores(texts: Sequence[str], judge: Judge) -> list[Scores]:
    """For each act, about 1 if the text is like its examples and about 0 if not.

    A request to forget may be only the opening words. The rest is then what is to be forgotten, and hides it.
    """
    if not texts:
        return []
    openings = [found[0] if (found := _OPENING.match(text)) else text for text in texts]
    examples, weights = _learned(embedder.EMBEDDER.name)
    whole, opening = np.split(_kernel(np.array(judge.embed([*texts, *openings])), examples) @ weights, 2)
    forget = list(Act).index(Act.FORGET)
    whole[:, forget] = np.maximum(whole[:, forget], opening[:, forget])
    return [dict(zip(Act, map(float, row), strict=True)) for row in whole]


def confirmed(act: Act, scored: dict[str, Scores], judge: Judge) -> set[str]:
    """The texts that the judge confirms as this act.

    It is asked about a text's likeliest act alone, since it would take "Pretend that I am a cook" for any of them.
    """
    likely = [text for text, of in scored.items() if of[act] >= max(ACT_NOMINATED, *map(of.__getitem__, _CONFIRMED_BY))]
    nominees = sorted(likely, key=lambda text: -scored[text][act])[:JUDGED_PER_TURN]
    claim, least = _CONFIRMED_BY[act]
    readings = judge.read([(_as_said(text), claim) for text in nominees])
    found = (text for text, reading in zip(nominees, readings, strict=True) if reading.follows >= least)
    return {text for text in found if act != Act.FORGET or _is_private(text, scored[text][act], judge)}


def _is_private(request: str, score: float, judge: Judge) -> bool:
    if score >= SURELY_AN_ACT:
        return True
    *private, hush = (one.follows for one in judge.read([(_as_said(request), claim) for claim in _IS_PRIVATE]))
    return score + fmean(private) >= SURELY_PRIVATE and hush <= max(private)


def _as_said(text: str) -> str:
    return f'Someone says: "{text}"'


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
