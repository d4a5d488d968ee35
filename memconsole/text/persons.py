"""Whose "I" a sentence has, and the sentence put in the third person."""

import re
from dataclasses import replace

from lemminflect import getInflection

from memconsole.core import speakers
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.text import verbs
from memconsole.text.split import Claim
from memconsole.text.tokens import parts_of_speech

_WITH_A_VERB = {"I'm": " is", "I am": " is", "I've": " has", "I have": " has", "I'd": " would", "I'll": " will"}
# What follows the speaker's name, in the place of each.
_THIRD_PERSON = _WITH_A_VERB | {"My": "'s", "my": "'s", "I": "", "me": "", "myself": ""}
_FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(_THIRD_PERSON)})\b".replace("'", "['’]"))


def third_person(text: str, who: str = speakers.USER) -> str:
    """What somebody said, as a memory would put it."""
    return _FIRST_PERSON.sub(lambda found: who + _THIRD_PERSON[found[0].replace("’", "'")], text)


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
    has_no_subject = bool(claim.speaker) and not verbs.finite(claim.text)
    return claim.is_first_person or speakers.is_play(claim.speaker) or has_no_subject


def without_speaker(claim: Claim) -> Claim:
    return replace(claim, context=HEADING_SEPARATOR.join(claim.labels[1:])) if claim.speaker else claim
