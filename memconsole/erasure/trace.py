"""Recognising erased content in other texts: in a query, a note, a probe or a report."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from memconsole.core.thresholds import RETOLD
from memconsole.core.vocabulary import ERASED
from memconsole.text import entities, lexicon
from memconsole.text.split import Claim, split
from memconsole.text.tokens import EXACT, Kind, parts_of_speech, tokenize
from memconsole.text.words import content, overlap, wording

# A shorter sentence, such as "Verdict: GO", turns up in texts that have nothing to do with it.
DISTINCT_SENTENCE_CHARS = 16
DISTINCT_WORD_CHARS = 3
# A shorter number is a year, a price or a count, and not a phone number or an id.
DISTINCT_NUMBER_DIGITS = 5

_UNACCENTED = {
    code: unicodedata.normalize("NFD", chr(code))[0] for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
}


def _unaccented(text: str) -> str:
    """As long as the composed text is."""
    return unicodedata.normalize("NFC", text).translate(_UNACCENTED)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _flat(text: str) -> str:
    return " ".join(text.casefold().split())


def _is_a_word(name: str) -> bool:
    return bool(parts_of_speech(name.lower())) or name.lower() in lexicon.FUNCTION_WORDS


def _finder(names: Iterable[str]) -> re.Pattern[str]:
    """A name that is also a word, such as Will, counts only with its capital. An id joins the parts its own way."""
    patterns = []
    for name in (" ".join(_unaccented(name).split()) for name in names):
        cased = f"{entities.pattern(name.capitalize())}|{entities.pattern(name.upper())}"
        joined = entities.pattern(name).replace(re.escape(" "), "[ ._-]")
        patterns.append(cased if _is_a_word(name) else f"(?i:{joined})")
    return re.compile("|".join(patterns) or "(?!)")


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
        and overlap(claim.text, text) >= RETOLD
        for claim in claims
    )


class Trace:
    """What gives erased content away: its subject's names, its sentences, and the words that only it had."""

    def __init__(self, names: Sequence[str] = (), *, everything: bool = False) -> None:
        self.everything = everything
        self._names, self._exactly = _finder(names), set(map(_flat, names))
        parts = {part for name in names for part in re.findall(r"\w+", entities.key(name))} - self._exactly
        parts |= {"".join(name.split()) for name in names if len(name.split()) > 1}
        self._parts = _finder(part for part in parts if len(part) >= DISTINCT_WORD_CHARS)
        self._any_case = entities.finder(names)
        self._spellings = set(map(_unaccented, {*names, *parts}))
        self._words: set[str] = set()
        self._sentences: set[str] = set()
        self.told = ""  # all that the erased memories say

    @property
    def clues(self) -> set[str] | None:
        """A text in which it shows, or may show, holds one of these. None if it shows in any."""
        return None if self.everything else self._spellings | self._words | self._sentences

    def learn(self, erased: Iterable[str], surviving: Callable[[set[str]], Iterable[str]]) -> None:
        """`surviving` gives what the other memories hold as their own, at least where it has one of the given texts.

        An entity is known by its names alone. The town that it moved to is other people's town too.
        """
        claims = {claim.text for text in erased for claim in split(text)}
        self.told = " ".join(sorted(claims))
        words = set() if self._exactly else _telling_words(claims)
        long = {claim: _flat(claim).rstrip(".") for claim in claims if len(claim) >= DISTINCT_SENTENCE_CHARS}
        left = _flat(" ".join(surviving({*words, *long.values()})))
        self._words = words - _words(left)
        plain = (sentence for claim, sentence in long.items() if not _words(claim) & self._words)
        self._sentences = {sentence for sentence in plain if sentence not in left}

    def shows_in(self, *values: Any) -> bool:
        found = [" ".join(text.split()) for text in strings(values) if text]
        text = "\n".join(found)
        if not text or self.everything:
            return bool(text)
        if self._names.search(_unaccented(text)) or not self._exactly.isdisjoint(map(str.casefold, found)):
            return True
        text = text.casefold()
        return not self._words.isdisjoint(_words(text)) or any(sentence in text for sentence in self._sentences)

    def is_a_name(self, text: str) -> bool:
        return bool(self._names.fullmatch(_unaccented(text)))

    def redacted(self, text: str) -> str:
        """Without the name, or without all of it if that still gives it away."""
        if not self.shows_in(text):
            return text
        left = self._names.sub(ERASED, _unaccented(text))
        return ERASED if self.shows_in(left) or self.may_show_in(left) else left

    def may_show_in(self, *values: Any) -> bool:
        """Whether the text has a part of a name, as an address may, or has the name as an ordinary word."""
        text = "\n".join(strings(values))
        return bool(self._parts.search(_unaccented(text))) or (bool(self._exactly) and self._any_case(text))


def _telling_words(claims: Iterable[str]) -> set[str]:
    telling = (Kind.NAME, Kind.IDENTIFIER, Kind.NUMBER)
    tokens = (token.text for claim in claims for token in tokenize(claim) if token.kind in telling)
    words = _words(" ".join(tokens))
    return {word for word in words if len(word) >= (DISTINCT_NUMBER_DIGITS if word.isdigit() else DISTINCT_WORD_CHARS)}
