"""The one comparator: does a claim follow from some texts, and if not, what became of it?

The same sentence needs no model. Of any other, the judge marks the words that the texts do not say, and code adds what
is exact and has gone.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from itertools import chain, groupby
from statistics import fmean
from typing import NamedTuple

from memconsole.core.text import Span, digest, text_digest
from memconsole.core.thresholds import (
    A_TRACE,
    FOLLOWS_IN_ANOTHER_LANGUAGE,
    LARGELY,
    MAY_BE_UNSAID,
    MAY_BE_UNSAID_IN_A_PASSAGE,
    MOSTLY,
    RECOGNISABLE,
    RELATED,
    UNSAID,
)
from memconsole.engine import languages
from memconsole.engine.comparing import premises, reading
from memconsole.engine.comparing.premises import Ranked
from memconsole.engine.comparing.reading import Marked
from memconsole.engine.judge import Judge
from memconsole.engine.languages import Language
from memconsole.engine.relate import relations
from memconsole.text import exact, words
from memconsole.text.exact import Gap
from memconsole.text.split import Claim, split


class Selection(NamedTuple):
    """Those claims of a note that may serve as support."""

    claims: tuple[Claim, ...]
    whole: str = ""


Text = str | Selection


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
    missing: tuple[str, ...] = ()  # its words, or its heading, that the texts do not say
    replaced: tuple[tuple[str, str], ...] = ()  # its values that have another in their place, each with that other
    likeness: float = 0.0
    unsure: bool = False  # it may well be kept. The verdict says what it is if not.
    question: tuple[str, ...] = ()  # for a person, if unsure
    spans: tuple[Span, ...] = ()  # where the missing words stand in its text
    # How surely some of its words have others in their place, or nothing in their place.
    changed: float = 0.0
    omitted: float = 0.0
    left_out: tuple[Span, ...] = ()  # the words that surely have nothing in their place
    in_doubt: bool = False  # a second reading might find otherwise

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
    language: Language
    gaps: list[Gap] = field(default_factory=list)
    marked: Marked | None = None
    unsaid: float = 1.0
    changed: float = 0.0

    @property
    def closest(self) -> Claim:
        return self.ranked.sentences[0].claim

    @property
    def likeness(self) -> float:
        return self.ranked.likeness[self.ranked.sentences[0]]

    @property
    def bar(self) -> float:
        """Doubt that is spread over most of a claim's words is no false alarm about one of them."""
        is_lenient = self.marked and not self.marked.is_alone and self.marked.omitted_share < MOSTLY
        return MAY_BE_UNSAID_IN_A_PASSAGE if is_lenient else MAY_BE_UNSAID

    @property
    def surely_lacks(self) -> bool:
        return any(gap.is_certain for gap in self.gaps)

    @property
    def has_left_no_trace(self) -> bool:
        """No sentence is like it, and all of them together have few of its words."""
        said = " ".join(str(one.claim) for one in self.ranked.needed)
        return self.likeness < RECOGNISABLE and words.overlap(self.claim.text, said) < A_TRACE

    @property
    def in_doubt(self) -> bool:
        return bool(self.marked) and not self.gaps and reading.is_doubted(self.unsaid)

    @property
    def says_otherwise(self) -> bool:
        """Whether what is unsaid is likelier changed than omitted."""
        return self.changed > self.unsaid / 2


def question(claim: Claim, texts: Sequence[Text], asked: str = "follows") -> tuple[str, ...]:
    """What a person's ruling is filed under, with no text in it: a key for the claim, and the texts' digests."""
    wholes = (text if isinstance(text, str) else text.whole for text in texts)
    return digest(asked, claim.context, claim.text), *map(text_digest, wholes)


def compare(
    cases: Sequence[tuple[Claim, Sequence[Text]]],
    judge: Judge,
    *,
    related: float = RELATED,
    bystanders: Container[Claim] = (),
    twice: bool = True,
    in_full: bool = True,
) -> list[Support]:
    """How well each claim is supported by its texts.

    Claims in a row that share one list of texts are a passage, and each is read beside the others.
    `bystanders` are sentences that were there all along. They can support a claim, but are not what it became.
    Without `twice`, a doubt gets no second reading. Without `in_full`, a claim that surely lacks something exact is
    not read for what else it lacks.
    """
    cases = _without_others_twins(cases, judge)
    settled = _verbatim(cases, judge)
    if all(settled):
        return list(filter(None, settled))
    opened = _open([case for case, support in zip(cases, settled, strict=True) if not support], judge)
    asked = [case for case in opened if in_full or not case.surely_lacks]
    passages = [list(group) for _, group in groupby(asked, lambda case: id(case.texts))]
    _judge([_for_the_judge(passage, related) for passage in passages], judge, twice)
    for passage in passages:
        _doubt_what_remains(passage)
    decided = iter([replace(_decide(case, bystanders), in_doubt=case.in_doubt) for case in opened])
    return [support or next(decided) for support in settled]


