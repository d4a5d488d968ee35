"""One turn, read with the turn before it, as the texts of its episodes.

When unsure it keeps a sentence: an episode fades by itself, and what is dropped is gone.
"""

import math
import re
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby

from memconsole.conversation import questions
from memconsole.conversation.sentences import Sentence, sentences
from memconsole.core import speakers
from memconsole.core.text import HEADING_SEPARATOR, with_heading
from memconsole.core.thresholds import FILLER_WORDS
from memconsole.core.vocabulary import Role
from memconsole.engine.judge import Judge
from memconsole.engine.relate import acts, kinds
from memconsole.engine.relate.acts import Deed
from memconsole.ml.classifier import Act
from memconsole.text import chatter, verbs
from memconsole.text.dates import with_dates
from memconsole.text.persons import third_person
from memconsole.text.screening import logins
from memconsole.text.split import SENTENCE_WORDS, Claim, refers_back
from memconsole.text.tokens import EXACT, UNSPACED, Kind
from memconsole.text.words import content, shared

# In a longer turn, neighbouring sentences share an episode.
EPISODES_PER_TURN = 50

_ASIDES = re.compile(
    r"^(?:(?:by the way|btw|anyway|also|oh|well|so|okay|ok|yes|yeah|and|but|plus|actually|honestly|thanks)[,!] "
    r"|(?:and|but) )+",
    re.I,
)
_YES_OR_NO = re.compile(r"(?:yes|yeah|yep|no|nope)\b", re.I)
_OUTCOME = re.compile(r"\b(?:error|exception|fail\w*|denied|timed? ?out|refused|succe\w+|passed)\b", re.I)
# "Forget the blue one, I want the red": a statement that follows a request.
_THEN_A_STATEMENT = re.compile(r"(?:[,;]| [—–-]) (?=(?:I|[Ww]e|[Mm]y|[Ii]t)\b)")


@dataclass(frozen=True)
class Turn:
    text: str  # without scaffolding
    role: Role
    author: str  # "" if the writer names none
    said_on: date

    @property
    def who(self) -> str:
        if self.role == Role.ASSISTANT:
            return f"{speakers.ASSISTANT} {self.author}".strip()
        return self.author or (speakers.USER if self.role == Role.USER else "a tool")


@dataclass(frozen=True)
class Setting:
    """What the turns before have left."""

    asked: str = ""  # the other side's last turn
    in_play: bool = False
    to_forget: tuple[str, ...] = ()  # the requests of the turn before


@dataclass
class Heard:
    source: str  # the turn, less what it asks to be forgotten
    in_play: bool
    episodes: list[str] = field(default_factory=list)
    dropped: int = 0
    to_forget: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)  # with any, the turn is one episode, for the quarantine


def hear(turn: Turn, setting: Setting, judge: Judge) -> Heard:
    said = sentences(turn.text, is_log=turn.role == Role.TOOL)
    heard = Heard(turn.text, setting.in_play)
    # Of anybody else's sentences, only those that might repeat a password are worth the classifier's time.
    read = [
        one.text for one in said if not one.claim.is_code and (turn.role == Role.USER or logins.CUE.search(one.text))
    ]
    deeds = acts.read(read, judge)
    done = {text: deed.act for text, deed in deeds.items() if turn.role == Role.USER}
    said = _with_pasted_text_marked(said, done, judge) if done else said
    said = _without_what_is_to_be_forgotten(said, done, setting, heard)
    if secrets := [secret for one in said if (secret := deeds.get(one.text, Deed()).secret)]:
        return replace(heard, episodes=[heard.source], secrets=secrets)
    turning = _doing(Act.PLAY_OVER if setting.in_play else Act.PLAY, said, done)
    question = _open_question(setting.asked, judge) if turn.role == Role.USER else ""

    kept: list[tuple[str, str]] = []  # headings and bodies
    last_voice = None  # of the sentence before, if that was kept
    for position, sentence in enumerate(said):
        if sentence.text in turning:
            heard.in_play = not setting.in_play
        is_answer = bool(question) and not position and _answers(sentence, done)
        body = sentence.text if is_answer else _worth_keeping(sentence, turn.role, done, judge)
        heads_a_list = any(sentence.text.rstrip(":") in one.claim.labels for one in said[position + 1 : position + 2])
        if not body or heads_a_list:
            heard.dropped, last_voice = heard.dropped + 1, None
            continue
        claim = Claim(with_dates(body, turn.said_on), question if is_answer else sentence.claim.context)
        label, voice = _label(claim, turn, sentence.is_quoted, heard.in_play), (sentence.is_quoted, heard.in_play)
        if refers_back(body) and voice == last_voice and label in ("", speakers.in_heading(kept[-1][0])):
            kept[-1] = kept[-1][0], f"{kept[-1][1]} {claim.text}"
        else:
            kept.append((HEADING_SEPARATOR.join(filter(None, [label, claim.context])), claim.text))
        last_voice = voice
    heard.episodes = _bundled(kept)
    return heard


def _doing(act: Act, said: list[Sentence], done: dict[str, Act]) -> set[str]:
    return {one.text for one in said if done.get(one.text) == act and not one.is_quoted}


