"""A note's shape, read off its wording. It needs no model, and knows only English."""

import re
from collections import Counter
from enum import StrEnum

from memconsole.text import lexicon
from memconsole.text.persons import third_person
from memconsole.text.split import Claim, split
from memconsole.text.tokens import Kind, is_english, parts_of_speech, tokenize
from memconsole.text.verbs import finite, is_past, is_perfect, is_plain


class Shape(StrEnum):
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


MEANINGS = {
    Shape.EPISODIC: "what happened on one occasion",
    Shape.SEMANTIC: "how things are",
    Shape.PROCEDURAL: "what to do, or how",
}

_ADVISES = re.compile(
    r"\b(?:should|must|ought to|needs? to|ha(?:ve|s) to|make sure|be sure|remember to|next time|in (?:the )?future"
    r"|(?:is|it['’]s) (?:\w+ )?(?:important|best|better|essential|crucial|necessary|advisable|recommended) to)\b",
    re.I,
)
# An order can follow its condition or its label: "Before a release, run …", "Deploys: use …".
_LEAD_IN = re.compile(
    r"^(?:(?:when|whenever|if|before|after|for|to|in|on|while|once|unless)\b[^,]*,|[^:]{1,60}:) ", re.I
)
_BEFORE_AN_ORDER = re.compile(r"^(?:(?:please|then|first|just|only|also|\w+(?<!p)(?<!\bre)ly|simply),? )+", re.I)
_ORDER = re.compile(r"(?:always|never|do not|don['’]t|avoid|be)\b", re.I)
# Verbs that can also be nouns, and that seldom open a sentence as one.
_COMMANDS = lexicon.words("use keep run check make set put add call try start stop treat leave give take show focus")
_OCCASION = re.compile(
    r"\b(?:yesterday|today|tonight|ago|recently|last (?:night|week|weekend|month|year|\w+day))\b", re.I
)


def shape_of(text: str) -> Shape | None:
    """That of most of its sentences, and in a tie the earliest. None for another language."""
    votes = Counter(_of_claim(claim) for claim in split(text) if claim.is_code or is_english(claim.text))
    return votes.most_common(1)[0][0] if votes else None


def order_at(sentence: str) -> int | None:
    """Where its order starts, if it gives one."""
    for rest in (sentence, _LEAD_IN.sub("", sentence)):
        if _opens_with_an_order(rest := _BEFORE_AN_ORDER.sub("", rest)):
            return len(sentence) - len(rest)
    return None


def _opens_with_an_order(sentence: str) -> bool:
    if _ORDER.match(sentence):
        return True
    first, following, *_ = (*tokenize(sentence), None, None)
    if not first or not following or following.kind == Kind.STOP or following.key in ("of", "and"):
        return False
    uses = parts_of_speech(first.text.lower())
    if not is_plain(first.text.lower()) or first.possessive or first.kind not in (Kind.WORD, Kind.NAME):
        return False
    if following.key in lexicon.DETERMINERS or following.key in lexicon.PRONOUNS:
        return True
    # "Use pnpm" has no other verb, and "Test coverage is low" has.
    clause = re.split(r"[,;:(—–]| (?:when|if|that|which|so|because|before|after|unless|until|to|and|as) ", sentence)[0]
    verbs = finite(clause)
    if first.text.lower() in _COMMANDS:  # and in "Run tests", "tests" only looks like one
        verbs = [verb for verb in verbs if verb.kind != Kind.WORD or is_past(verb)]
    return set(uses) == {"VERB"} or not verbs


def _of_claim(claim: Claim) -> Shape:
    if claim.is_code or order_at(claim.text) is not None:
        return Shape.PROCEDURAL
    advice = _ADVISES.search(claim.text)
    if _tells_of_the_past(claim.text[: advice.start()] if advice else claim.text):
        return Shape.EPISODIC
    return Shape.PROCEDURAL if advice else Shape.SEMANTIC


def _tells_of_the_past(text: str) -> bool:
    if _OCCASION.search(text):
        return True
    if verbs := finite(text := third_person(text)):
        return is_past(verbs[0]) or is_perfect(verbs[0], text)
    # A log's "Fixed the build" has no subject.
    return len(tokenize(text)) > 1 and is_past(tokenize(text)[0])