def one_edit_each(supports: Sequence[Support]) -> list[Support]:
    """A sentence is the edit of one claim. Another that it merely resembles, as a list's items do, was lost."""
    best: dict[Claim, float] = {}
    for support in supports:
        for sentence in support.sentences[:1]:
            best[sentence] = max(best.get(sentence, 0), support.likeness)

    def only_resembles(one: Support) -> bool:
        is_remote = one.verdict == Verdict.CHANGED and not one.unsure and one.likeness < RECOGNISABLE
        return bool(one.replaced or is_remote) and one.likeness < best[one.sentences[0]]

    return [Support(one.claim, Verdict.LOST) if only_resembles(one) else one for one in supports]


def _claims(text: Text) -> tuple[Claim, ...]:
    return split(text) if isinstance(text, str) else text.claims


def _without_others_twins(
    cases: Sequence[tuple[Claim, Sequence[Text]]], judge: Judge
) -> list[tuple[Claim, Sequence[Text]]]:
    """The judge reads a whole sentence with no heading, so it must not find its very words under another subject's."""
    pairs = ((claim, other) for claim, texts in cases for text in texts for other in _claims(text))
    twins = [(old, new) for old, new in pairs if old.is_spelled_in(new) and old.is_parted_from(new) and not old.subject]
    others = {pair for pair, is_own in zip(twins, relations.are_only_refiled(twins, judge), strict=True) if not is_own}
    doubted = {claim for claim, _ in others}

    def own(claim: Claim, text: Text) -> Selection:
        left = tuple(other for other in _claims(text) if (claim, other) not in others)
        return Selection(left, text if isinstance(text, str) else text.whole)

    return [(claim, [own(claim, text) for text in texts] if claim in doubted else texts) for claim, texts in cases]


def _verbatim(cases: Sequence[tuple[Claim, Sequence[Text]]], judge: Judge) -> list[Support | None]:
    """Settles the claims whose very sentence is there, in a place where it means the same."""
    twins = []
    for claim, texts in cases:
        found = [(other, at) for at, text in enumerate(texts) for other in _claims(text) if claim.is_spelled_in(other)]
        twins.append(min(found, key=lambda twin: not claim.is_filed_like(twin[0]), default=None))
    moves = [(claim, twin[0]) for (claim, _), twin in zip(cases, twins, strict=True) if twin]
    same = iter(relations.are_only_refiled(moves, judge))
    return [
        Support(claim, Verdict.KEPT, (twin[0],), (twin[1],), likeness=1.0)
        if twin and next(same)
        else (None if any(map(_claims, texts)) else Support(claim, Verdict.LOST))
        for (claim, texts), twin in zip(cases, twins, strict=True)
    ]


def _open(cases: list[tuple[Claim, Sequence[Text]]], judge: Judge) -> list[_Case]:
    rankings = premises.rank([(claim, list(map(_claims, texts))) for claim, texts in cases], judge.embed)
    opened = []
    for (claim, texts), ranked in zip(cases, rankings, strict=True):
        closest = ranked.sentences[0].claim.text
        language = languages.language_of(claim.text, closest)
        case = _Case(claim, texts, ranked, judge.ruling(question(claim, texts)), language)
        gaps_in = partial(exact.gaps, claim.text, closest=closest, with_names=language == Language.ENGLISH)
        # Most claims find all that is exact in their closest sentence, and then the many others need not be read.
        if not claim.is_code and gaps_in(closest):
            in_order = sorted(ranked.sentences, key=lambda one: one.position)
            case.gaps = gaps_in(" ".join(str(one.claim) for one in in_order))
        opened.append(case)
    return opened


def _for_the_judge(passage: list[_Case], related: float) -> list[_Case]:
    """In a passage that is like the texts, all is read: "Both were closed" may be said by the sentence before it."""
    usual = fmean(case.likeness for case in passage)
    return [case for case in passage if max(case.likeness, usual) >= related and _is_open(case)]


def _is_open(case: _Case) -> bool:
    """Code is kept only as it is spelled. Nor is there anything to read if one exact value gave way to another."""
    if case.claim.is_code or case.ruling or (case.surely_lacks and case.has_left_no_trace):
        return False
    edits = words.replacements(case.claim.text, case.closest.text) if case.surely_lacks else []
    return not (len(edits) == 1 and case.claim.text.replace(*edits[0]) == case.closest.text)


def _judge(passages: list[list[_Case]], judge: Judge, twice: bool) -> None:
    english = [[case for case in passage if case.language == Language.ENGLISH] for passage in passages]
    asked = [[(case.claim, case.ranked) for case in passage] for passage in english if passage]
    marks = reading.marked(asked, judge, twice)
    for case, marked in zip(chain(*english), marks, strict=True):
        case.marked, case.unsaid, case.changed = marked, marked.unsaid, marked.changed
    _judge_other_languages([case for case in chain(*passages) if case.language != Language.ENGLISH], judge)


