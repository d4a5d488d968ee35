"""The terms of keyword search. They are stored with each memory, so changing them takes a migration."""

import re
import unicodedata

from memconsole.claims import lexicon
from memconsole.claims.tokens import UNSPACED, stem

_STOP_WORDS = (
    lexicon.DETERMINERS | lexicon.PRONOUNS | lexicon.PREPOSITIONS | lexicon.AUXILIARIES | lexicon.CONNECTIVES
) | {"when", "would", "or", "t"}
_LONGEST_TERM = 100


def index_terms(text: str) -> frozenset[str]:
    """What a memory is found by. One Chinese character can be a word, so a query for it alone must match too."""
    return keywords(text) | frozenset(re.findall("[\u4e00-\u9fff]", text))


def keywords(text: str) -> frozenset[str]:
    text = unicodedata.normalize("NFKC", text)
    terms: set[str] = set()
    for run in re.findall(f"[{UNSPACED}]+", text):  # no spaces to split on, so each pair of characters is a term
        terms.update(run[i : i + 2] for i in range(max(len(run) - 1, 1)))
    for word in re.findall(rf"[^\W_{UNSPACED}]+", text):
        for part in {word, *re.split(r"(?<=[a-z])(?=[A-Z])", word)}:
            if part.lower() not in _STOP_WORDS:
                terms.add(stem(part.lower()[:_LONGEST_TERM]))
    return frozenset(terms)
