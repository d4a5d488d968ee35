"""The one comparator: does a claim follow from some texts, and if not, what became of it?

The gate, probes, mirrors, duplicate detection and `check` all ask it. The same sentence needs no model. For any other,
code vetoes what is exact, and the judge reads the claim against the related sentences.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import pairwise
from typing import Protocol

from memconsole.claims import exact, premises, words
from memconsole.claims.exact import Gap
from memconsole.claims.premises import Ranked
from memconsole.claims.provisos import Proviso, exceptions, provisos
from memconsole.claims.quantities import with_dates_in_words
from memconsole.claims.split import Claim, split
from memconsole.claims.tokens import is_english
from memconsole.core.ranking import Vector
from memconsole.core.text import digest, text_digest
from memconsole.ml.cross_encoders import Pair, Reading

Text = str | tuple[Claim, ...]  # a memory, or those of its claims that may serve as support

# Chosen on the tuning half of the cases in docs/benchmarks.md. Between the two, the answer is "unsure".
FOLLOWS, MAY_FOLLOW = 0.7, 0.25
# The judge is lenient when two sentences are nearly the same: 0.78 with "only" dropped, and over 0.95 when faithful.
NEARLY_THE_SAME, FOLLOWS_IF_NEARLY_THE_SAME = 0.9, 0.9
# It also credits one note's subject with another's deed, at up to 0.96. Of 54 faithful merges, 53 scored 0.99 or more.
FOLLOWS_IF_MERGED = 0.97
HOPELESS = 0.005  # a longer premise is not tried
CONTRADICTED = 0.5
# By `premises.Ranked.likeness`. The judge is not asked about texts that are less alike than the first.
# A sentence that is less alike than the second is not what the claim became.
RELATED, RECOGNISABLE = 0.15, 0.45


class Judge(Protocol):
    def read(self, pairs: Sequence[Pair]) -> list[Reading]: ...
    def embed(self, texts: Sequence[str]) -> list[Vector]: ...
    def ruling(self, question: tuple[str, ...]) -> bool | None: ...


class Verdict(StrEnum):
    KEPT = "kept"
    WEAKENED = "weakened"
    CHANGED = "changed"
    LOST = "lost"


@dataclass(frozen=True)
class Support:
    claim: Claim
    verdict: Verdict
    sentences: tuple[Claim, ...] = ()  # what supports the claim or is left of it, the closest first
    where: tuple[int, ...] = ()  # the positions of the texts that they are from
    missing: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()  # its values that have another in their place, each with that other
    likeness: float = 0.0
    unsure: bool = False  # it may well be kept. The verdict says what it is if not.
    question: tuple[str, ...] = ()  # for a person, if unsure
    premise: str = ""  # what the judge read

    @property
    def kept(self) -> bool:
        return self.verdict == Verdict.KEPT

    @property
    def sentence(self) -> str:
        return " ".join(claim.text for claim in self.sentences)


@dataclass
class _Case:
    claim: Claim
    texts: Sequence[Text]
    ranked: Ranked
    ruling: bool | None
    gaps: list[Gap] = field(default_factory=list)
    reading: Reading = Reading(0.0, 0.0)  # noqa: RUF009 (a tuple)
    premise: str = ""
    lacks_subject: bool = False  # it follows, but not under its heading
    lacks_proviso: bool = False  # it follows, but for an exception or a condition
    says_less: bool = False  # the closest sentence follows from the claim

    @property
    def closest(self) -> Claim:
        return self.ranked.sentences[0].claim

    @property
    def follows(self) -> bool:
        if len({sentence.text_position for sentence in self.ranked.needed}) > 1:
            return self.reading.follows >= FOLLOWS_IF_MERGED
        is_nearly_the_same = self.ranked.likeness[self.ranked.sentences[0]] >= NEARLY_THE_SAME
        return self.reading.follows >= (FOLLOWS_IF_NEARLY_THE_SAME if is_nearly_the_same else FOLLOWS)


def question(claim: Claim, texts: Sequence[Text], asked: str = "follows") -> tuple[str, ...]:
    """What a person's ruling is filed under, with no text in it: a key for the claim, and the texts' digests."""
    return digest(asked, claim.context, claim.text), *(text_digest(text) for text in texts if isinstance(text, str))


def compare(
    cases: Sequence[tuple[Claim, Sequence[Text]]],
    judge: Judge,
    *,
    related: float = RELATED,
    bystanders: Container[Claim] = (),
) -> list[Support]:
    """How well each claim is supported by its texts.

    `bystanders` are sentences that were there all along. They can support a claim, but are not what it became.
    """
    settled = [_verbatim(claim, texts) for claim, texts in cases]
    unsettled = [case for case, support in zip(cases, settled, strict=True) if not support]
    if not unsettled:
        return [support for support in settled if support]
    opened = _open(unsettled, judge)
    _judge([case for case in opened if _is_for_the_judge(case, related)], judge)
    decided = iter([_decide(case, bystanders) for case in opened])
    return [support or next(decided) for support in settled]


def one_edit_each(supports: Sequence[Support]) -> list[Support]:
    """A sentence is the edit of one claim. Another that it merely resembles, as a list's items do, was lost."""
    best: dict[Claim, float] = {}
    for support in supports:
        for sentence in support.sentences[:1]:
            best[sentence] = max(best.get(sentence, 0), support.likeness)
    return [
        Support(one.claim, Verdict.LOST) if one.replaced and one.likeness < best[one.sentences[0]] else one
        for one in supports
    ]


