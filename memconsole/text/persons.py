"""Whose "I" a sentence has, and the sentence put in the third person."""

import re
from dataclasses import replace

from lemminflect import getInflection

from memconsole.core import speakers
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.text import verbs
from memconsole.text.split import Claim
from memconsole.text.tokens import parts_of_speech

_FIRST_PERSON = (
    (re.compile(r"\bI(?:['’]m| am)\b"), "{} is"),
    (re.compile(r"\bI(?:['’]ve| have)\b"), "{} has"),
    (re.compile(r"\bI['’]d\b"), "{} would"),
    (re.compile(r"\bI['’]ll\b"), "{} will"),
    (re.compile(r"\b[Mm]y\b"), "{}'s"),
    (re.compile(r"\b(?:I|me|myself)\b"), "{}"),
)


def third_person(text: str, who: str = speakers.USER) -> str:
    """What somebody said, as a memory would put it."""
    for pattern, replacement in _FIRST_PERSON:
        if pattern.search(text):
            text = pattern.sub(replacement.format(who).replace("\\", r"\\"), text)
    return text


def reported(text: str, who: str) -> str:
    """Puts the text in the third person, with the verb after "I" agreeing.

    The judge reads "Ruta work in Ghent" as a noun.
    """

    def agreeing(found: re.Match[str]) -> str:
        uses = parts_of_speech(found[1])
        is_plain_verb = verbs.is_plain(found[1]) and "AUX" not in uses and "ADV" not in uses
        return f"I {getInflection(found[1], 'VBZ')[0]}" if is_plain_verb else found[0]

    return third_person(re.sub(r"\bI ([a-z]+)\b(?!['’])", agreeing, text), who)


def are_of_two_people(one: Claim, other: Claim) -> bool:
    """Whether they have different speakers, and either may be about its own. Then neither bears on the other."""
    return one.speaker != other.speaker and (_is_about_its_speaker(one) or _is_about_its_speaker(other))


def _is_about_its_speaker(claim: Claim) -> bool:
    """Whether it says "I", has no subject ("Moved to Ghent"), or is said in a role play."""
    if claim.is_first_person or speakers.is_play(claim.speaker):
        return True
    return bool(claim.speaker) and not verbs.finite(claim.text)


def without_speaker(claim: Claim) -> Claim:
    return replace(claim, context=HEADING_SEPARATOR.join(claim.labels[1:])) if claim.speaker else claim
