"""Passwords in prose. A small network reads each word that stands near a word for signing in.

It needs no download and no server, so every text can be screened, in any process.
`python -m training.passwords` makes it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from memconsole.core.thresholds import LIKELY_SECRET, POSSIBLY_SECRET
from memconsole.text import lexicon
from memconsole.text.tokens import parts_of_speech

WEIGHTS = Path(__file__).with_name("logins.npz")
REACH, REACH_CHARS = 12, 100  # words and signs, either side of a cue

# The other cues mostly mean something else, so beside them alone a secret must have a digit.
_PASSWORD = re.compile(r"\b(?:pass(?:word|phrase|code|wd)|pwd?)\b", re.I)
_SIGNING_IN = re.compile(rf"{_PASSWORD.pattern}|\b(?:pin|cred(?:ential)?s|authenticate|(?:log|sign)[ -]?[io]n)\b", re.I)
# The network reads these too. Alone they show no secret: a postal code is told as a door's code is.
CUE = re.compile(rf"{_SIGNING_IN.pattern}|\b(?:code|combination|account|username)\b", re.I)
# Both cases, a digit, and a sign that no name or address has inside it. It is a password in any sentence.
_UNMISTAKABLE = re.compile(
    r"(?<!\S)(?=\S{0,40}[a-z])(?=\S{0,40}[A-Z])(?=\S{0,40}\d)[A-Za-z\d]{3,20}[!$%^&][A-Za-z\d]{3,20}(?=[.,;]?(?:\s|$))"
)
_APART = r"""\s"'`“”’(),;:/|="""
_WORD = re.compile(rf"\w{{1,9}}://\S+|(?:log|sign) [io]n\b|['’]s\b| / |[^{_APART}]{{0,99}}[^{_APART}.!?*]|\S", re.I)


def spans(text: str) -> list[tuple[int, int]]:
    found = {word.span() for word in _UNMISTAKABLE.finditer(text)}
    for line in (line for line in re.finditer(".+", text) if _SIGNING_IN.search(line[0])):
        read = [(word, _likelihood(features)) for word, features in candidates(line[0])]
        for _, group in groupby(read, key=lambda one: one[1] >= POSSIBLY_SECRET):
            words, odds = zip(*group, strict=True)
            is_named = _PASSWORD.search(line[0], max(words[0].start() - REACH_CHARS, 0), words[-1].end() + REACH_CHARS)
            if max(odds) >= LIKELY_SECRET and (is_named or any(re.search(r"\d", word[0]) for word in words)):
                found.add((line.start() + words[0].start(), line.start() + words[-1].end()))
    return sorted(found)


def candidates(line: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each word, with what the network sees of it. That is nothing for a sign, or far from any cue."""
    words = list(_WORD.finditer(line))
    plain, kinds = [word[0].lower() for word in words], [_kind(word[0]) for word in words]
    for at, word in enumerate(words):
        near = range(max(at - REACH, 0), min(at + REACH + 1, len(words)))
        cues = [cue for cue in near if cue != at and CUE.match(plain[cue])] if re.search(r"\w", word[0]) else []
        seen = [f"{n - at} {one[n]}" for n in near if abs(n - at) <= 3 for one in (plain, kinds)]
        seen += [f"first {at == 0}", f"last {len(words) - at <= 2}", f"ending {plain[at][-2:]}"]
        for cue in cues:
            name = f"{plain[cue]} {cue < at}"
            seen += [name, f"{name} {min(abs(cue - at), 4)}", f"{name} after {plain[cue - 1 : cue]}"]
            seen += [f"{name} and {plain[at - 1 : at]}", f"{name} for {kinds[at]}"]
            seen += [f"{cue < at} then {one[cue + 1 : cue + 2]}" for one in (plain, kinds)]
            seen += [f"{name} across {plain[n]}" for n in range(min(cue, at) + 1, max(cue, at)) if plain[n] in ",;:."]
            seen += [f"{cue < at} between {plain[n]}" for n in range(min(cue, at) + 1, max(cue, at))]
        yield word, sorted(set(seen)) if cues else []


@lru_cache(maxsize=10_000)
def _kind(word: str) -> str:
    """Its shape, as in "Aa9", and its parts of speech."""
    if word.lower() in lexicon.FUNCTION_WORDS:
        return "function word"
    shape = re.sub(r"\d+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word)))
    shape = "".join(sorted(set(re.sub("[!#%^&*+?]", "!", shape)))) if shape[0].isalnum() else shape[0]
    return f"{shape} {sorted(parts_of_speech(word.lower().rpartition('-')[2]))} {min(len(word), 6) * ('9' in shape)}"


def _likelihood(features: list[str]) -> float:
    if not features:
        return 0.0
    rows, output = _weights()
    hidden = np.maximum(np.sum([rows[one] for one in features if one in rows], axis=0), 0)
    return float(1 + np.tanh((hidden @ output[1:] + output[0]) / 2)) / 2


@cache
def _weights() -> tuple[dict[str, np.ndarray], np.ndarray]:
    with np.load(WEIGHTS) as stored:
        features = stored["features"].tobytes().decode().split("\n")
        return dict(zip(features, stored["rows"].astype(np.float32), strict=True)), stored["output"]
