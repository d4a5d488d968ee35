"""Guessing verbs from a dictionary and the word before. Nothing here decides whether two texts agree."""

from memconsole.text import lexicon
from memconsole.text.tokens import EXACT, Kind, Token, parts_of_speech

COPULAS = frozenset({"is", "are", "was", "were", "am"})
HELPING = COPULAS | {"has", "have", "had", "does", "do", "did", "will"}
_BEFORE_A_NOUN = (lexicon.DETERMINERS | lexicon.PREPOSITIONS) - {"that"}


def may_be_verb(word: str) -> bool:
    return "VERB" in parts_of_speech(word)


def is_plain(word: str) -> bool:
    """Whether the word is a verb in its base form, as "run" is."""
    return word in parts_of_speech(word).get("VERB", ())


def is_inflected(word: str) -> bool:
    """Whether the word is a verb in another form, as "runs", "ran" and "running" are."""
    return may_be_verb(word) and not is_plain(word)


def is_third_person(word: str) -> bool:
    return word.endswith("s") and is_inflected(word)


def is_past(verb: Token) -> bool:
    word = verb.text.lower()
    if word in ("was", "were", "had", "did", "quit"):
        return True
    return verb.kind in (Kind.WORD, Kind.QUALIFIER) and is_inflected(word) and not word.endswith(("s", "ing"))


def is_finite(token: Token, before: Token) -> bool:
    """Whether it can be the verb of its sentence's subject."""
    if token.key in HELPING or (token.kind == Kind.QUALIFIER and token.key in ("obligation", "permission", "advice")):
        return token.kind != Kind.NAME
    word = token.text.lower()
    if token.kind != Kind.WORD or not may_be_verb(word) or before.possessive or before.key in _BEFORE_A_NOUN:
        return False
    if is_inflected(word):
        return not token.text.endswith("ing")
    is_plural = before.kind == Kind.WORD and before.text.endswith("s") and not before.text.endswith("ss")
    follows_a_subject = is_plural or before.key in ("user", "we", "they") or before.kind in EXACT - {Kind.NAME}
    return "NOUN" not in parts_of_speech(word) or follows_a_subject


def is_used_as_verb(token: Token, before: Token | None) -> bool:
    """Whether the token acts as a verb. Unlike `is_finite`, that includes an infinitive and an order."""
    word = token.text.lower()
    uses = parts_of_speech(word)
    if "VERB" not in uses:
        return False
    if before is None:
        return "NOUN" not in uses or not word.endswith("ing")
    in_noun_phrase = before.possessive or before.key in (lexicon.DETERMINERS | lexicon.PREPOSITIONS) - {"to", "that"}
    if in_noun_phrase:
        return False
    if "NOUN" not in uses or word.endswith("ed"):
        return True
    after_subject = before.kind in (Kind.NAME, Kind.IDENTIFIER) or before.key in lexicon.PRONOUNS
    after_noun = before.kind == Kind.WORD and set(parts_of_speech(before.text.lower())) & {"VERB", "ADJ"} == set()
    opens_clause = before.key in (*lexicon.AUXILIARIES, "to", "that", "which", "who") or before.kind == Kind.QUALIFIER
    return opens_clause or (word.endswith("s") and (after_subject or after_noun))