def _claims(text: Text) -> tuple[Claim, ...]:
    return split(text) if isinstance(text, str) else text


def _verbatim(claim: Claim, texts: Sequence[Text]) -> Support | None:
    if not texts:
        return Support(claim, Verdict.LOST)
    for position, text in enumerate(texts):
        for other in _claims(text):
            if claim.is_repeated_by(other):
                return Support(claim, Verdict.KEPT, (other,), (position,), likeness=1.0)
    return None


def _open(cases: list[tuple[Claim, Sequence[Text]]], judge: Judge) -> list[_Case]:
    rankings = premises.rank([(claim, list(map(_claims, texts))) for claim, texts in cases], judge.embed)
    opened = []
    for (claim, texts), ranked in zip(cases, rankings, strict=True):
        case = _Case(claim, texts, ranked, judge.ruling(question(claim, texts)))
        everything = " ".join(str(sentence.claim) for sentence in ranked.sentences)
        case.gaps = [] if claim.is_code else exact.gaps(claim.text, everything, case.closest.text)
        opened.append(case)
    return opened


def _is_for_the_judge(case: _Case, related: float) -> bool:
    """Code is kept only as it is spelled, and so is text in a language that the judge does not know."""
    is_vetoed = case.ruling is not None or any(gap.is_certain for gap in case.gaps)
    is_readable = not case.claim.is_code and is_english(f"{case.claim.text} {case.closest.text}")
    return is_readable and not is_vetoed and max(case.ranked.likeness.values()) >= related


def _judge(cases: list[_Case], judge: Judge) -> None:
    """Gives each case its best reading. Each round asks only about what the earlier ones left open."""
    for chars in (premises.SHORT_CHARS, premises.LONG_CHARS):
        open_ = [case for case in cases if not case.premise or (case.reading.follows > HOPELESS and not case.follows)]
        asked = [(case, case.ranked.premise(chars)) for case in open_]
        asked = [(case, premise) for case, premise in asked if premise != case.premise]
        readings = judge.read([pair(premise, case.claim.stated) for case, premise in asked])
        for (case, premise), reading in zip(asked, readings, strict=True):
            if not case.premise or reading.follows > case.reading.follows:
                case.reading, case.premise = reading, premise

    # The judge overlooks the order of steps in a list, and sees it when asked whether one comes before the next.
    ordered = [(case, order) for case in cases if case.follows for order in _orders(case.claim.text)]
    for (case, _), reading in zip(ordered, judge.read([pair(c.premise, order) for c, order in ordered]), strict=True):
        case.reading = reading if reading.contradicted >= FOLLOWS else case.reading

    limited = [(case, one) for case in cases if case.follows for one in provisos(case.claim.text, case.closest.text)]
    overridden = [pair(case.premise, proviso.overridden) for case, proviso in limited]
    for (case, proviso), reading in zip(limited, judge.read(overridden), strict=True):
        holds = reading.contradicted
        if holds < CONTRADICTED and (holds := max(holds, _in_other_words(case, proviso, judge))) < CONTRADICTED:
            case.reading, case.gaps, case.lacks_proviso = Reading(holds, 0.0), [Gap(proviso.text)], True

    headed = [case for case in cases if not case.follows and case.claim.subject]
    for case, reading in zip(headed, judge.read([pair(c.premise, c.claim.text) for c in headed]), strict=True):
        case.lacks_subject = reading.follows >= FOLLOWS

    denied = [case for case in cases if case.reading.contradicted >= CONTRADICTED]
    for case, reading in zip(denied, judge.read([pair(c.claim.text, c.closest.text) for c in denied]), strict=True):
        case.says_less = reading.follows >= FOLLOWS


