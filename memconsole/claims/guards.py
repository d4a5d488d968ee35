"""Checks on wording that hold whatever the judge says. Small entailment models miss all of these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from memconsole.claims import lexicon
from memconsole.claims.split import Claim
from memconsole.claims.tokens import CONTENT, EXACT, Kind, Token, stem, tokenize

# How many of a claim's words may be said in other words. Past that, the judge accepts a mere likeness of topic.
REWORDED_WORDS = 2
REWORDED_SHARE = 0.2

_LIGHT = frozenset(map(stem, lexicon.LIGHT_WORDS))
_ARTICLES = ("a", "an", "the")
# After these, the order of two items says nothing.
_SYMMETRIC = frozenset({"and", "or", ",", "is", "are"})


@dataclass(frozen=True)
class Wording:
    """The words of one or more sentences, ready to be looked up."""

    text: str
    tokens: tuple[Token, ...]
    keys: frozenset[str]
    qualifiers: frozenset[str]

    def shared(self, tokens: Sequence[Token]) -> set[str]:
        return {token.key for token in tokens if self.has(token)}

    def has(self, token: Token) -> bool:
        if token.kind != Kind.IDENTIFIER:
            # An unknown noun may change its number (app, apps), but Andrea is not Andreas.
            common_noun = token.kind == Kind.NAME and token.text.islower()
            return token.key in self.keys or (common_noun and _other_number(token.key) in self.keys)
        if token.key not in self.text:
            return False
        alone = rf"(?<![\w./$-]){re.escape(token.key)}(?![\w-]|[./]\w)"
        return re.search(alone, self.text) is not None


@lru_cache(maxsize=50_000)
def wording(text: str) -> Wording:
    tokens = tokenize(text)
    keys = {token.key for token in tokens if token.kind in CONTENT}
    keys |= {inner.key for token in tokens if token.text[0] == "`" for inner in tokenize(token.key)}
    keys |= {stem(token.text.lower()) for token in tokens if token.kind == Kind.QUALIFIER}
    return Wording(" ".join(text.split()), tokens, frozenset(keys), frozenset(_qualifiers(tokens)))


def _other_number(name: str) -> str:
    return name[:-1] if name.endswith("s") else f"{name}s"


def _qualifiers(tokens: Sequence[Token]) -> list[str]:
    """ "Every day" is a period, like "daily", and no claim about all things."""
    periods = {token.start for token, following in pairwise(tokens) if following.kind in (Kind.UNIT, Kind.NUMBER)}
    return [
        token.key
        for token in tokens
        if token.kind == Kind.QUALIFIER and not (token.key == "universal" and token.start in periods)
    ]


def content(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind in CONTENT and token.key not in _LIGHT]


@dataclass(frozen=True)
class Difference:
    """How a premise's wording falls short of a claim's."""

    overlap: float  # the share of the claim's content that the premise has
    missing: tuple[str, ...]
    altered: bool  # the premise says something else in its place
    blocks: bool  # the claim cannot follow, so the judge need not be asked


def difference(claim: Claim, premise: Claim) -> Difference:
    ours, theirs, in_context = wording(claim.text), wording(premise.text), wording(str(premise))
    own = content(claim.text)
    absent = [token for token in own if not in_context.has(token)]
    spare = [token for token in theirs.tokens if token.kind in CONTENT and not wording(str(claim)).has(token)]
    spare += [token for token in theirs.tokens if token.key in theirs.qualifiers - ours.qualifiers]
    exact = [token for token in absent if token.kind in EXACT]
    unqualified = [
        token
        for token in ours.tokens
        if token.kind == Kind.QUALIFIER
        and token.key in ours.qualifiers - in_context.qualifiers - lexicon.SOFT_QUALIFIERS
        and not lexicon.QUALIFIER_STAND_INS.get(token.key, set()) & in_context.qualifiers
    ]
    off_topic = [token for token in content(claim.context) if not in_context.has(token)]
    twisted = any(check(ours, theirs) for check in (_denied, _reinflected, _respelled, _swapped, _wrong_owner))
    replaced = {token.kind for token in exact} & {token.kind for token in spare}
    # A rewording may say two words in one, but words with nothing at all in their place were dropped.
    dropped = len(absent) > min(2 * len(spare), max(REWORDED_WORDS, REWORDED_SHARE * len(own)))
    missing = sorted([*absent, *unqualified], key=lambda token: token.start) or off_topic
    return Difference(
        overlap=1 - len(absent) / len(own) if own else 0.0,
        missing=tuple(dict.fromkeys(token.text for token in missing)),
        altered=twisted or bool(replaced) or any(token.key == "negation" for token in unqualified),
        blocks=bool(exact or unqualified or off_topic) or twisted or dropped,
    )


def names_others(sentence: Claim, claim: Claim) -> bool:
    named = (token for token in tokenize(sentence.text) if token.kind in (Kind.NAME, Kind.IDENTIFIER))
    return not all(map(wording(str(claim)).has, named))


def _negated(words: Wording) -> set[str]:
    """The first content word after each negation."""
    telling = [token for token in words.tokens if token.kind in CONTENT or token.key == "negation"]
    return {token.key for before, token in pairwise(telling) if before.key == "negation"}


def _denied(claim: Wording, premise: Wording) -> bool:
    """The claim asserts a word that the premise uses only under a negation."""
    keys = [token.key for token in premise.tokens]
    return "negation" not in claim.qualifiers and any(
        key in claim.keys and keys.count(key) == 1 for key in _negated(premise)
    )


def _slots(words: Wording) -> dict[str, set[str]]:
    """For each word, the content words that come straight after it."""
    telling = [token for token in words.tokens if token.key not in lexicon.DETERMINERS]
    slots: dict[str, set[str]] = {}
    for before, token in zip(["", *map(_slot_name, telling)], telling, strict=False):
        if token.kind in CONTENT and before not in _SYMMETRIC:
            slots.setdefault(before, set()).add(token.key)
    return slots


def _slot_name(token: Token) -> str:
    return token.text.lower() if token.kind == Kind.QUALIFIER else token.key


def _reinflected(claim: Wording, premise: Wording) -> bool:
    """The same sentence but for a tense or a plural: "was a nurse" and "is a nurse", "a cat" and "cats"."""
    ours, theirs = (
        [token.text.lower() for token in words.tokens if token.kind != Kind.STOP and token.key not in _ARTICLES]
        for words in (claim, premise)
    )
    return ours != theirs and list(map(_uninflected, ours)) == list(map(_uninflected, theirs))


def _uninflected(word: str) -> str:
    return "be" if word in lexicon.TENSED else stem(word)


def _respelled(claim: Wording, premise: Wording) -> bool:
    """A hyphenated name differs by an "s": orders-api is not order-api, though their words stem alike."""
    ours, theirs = (set(re.findall(r"\b\w+(?:-\w+)+", words.text.lower())) for words in (claim, premise))
    singular = {re.sub(r"s\b", "", name) for name in theirs - ours}
    return any(re.sub(r"s\b", "", name) in singular for name in ours - theirs)


def _swapped(claim: Wording, premise: Wording) -> bool:
    """Two words have changed places: "from 5 to 9" against "from 9 to 5"."""
    ours, theirs = _slots(claim), _slots(premise)
    moves = {
        (was, now)
        for slot in ours.keys() & theirs.keys()
        for was in ours[slot] - theirs[slot]
        for now in theirs[slot] - ours[slot]
    }
    return any((now, was) in moves for was, now in moves)


def _wrong_owner(claim: Wording, premise: Wording) -> bool:
    """ "Ana's sister lives in Oslo" does not say that Ana does."""
    owned = {owner.key: thing for owner, thing in pairwise(premise.tokens) if owner.possessive}
    only_owners = owned.keys() - {token.key for token in premise.tokens if not token.possessive}
    actors = only_owners & {token.key for token in claim.tokens if not token.possessive}
    return any(not claim.has(owned[actor]) for actor in actors) and all(
        premise.has(token) for token in claim.tokens if token.kind in CONTENT
    )
