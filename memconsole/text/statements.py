"""A claim read as a statement: its words without any announcement of change, and where its verb is."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lemminflect import getInflection

from memconsole.core import speakers
from memconsole.core.text import HEADING_SEPARATOR
from memconsole.text.split import Claim
from memconsole.text.tokens import Kind, Token, is_english, parts_of_speech, tokenize
from memconsole.text.verbs import COPULAS, HELPING, is_finite, is_past, is_plain, may_be_verb

_FIRST_PERSON = (
    (re.compile(r"\bI(?:['’]m| am)\b"), "{} is"),
    (re.compile(r"\bI(?:['’]ve| have)\b"), "{} has"),
    (re.compile(r"\bI['’]d\b"), "{} would"),
    (re.compile(r"\bI['’]ll\b"), "{} will"),
    (re.compile(r"\b[Mm]y\b"), "{}'s"),
    (re.compile(r"\b(?:I|me|myself)\b"), "{}"),
)
# These say that what follows replaces something, and are no part of it.
_ANNOUNCEMENTS = re.compile(
    r"^(?:correction|updated?|edit|actually|change of plans?)\b[:,!]? ?"
    r"|^(?:as of|since|starting|effective) [^,]{1,30}, "
    r"|,? ?\b(?:from now on|going forward|these days|any ?more|now|again|instead(?! of))\b,?|(?<=['’]s) new\b",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    tokens: tuple[Token, ...]
    verbs: tuple[int, ...]  # the positions of its finite verbs

    @property
    def subject(self) -> tuple[Token, ...]:
        opening = self.tokens[: self.verbs[0]] if self.verbs else ()
        return opening[:-1] if len(opening) > 1 and opening[-1].kind == Kind.QUALIFIER else opening  # "no longer"

    @cached_property
    def verb(self) -> Token | None:
        """The main one: "pinned" in "is pinned to"."""
        after = self.tokens[self.verbs[0] :] if self.verbs else ()
        main = next((token for token in after if token.key not in HELPING | {"been", "negation"}), None)
        is_verb = main and main.kind in (Kind.WORD, Kind.QUALIFIER) and may_be_verb(main.text.lower())
        return main if is_verb and _follows_a_helper(self.text, main) else next(iter(after), None)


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
        is_plain_verb = is_plain(found[1]) and "AUX" not in uses and "ADV" not in uses
        return f"I {getInflection(found[1], 'VBZ')[0]}" if is_plain_verb else found[0]

    return third_person(re.sub(r"\bI ([a-z]+)\b(?!['’])", agreeing, text), who)


def are_of_two_people(one: Claim, other: Claim) -> bool:
    """Whether they have different speakers, and either may be about its own. Then neither bears on the other."""
    return one.speaker != other.speaker and (_is_about_its_speaker(one) or _is_about_its_speaker(other))


def _is_about_its_speaker(claim: Claim) -> bool:
    """Whether it says "I", has no subject ("Moved to Ghent"), or is said in a role play."""
    if claim.is_first_person or speakers.is_play(claim.speaker):
        return True
    told = statement(claim)
    return bool(claim.speaker) and not (told and told.subject)


def without_speaker(claim: Claim) -> Claim:
    return replace(claim, context=HEADING_SEPARATOR.join(claim.labels[1:])) if claim.speaker else claim


@lru_cache(maxsize=50_000)
def statement(claim: Claim) -> Statement | None:
    """None for what cannot be read: code, a question, another language."""
    if claim.is_code or claim.text.endswith("?") or not is_english(claim.text):
        return None
    told = third_person(_ANNOUNCEMENTS.sub("", claim.text)).replace(" currently ", " ").strip()
    everything = tokenize(told)
    kept = [i for i, token in enumerate(everything) if token.kind != Kind.STOP and token.key not in ("the", "our")]
    tokens = tuple(everything[i] for i in kept)
    verbs = tuple(n for n, i in enumerate(kept) if n and is_finite(everything[i], everything[i - 1]))
    if helping := [n for n in verbs if tokens[n].key in HELPING]:
        # What looks like a verb before it is a noun, or belongs to a clause about the subject.
        is_relative = any(token.key in ("where", "that", "who", "which") for token in tokens[: helping[0]])
        start = next((n for n in helping if is_relative and tokens[n].key == "is"), helping[0])
        verbs = tuple(n for n in verbs if n >= start or (is_past(tokens[n]) and not is_relative))
    return Statement(told, tokens, verbs)


def _follows_a_helper(text: str, verb: Token | None) -> bool:
    """After "is" or "has", only a participle is a verb: "is owned", but not "is open"."""
    assert verb
    before = text[: verb.start].lower().split()[-1:]
    return not set(before) & (COPULAS | {"has", "have"}) or is_past(verb) or verb.text.endswith(("ing", "set"))
