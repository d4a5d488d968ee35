"""Guessing verbs from a dictionary and the word before. Nothing here decides whether two texts agree."""

from itertools import pairwise

from lemminflect import getInflection

from memconsole.text import lexicon
from memconsole.text.tokens import Kind, Token, is_english, parts_of_speech, tokenize

_HELPING = lexicon.FINITE_AUXILIARIES | {"have", "do"}
_BEFORE_NO_FINITE_VERB = (lexicon.DETERMINERS | lexicon.PREPOSITIONS) - {"that"}


def is_plain(word: str) -> bool:
    """Whether the word is a verb in its base form, as "run" is."""
    return word in parts_of_speech(word).get("VERB", ())


def is_inflected(word: str) -> bool:
    """Whether the word is a verb in another form, as "runs", "ran" and "running" are."""
    return "VERB" in parts_of_speech(word) and not is_plain(word)


def is_third_person(word: str) -> bool:
    return word.endswith("s") and is_inflected(word)


def is_past(verb: Token) -> bool:
    """Whether it is a past tense or participle. "Read" and "put" may be, and so count."""
    word = verb.key if verb.kind == Kind.FUNCTION else verb.text.lower()
    lemmas = parts_of_speech(word).get("VERB", ())
    return any(word in getInflection(lemma, tense) for lemma in lemmas for tense in ("VBD", "VBN"))


def finite(sentence: str) -> list[Token]:
    """The verbs that follow a subject. A question has none, and nor has another language."""
    if sentence.endswith("?") or not is_english(sentence):
        return []
    found = [token for before, token in pairwise(tokenize(sentence)) if is_finite(token, before)]
    # Before "is" or "has", what looks like a verb in the present tense is a noun: "Build times are long".
    start = next((token.start for token in found if token.key in _HELPING), 0)
    return [token for token in found if token.start >= start or is_past(token)]


def subject(sentence: str) -> list[Token]:
    """The words before its first verb, less any "never" or "no longer"."""
    before = tokenize(sentence[: verbs[0].start]) if (verbs := finite(sentence)) else ()
    return [token for token in before if token.kind not in (Kind.STOP, Kind.QUALIFIER)]


def is_perfect(verb: Token, sentence: str) -> bool:
    """Whether it is the "has" of "has moved", and not that of "has two cats"."""
    return verb.key in ("has", "have", "had") and any(map(is_past, tokenize(sentence[verb.end :])[:1]))


def is_finite(token: Token, before: Token) -> bool:
    """Whether it can be the verb of its sentence's subject, which an infinitive cannot."""
    if token.key in _HELPING or (token.kind == Kind.QUALIFIER and token.key in ("obligation", "permission", "advice")):
        return token.kind != Kind.NAME
    word, uses = token.text.lower(), parts_of_speech(token.text.lower())
    if token.kind != Kind.WORD or "VERB" not in uses or before.possessive or before.key in _BEFORE_NO_FINITE_VERB:
        return False
    if is_inflected(word):
        return not word.endswith("ing")
    is_plural = before.kind == Kind.WORD and before.text.endswith("s") and not before.text.endswith("ss")
    return "NOUN" not in uses or is_plural or before.key in ("user", "i", "we", "they")
