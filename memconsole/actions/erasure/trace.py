"""Recognising erased content in other texts: in a query, a note, a probe or a report."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from memconsole.claims import entities
from memconsole.claims.guards import content, difference, wording
from memconsole.claims.split import Claim, split
from memconsole.claims.tokens import EXACT, Kind, tokenize

# A shorter sentence, such as "Verdict: GO", turns up in texts that have nothing to do with it.
DISTINCT_SENTENCE_CHARS = 16
DISTINCT_WORD_CHARS = 3
# A text retells a claim if it has all its names and figures, and this share of its words.
RETOLD = 0.6


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _flat(text: str) -> str:
    return " ".join(text.casefold().split())


def strings(value: Any) -> Iterator[str]:
    """Every string in a JSON value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from strings(inner)


def retells(text: str, claims: Sequence[Claim]) -> bool:
    return any(
        all(wording(text).has(token) for token in content(claim.text) if token.kind in EXACT)
        and difference(Claim(claim.text), Claim(text)).overlap >= RETOLD
        for claim in claims
    )


class Trace:
    """What gives erased content away: its subject's names, its sentences, and the words that only it had."""

    def __init__(self, names: Sequence[str] = (), *, everything: bool = False) -> None:
        self.everything = everything
        self._names = re.compile("|".join(entities.pattern(_flat(name)) for name in names)) if names else None
        self._words: set[str] = set()
        self._sentences: set[str] = set()

    def learn(self, erased: Iterable[str], surviving: Iterable[str]) -> None:
        claims = {claim.text for text in erased for claim in split(text)}
        for claim in claims:
            for token in tokenize(claim):
                if token.kind in (Kind.NAME, Kind.IDENTIFIER, Kind.NUMBER):
                    self._words |= {word for word in _words(token.text) if len(word) >= DISTINCT_WORD_CHARS}
        left = _flat(" ".join(surviving))
        self._words -= _words(left)
        plain = (claim for claim in claims if len(claim) >= DISTINCT_SENTENCE_CHARS and not _words(claim) & self._words)
        self._sentences = {sentence for claim in plain if (sentence := _flat(claim).rstrip(".")) not in left}

    def shows_in(self, *values: Any) -> bool:
        text = _flat("\n".join(strings(values)))
        return bool(text) and (
            self.everything
            or bool(self._names and self._names.search(text))
            or not self._words.isdisjoint(_words(text))
            or any(sentence in text for sentence in self._sentences)
        )
