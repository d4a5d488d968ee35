"""Whether one statement is an exception to another: a narrower case in which the opposite, or another figure, holds."""

from memconsole.text import lexicon
from memconsole.text.split import Claim
from memconsole.text.statements import Statement, statement
from memconsole.text.tokens import Kind

_CASES = lexicon.words("for when unless except if during in on with")
# An exception that opens with its case, as "For audits, …" does, repeats at least this much of the rule.
OPENING_OVERLAP = 0.4


def is_exception(exception: Claim, rule: Claim) -> bool:
    narrow, general = statement(exception), statement(rule)
    if not narrow or not general or not general.is_about_the_present or narrow.announces:
        return False
    if narrow.topic != general.topic or (narrow.verbs and not narrow.is_about_the_present):
        return False
    said, ruled = _words(narrow), _words(general, general.verbs[0])
    subject = {token.key for token in general.subject if token.kind in (Kind.WORD, Kind.NAME, Kind.IDENTIFIER)}
    if not said - _words(general) or not ruled:
        return False
    if narrow.keys[0] in _CASES and general.keys[0] not in _CASES:
        return (
            subject <= said
            and bool(ruled & said)
            and len(_words(general) & said) >= OPENING_OVERLAP * len(_words(general))
        )
    if narrow.is_negative != general.is_negative:
        names = {token.key for token in general.subject if token.kind != Kind.WORD}
        is_about_a_kind = not names and general.subject[-1].text.endswith(
            "s"
        )  # "Purchases", of which gift cards are some
        return ruled <= said and (subject <= said or is_about_a_kind)
    figures = [{token.key for token in s.tokens if token.kind == Kind.NUMBER} for s in (general, narrow)]
    return ruled | subject <= said and bool(figures[0] - figures[1] and figures[1] - figures[0])


def _words(said: Statement, start: int = 0) -> set[str]:
    return {token.key for token in said.tokens[start:] if token.kind in (Kind.WORD, Kind.NAME, Kind.IDENTIFIER)}
