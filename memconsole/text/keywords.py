"""The terms of keyword search. They are stored with each memory, so changing them takes a migration."""

import re
import unicodedata
from functools import lru_cache

from memconsole.text import lexicon
from memconsole.text.tokens import UNSPACED, stem

_STOP_WORDS = (
    lexicon.DETERMINERS | lexicon.PRONOUNS | lexicon.PREPOSITIONS | lexicon.AUXILIARIES | lexicon.CONNECTIVES
) | {"when", "would", "or", "t"}
_LONGEST_TERM = 100
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐðÐıħĦ", "oOlLdDdDihH", strict=True)) | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
_UNSPACED_RUN, _WORD = re.compile(f"[{UNSPACED}]+"), re.compile(rf"[^\W_{UNSPACED}]+")


def index_terms(text: str) -> frozenset[str]:
    """What a memory is found by. One Chinese character can be a word, so a query for it alone must match too."""
    return keywords(text) | frozenset(re.findall("[\u4e00-\u9fff]", text))


@lru_cache(maxsize=5_000)
def keywords(text: str) -> frozenset[str]:
    if not text.isascii():  # Latin, Greek and Cyrillic letters lose their marks. Other scripts' make other letters.
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
    # With no spaces to split on, each pair of characters is a term.
    pairs = (run[i : i + 2] for run in _UNSPACED_RUN.findall(text) for i in range(max(len(run) - 1, 1)))
    return frozenset(pairs).union(*map(_terms, _WORD.findall(text)))


@lru_cache(maxsize=50_000)
def _terms(word: str) -> tuple[str, ...]:
    parts = {part.lower() for part in (word, *re.split(r"(?<=[a-z])(?=[A-Z])", word))}
    return tuple(stem(part[:_LONGEST_TERM]) for part in parts - _STOP_WORDS)