def _in_other_words(case: _Case, proviso: Proviso, judge: Judge) -> float:
    """How surely an exception of the premise is this one: it says the same, and the claim upholds it for its rule.

    The judge often misses that "never, except for repairs" contradicts "never, even if it is being repaired".
    """
    theirs = [one for sentence in case.ranked.needed for one in exceptions(sentence.claim.text)]
    alike = judge.read([pair(one.alone, proviso.alone) for one in theirs])
    same = [one for one, reading in zip(theirs, alike, strict=True) if reading.follows >= FOLLOWS]
    upheld = judge.read([pair(case.claim.text, one.overridden) for one in same])
    return max((max(reading.contradicted, MAY_FOLLOW) for reading in upheld), default=0.0)


def _orders(text: str) -> list[str]:
    """Each step and the next as two sentences. Joined by "before", a terse claim can seem to contradict itself."""
    first, *rest = re.split(r",? (?:and )?then ", text.rstrip("."))
    if "condition" in words.wording(first).qualifiers:
        return []
    return [f"First {earlier}. After that, {later}." for earlier, later in pairwise([first.split(": ")[-1], *rest])]


def pair(premise: str, claim: str) -> Pair:
    claim = with_dates_in_words(claim)
    return exact.respelled(premise, claim), claim


def _decide(case: _Case, bystanders: Container[Claim]) -> Support:
    claim, ranked = case.claim, case.ranked
    is_only_links = bool(exact.WIKI_LINK.search(claim.text)) and not words.content(exact.WIKI_LINK.sub("", claim.text))
    if case.ruling or ((case.follows or is_only_links) and not case.gaps):
        return _with_sentences(Support(claim, Verdict.KEPT), ranked.needed, ranked)

    # A sentence that names its own subject may well do without its heading.
    unsure = case.reading.follows >= MAY_FOLLOW or (case.lacks_subject and claim.stands_alone)
    absent = words.spelled(words.absent(claim.text, " ".join(str(one.claim) for one in ranked.sentences)))
    missing = tuple(gap.wanted for gap in case.gaps) or ((claim.subject,) if case.lacks_subject else absent)
    support = Support(claim, Verdict.LOST, missing=missing, unsure=unsure, premise=case.premise)

    heirs = [one for one in ranked.sentences if unsure or one.claim not in bystanders]
    likeness = ranked.likeness[heirs[0]] if heirs else 0.0
    if likeness < RECOGNISABLE and not unsure:
        return replace(support, likeness=likeness)
    heir = heirs[0].claim
    replaced = [(gap.wanted, gap.instead) for gap in case.gaps if gap.instead and heir == case.closest]
    replaced = [] if case.lacks_proviso else words.replacements(claim.text, heir.text) or replaced
    if case.lacks_subject and heir.topic and heir.text == claim.text:
        replaced = [(claim.subject, heir.topic)]
    is_denied = case.reading.contradicted >= CONTRADICTED and not case.says_less
    is_shorter_code = claim.is_code and set(heir.text.splitlines()) < set(claim.text.splitlines())
    is_changed = bool(replaced) or is_denied or (claim.is_code and not is_shorter_code)
    support = replace(support, verdict=Verdict.CHANGED if is_changed else Verdict.WEAKENED, replaced=tuple(replaced))
    if not unsure:
        return _with_sentences(support, heirs[:1], ranked)
    support = _with_sentences(support, ranked.needed, ranked)
    return replace(support, question=question(claim, [case.texts[position] for position in support.where]))


def _with_sentences(support: Support, sentences: list[premises.PlacedSentence], ranked: Ranked) -> Support:
    where = tuple(dict.fromkeys(sentence.text_position for sentence in sentences))
    claims = tuple(sentence.claim for sentence in sentences)
    return replace(support, sentences=claims, where=where, likeness=ranked.likeness[sentences[0]])
