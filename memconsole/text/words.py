"""The words that two texts share. They choose what the judge reads and what a report shows, and never keep a claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from memconsole.core.thresholds import SAME_FRAME
from memconsole.text import lexicon
from memconsole.text.tokens import CONTENT, EXACT, Kind, Token, stem, tokenize

# A value is a few words. A longer stretch in another's place is a rewording.
VALUE_WORDS = 3
# Aligning costs the product of two lengths, so only this much of each text is aligned.
ALIGNED_WORDS = 400

_LIGHT = frozenset(map(stem, lexicon.LIGHT_WORDS))


@dataclass(frozen=True)
class Wording:
    """The words of one or more sentences, ready to be looked up."""

    text: str
    keys: frozenset[str]
    qualifiers: frozenset[str]

    def has(self, token: Token) -> bool:
        if token.kind == Kind.QUALIFIER:
            return token.key in self.qualifiers
        return token.key in self.keys or (token.kind == Kind.IDENTIFIER and spells(self.text, token.key))


@lru_cache(maxsize=50_000)
def wording(text: str) -> Wording:
    tokens = tokenize(text)
    keys = {token.key for token in tokens if token.kind in CONTENT}
    keys |= {inner.key for token in tokens if token.text[0] == "`" for inner in tokenize(token.key)}
    keys |= {stem(token.text.lower()) for token in tokens if token.kind == Kind.QUALIFIER}
    qualifiers = {token.key for token in tokens if token.kind == Kind.QUALIFIER}
    return Wording(" ".join(text.split()), frozenset(keys), frozenset(qualifiers))


def spells(text: str, identifier: str) -> bool:
    """Whether the text has the identifier whole, or as the end of a path. `--force` is not in `--force-with-lease`."""
    return identifier in text and bool(re.search(rf"(?<![\w.$-]){re.escape(identifier)}(?![\w-]|[./]\w)", text))


def content(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind in CONTENT and token.key not in _LIGHT]


def shared(text: str, other: str) -> set[str]:
    """The keys of the text's content words that the other has."""
    return {token.key for token in content(text) if wording(other).has(token)}


def overlap(text: str, other: str) -> float:
    """The share of the text's content words that the other has."""
    return len(shared(text, other)) / max(len({token.key for token in content(text)}), 1)


def absent(text: str, other: str) -> list[Token]:
    """The text's content words and qualifiers that the other lacks."""
    telling = [token for token in tokenize(text) if token.kind == Kind.QUALIFIER] + content(text)
    return sorted((token for token in telling if not wording(other).has(token)), key=lambda token: token.start)


def marks(text: str) -> set[str]:
    return {token.key for token in tokenize(text) if token.kind == Kind.MARK}


def spelled(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in tokens))


def replacements(old: str, new: str) -> list[tuple[str, str]]:
    """Pairs of an old value and the value in its place, if the new sentence is an edit of the old."""
    ours, theirs = tokenize(old)[:ALIGNED_WORDS], tokenize(new)[:ALIGNED_WORDS]
    aligned = SequenceMatcher(None, [token.key for token in ours], [token.key for token in theirs], autojunk=False)
    if aligned.ratio() < SAME_FRAME or not shared(old, new):
        return []
    gone_anywhere, come_anywhere, found = set(absent(old, new)), set(absent(new, old)), []
    for _, start, end, new_start, new_end in aligned.get_opcodes():
        gone = [token for token in ours[start:end] if token in gone_anywhere]
        come = [token for token in theirs[new_start:new_end] if token in come_anywhere]
        if not (0 < len(gone) <= VALUE_WORDS and 0 < len(come) <= VALUE_WORDS):
            continue
        if len(gone) == len(come) or (gone[0].kind in EXACT and come[0].kind in EXACT):
            found.append((old[gone[0].start : gone[-1].end], new[come[0].start : come[-1].end]))
    return found
