"""The ways to damage a memory. Each changes one sentence, and the same text and seed give the same damage."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from memconsole.core.text import split_heading
from memconsole.evaluation.labeller import order_at
from memconsole.text import lexicon
from memconsole.text.split import Claim, split
from memconsole.text.tokens import Kind, Token, is_english, lemma, parts_of_speech, tokenize
from memconsole.text.verbs import finite, is_past, is_perfect

LONGEST_SENTENCE = 1_000
NAMES = ("Marlow", "Tamsin", "Okafor", "Lindqvist", "Ferreira", "Nakamura")

_SPELLED = dict(enumerate("zero one two three four five six seven eight nine ten eleven twelve".split()))
_EXCEPTION = re.compile(
    r"[,;]? (?:[—–-] )?\(?(?:except|unless|apart from|aside from|other than|excluding|but not)\b"
    r"(?:`[^`]*`|[^,;:().!?`]|[,.:](?=\w))+(?:\)|,(?= ))?",
    re.I,
)
_LEADING_EXCEPTION = re.compile(r"(?:except|unless|apart from|aside from|other than)\b[^,]+, ", re.I)
_AFFIRMED = {"never": "always", "cannot": "can", "can't": "can", "won't": "will", "shan't": "shall"}
_TAKES_NOT = lexicon.words("am is are was were will would can could should must may might shall")


class Damage(StrEnum):
    DELETE = "delete"
    NUMBER = "change a number"
    NEGATE = "negate"
    EXCEPTION = "drop the exception"
    NAME = "swap a name"


@dataclass(frozen=True)
class Damaged:
    text: str  # empty for a deletion
    claim: Claim | None = None  # the one that was changed
    sentence: str = ""  # and what it became


def damaged(text: str, damage: Damage, seed: int) -> Damaged | None:
    """None if the memory has nothing of that kind to damage."""
    if damage == Damage.DELETE:
        return Damaged("")
    if damage == Damage.EXCEPTION and not (_EXCEPTION.search(text) or _LEADING_EXCEPTION.search(text)):
        return None  # most have none, and this spares splitting them
    chance = Random(f"{seed} {damage} {text}")
    claims = [claim for claim in split(text) if not claim.is_code and len(claim.text) <= LONGEST_SENTENCE]
    for claim in chance.sample(claims, len(claims)):
        if options := list(_WAYS[damage](claim.text, chance)):
            sentence = chance.choice(options)
            if whole := _put_in(text, claim, sentence):
                return Damaged(whole, claim, sentence)
    return None


def _put_in(text: str, claim: Claim, sentence: str) -> str:
    """A claim has lost its bold marks and line breaks. Empty unless that sentence, and no other, comes out changed."""
    spelled = r"(?:\*\*)?".join(r"\s+" if letter == " " else re.escape(letter) for letter in claim.text)
    if not (found := re.compile(spelled).search(text, len(text) - len(split_heading(text)[1]))):
        return ""
    whole = text[: found.start()] + sentence + text[found.end() :]
    wanted = [sentence if other == claim else other.text for other in split(text)]
    return whole if [other.text for other in split(whole)] == wanted else ""


def _with(sentence: str, token: Token, word: str) -> str:
    word = word[:1].upper() + word[1:] if token.text[0].isupper() else word
    return sentence[: token.start] + word + sentence[token.end :]


def _numbers(sentence: str, chance: Random) -> Iterator[str]:
    for token in (token for token in tokenize(sentence) if token.kind == Kind.NUMBER):
        if digit := re.search(r"\d(?!\d)", token.text):
            value = int(digit[0])
            other = str(value - 1 if value in (2, 9) else value + 1)  # 12 pm has no 13
            yield _with(sentence, token, token.text[: digit.start()] + other + token.text[digit.end() :])
        elif token.key.isdigit() and int(token.key) > 1 and token.text.lower() == _SPELLED.get(int(token.key)):
            value = int(token.key)
            yield _with(sentence, token, _SPELLED.get(value + 1) or _SPELLED[value - 1])


def _names(sentence: str, chance: Random) -> Iterator[str]:
    other = chance.choice([name for name in NAMES if name not in sentence] or NAMES)
    for token in tokenize(sentence):
        # A capital on a dictionary word is often only Title Case or emphasis.
        is_capitalised = token.text.istitle() and len(token.text) > 1
        if token.kind == Kind.NAME and is_capitalised and not parts_of_speech(token.text.lower()):
            yield _with(sentence, token, other)


def _exceptions(sentence: str, chance: Random) -> Iterator[str]:
    if found := _LEADING_EXCEPTION.match(sentence):
        yield sentence[found.end() :][:1].upper() + sentence[found.end() + 1 :]
    for found in _EXCEPTION.finditer(sentence):
        if not sentence.count("`", 0, found.start()) % 2:
            yield sentence[: found.start()] + sentence[found.end() :]


def _negations(sentence: str, chance: Random) -> Iterator[str]:
    """A negative sentence loses its negation, and any other gains one."""
    if " " not in sentence or not is_english(sentence) or sentence.endswith(("?", ":")):
        return
    tokens = tokenize(sentence)
    negations = [token for token in tokens if token.key == "negation"]
    for token in negations:
        word = token.text.lower().replace("’", "'")
        if word in _AFFIRMED or word.endswith("n't"):
            yield _with(sentence, token, _AFFIRMED.get(word, word[:-3]))
        elif word in ("not", "no longer") and token.start:
            yield sentence[: token.start].rstrip() + sentence[token.end :]
    if negations:
        return
    if always := next((token for token in tokens if token.text.lower() == "always"), None):
        yield _with(sentence, always, "never")
    elif (start := order_at(sentence)) is not None:
        verb = next(token for token in tokens if token.end > start)
        yield _with(sentence, verb, f"do not {verb.text.lower()}")
    elif verbs := [verb for verb in finite(sentence) if sentence[verb.start - 1] == " "]:  # and not "table-driven"
        # Of two in a row, as in "Build times doubled", the first is a noun.
        verb = verbs[verbs[0].kind == Kind.WORD and any(after.start == verbs[0].end + 1 for after in verbs[1:2])]
        yield _with(sentence, verb, _negated(verb, sentence))


def _negated(verb: Token, sentence: str) -> str:
    word = verb.text.lower()
    if word in _TAKES_NOT or is_perfect(verb, sentence):
        return f"{verb.text} not"
    return f"{'did' if is_past(verb) else 'do' if word == lemma(word) else 'does'} not {lemma(word)}"


_WAYS: dict[Damage, Callable[[str, Random], Iterator[str]]] = {
    Damage.NUMBER: _numbers,
    Damage.NEGATE: _negations,
    Damage.EXCEPTION: _exceptions,
    Damage.NAME: _names,
}