def _with_pasted_text_marked(said: list[Sentence], done: dict[str, Act], judge: Judge) -> list[Sentence]:
    """All that follows "Translate this:" is quoted, unless the form shows where the quotation ends."""
    for position, sentence in enumerate(said):
        rest = said[position + 1 :]
        if sentence.is_quoted or sentence.claim.is_code:
            continue
        lead_in, _, pasted = sentence.text.partition(": ")
        if Claim(pasted).is_first_person and _act(f"{lead_in}:", judge) == Act.HANDOVER:
            rest.insert(0, replace(sentence, claim=Claim(pasted)))
        elif not (rest and sentence.ends_block and done[sentence.text] == Act.HANDOVER):
            continue
        if not (rest[0].is_quoted or rest[0].claim.is_code):
            return [*said[:position], *(replace(one, is_quoted=True) for one in rest)]
    return said


def _act(text: str, judge: Judge) -> Act:
    return acts.read([text], judge)[text].act


def _without_what_is_to_be_forgotten(
    said: list[Sentence], done: dict[str, Act], setting: Setting, heard: Heard
) -> list[Sentence]:
    """Takes out the requests, and a reply that repeats one. Notes them in `heard`."""
    requests = _doing(Act.FORGET, said, done)
    left: list[Sentence] = []
    for sentence in said:
        if sentence.text in requests:
            request, *rest = _THEN_A_STATEMENT.split(sentence.text, maxsplit=1)
            names_its_object = len(content(request)) > 1 and not re.search(r"\bthis\b|\bthat$", request)
            if not names_its_object and not rest and left:  # "I was fired. Please forget that."
                request = left.pop().text
            heard.to_forget.append(request if names_its_object or not rest else sentence.text)
            if rest and names_its_object:
                left.append(replace(sentence, claim=Claim(rest[0][0].upper() + rest[0][1:])))
        elif done or not any(shared(request, sentence.text) for request in setting.to_forget):
            left.append(sentence)
    if left != said:
        heard.source = " ".join(sentence.text for sentence in left)
        heard.dropped += max(len(said) - len(left), 0)
    return left


def _open_question(asked: str, judge: Judge) -> str:
    """The last question of that turn, unless it is only a courtesy."""
    found = [one.text for one in sentences(asked) if one.is_question and not one.is_quoted]
    real = (question for question in reversed(found[-2:]) if _act(question, judge) != Act.FILLER)
    return next(real, "").replace(HEADING_SEPARATOR, " ")


def _answers(sentence: Sentence, done: dict[str, Act]) -> bool:
    """Whether it only makes sense with the question: a fragment, a yes or a no, or "It is Friday"."""
    text = sentence.text
    if sentence.is_question or sentence.is_quoted or text not in done or text.endswith(":"):
        return False
    if _YES_OR_NO.match(text):
        return True
    is_whole = verbs.finite(third_person(text)) and not refers_back(text) and len(content(text)) >= SENTENCE_WORDS - 1
    return not is_whole and not _is_filler(text, done[text]) and len(content(text)) <= 2 * SENTENCE_WORDS


def _worth_keeping(sentence: Sentence, role: Role, done: dict[str, Act], judge: Judge) -> str:
    """A person's own words count unless they are filler. Anybody else must say something specific."""
    text = _ASIDES.sub("", sentence.text)
    if sentence.claim.is_code or sentence.claim.is_title or not text:
        return ""
    text = text if text == sentence.text else text[0].upper() + text[1:]
    if role != Role.USER or sentence.is_quoted:
        return text if not sentence.is_question and _is_specific(text) else ""
    act = done.get(sentence.text, Act.STATEMENT)
    if sentence.is_question:
        return questions.fact_in(text)
    if _is_filler(sentence.text, act) or (text.endswith(":") and act == Act.HANDOVER):
        return ""
    is_one_word = len(text.split()) == 1 and not re.search(f"[{UNSPACED}]{{4}}", text)
    return "" if is_one_word and not kinds.protections([text], judge)[0] else text


def _is_specific(text: str) -> bool:
    words = content(text)
    if len(words) < 2 and not re.search(f"[{UNSPACED}]{{5}}", text):
        return False
    return not chatter.is_chatter(text) and bool(any(word.kind in EXACT for word in words) or _OUTCOME.search(text))


def _is_filler(text: str, act: Act) -> bool:
    words = content(text)
    has_a_value = any(word.kind in (Kind.NUMBER, Kind.UNIT, Kind.IDENTIFIER) for word in words)
    return chatter.is_chatter(text) or (act == Act.FILLER and len(words) <= FILLER_WORDS and not has_a_value)


def _label(claim: Claim, turn: Turn, is_quoted: bool, in_play: bool) -> str:
    """The unnamed user needs none, nor does what the assistant or a tool says of other things than itself."""
    if turn.role == Role.TOOL:
        return speakers.quoted_by(turn.who) if claim.is_first_person else ""
    if is_quoted:
        return speakers.quoted_by(turn.who)
    needs_one = in_play or turn.author or (turn.role == Role.ASSISTANT and claim.is_first_person)
    return speakers.said_by(turn.who, in_play=in_play) if needs_one else ""


def _bundled(kept: list[tuple[str, str]]) -> list[str]:
    size, episodes = math.ceil(len(kept) / EPISODES_PER_TURN), []
    for heading, group in groupby(kept, key=lambda one: one[0]):
        bodies = [body for _, body in group]
        episodes += [with_heading(heading, "\n\n".join(bodies[n : n + size])) for n in range(0, len(bodies), size)]
    return episodes