def _judge_other_languages(cases: list[_Case], judge: Judge) -> None:
    """What no model reads is unsure."""
    pairs = [(reading.successor([(case.claim, case.ranked)], case.claim.text), case.claim.stated) for case in cases]
    foreign = [pair for pair, case in zip(pairs, cases, strict=True) if case.language == Language.FOREIGN]
    readings = languages.read_foreign(foreign, judge)
    for case, pair in zip(cases, pairs, strict=True):
        case.unsaid = MAY_BE_UNSAID
        if found := readings.get(pair):
            is_said = found.follows >= FOLLOWS_IN_ANOTHER_LANGUAGE
            case.unsaid, case.changed = 0.0 if is_said else max(1 - found.follows, MAY_BE_UNSAID), found.contradicted


def _doubt_what_remains(passage: list[_Case]) -> None:
    """The judge lets a sentence pass as implied by its neighbours. If most of them have gone, it needs its own heir."""
    if 2 * sum(case.surely_lacks or case.unsaid >= UNSAID for case in passage) > len(passage):
        for case in (case for case in passage if case.likeness < RECOGNISABLE):
            case.unsaid = max(case.unsaid, case.bar)


def _decide(case: _Case, bystanders: Container[Claim]) -> Support:
    claim, ranked = case.claim, case.ranked
    is_only_links = bool(exact.WIKI_LINK.search(claim.text)) and not words.content(exact.WIKI_LINK.sub("", claim.text))
    is_said = case.ruling is None and (case.unsaid < case.bar or is_only_links)
    if case.ruling or (is_said and not case.gaps):
        return _with_sentences(Support(claim, Verdict.KEPT), ranked.needed, ranked)

    marked = case.marked if case.marked and not is_said else Marked(claim)
    is_sure = case.unsaid >= UNSAID or marked.omitted_share >= MOSTLY or case.surely_lacks
    unsure = case.ruling is None and not is_sure
    support = replace(_with_missing_words(case, marked), unsure=unsure, changed=case.changed, omitted=marked.omitted)
    heirs = [one for one in ranked.sentences if unsure or one.claim not in bystanders]
    if not unsure and not (heirs and _is_left_in(heirs[0], case, marked)):
        return replace(support, likeness=ranked.likeness[heirs[0]] if heirs else 0.0)

    heir = heirs[0].claim
    replaced = _replaced(case, support, heir)
    is_shorter_code = claim.is_code and set(heir.text.splitlines()) < set(claim.text.splitlines())
    is_changed = bool(replaced) or (case.says_otherwise and not is_said) or (claim.is_code and not is_shorter_code)
    support = replace(support, verdict=Verdict.CHANGED if is_changed else Verdict.WEAKENED, replaced=tuple(replaced))
    support = _with_sentences(support, [heirs[0], *(one for one in ranked.telling if one in heirs[1:])], ranked)
    weighed = dict.fromkeys(sentence.text_position for sentence in ranked.needed)
    return replace(support, question=question(claim, [case.texts[at] for at in weighed])) if unsure else support


def _is_left_in(heir: premises.PlacedSentence, case: _Case, marked: Marked) -> bool:
    """Whether enough of the claim is left to call it weakened or changed, and not lost."""
    if case.ranked.likeness[heir] >= RECOGNISABLE:
        return marked.omitted_share < MOSTLY
    return bool(case.marked) and heir == case.ranked.sentences[0] and marked.omitted_share < LARGELY


def _with_missing_words(case: _Case, marked: Marked) -> Support:
    claim = case.claim
    places = {gap.wanted: gap.place_in(claim.text) for gap in case.gaps}
    exact_ones = [span for span in places.values() if span]
    if claim.is_code:
        exact_ones = [(token.start, token.end) for token in words.absent(claim.text, case.closest.text)]
    spans = reading.phrases(claim.text, [*marked.spans, *exact_ones])
    left_out = reading.phrases(claim.text, marked.left_out)
    missing = [claim.subject] if marked.lacks_subject else []
    missing += [claim.text[start:end] for start, end in spans]
    missing += [wanted for wanted, span in places.items() if not span]
    return Support(claim, Verdict.LOST, missing=tuple(dict.fromkeys(missing)), spans=spans, left_out=left_out)


def _replaced(case: _Case, support: Support, heir: Claim) -> list[tuple[str, str]]:
    """The values that gave way to others. A word that was only reworded is not among the missing, and so not here."""
    claim = case.claim
    if heir.text == claim.text and heir.topic and claim.subject and heir.topic != claim.subject:
        return [(claim.subject, heir.topic)]
    edits = words.replacements(claim.text, heir.text)
    if case.marked:
        gone = support.missing if case.says_otherwise or case.gaps else ()
        edits = [(old, new) for old, new in edits if any(old in one or one in old for one in gone)]
    return edits or [(gap.wanted, gap.instead) for gap in case.gaps if gap.instead and heir == case.closest]


def _with_sentences(support: Support, sentences: list[premises.PlacedSentence], ranked: Ranked) -> Support:
    where = tuple(dict.fromkeys(sentence.text_position for sentence in sentences))
    claims = tuple(sentence.claim for sentence in sentences)
    return replace(support, sentences=claims, where=where, likeness=ranked.likeness[sentences[0]])
