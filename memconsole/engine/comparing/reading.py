"""Having the judge read claims: which go together in a passage, and which of their words the other side lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from memconsole.core.errors import ModelUnavailable
from memconsole.core.text import Span
from memconsole.core.thresholds import DOUBTED, IN_DOUBT, LEFT_OUT, NAMED_SHARE
from memconsole.engine.comparing.premises import PlacedSentence, Ranked
from memconsole.engine.judge import Judge
from memconsole.ml.words import Mark
from memconsole.text import exact, words
from memconsole.text.excerpts import Excerpt, excerpt
from memconsole.text.split import Claim
from memconsole.text.tokens import Kind, tokenize

# Claims are read together up to this length, counting the sentences that they need. The judge was trained on as much.
PASSAGE_CHARS = 1_400
# The other side is filled up with related sentences until it is this much longer than the claims.
SPARE_CHARS = 300
ROUNDING = 0.0005  # of a score

Passage = Sequence[tuple[Claim, Ranked]]


@dataclass(frozen=True)
class Marked:
    """A claim's words, as the judge scored them."""

    claim: Claim
    words: Sequence[Mark] = ()  # placed in the claim's text
    subject: Sequence[Mark] = ()  # those of the heading that it depends on
    is_alone: bool = True  # no other claim was read with it

    @cached_property
    def unsaid(self) -> float:
        return max((mark.unsaid for mark in (*self.words, *self.subject)), default=0.0)

    @property
    def changed(self) -> float:
        return max((mark.changed for mark in (*self.words, *self.subject)), default=0.0)

    @property
    def omitted(self) -> float:
        """Of the words that are not in doubt between omitted and changed."""
        return max((mark.omitted for mark in (*self.words, *self.subject) if mark.changed < IN_DOUBT), default=0.0)

    @property
    def left_out(self) -> list[Span]:
        return [(mark.start, mark.end) for mark in self.words if mark.changed < IN_DOUBT and mark.omitted >= LEFT_OUT]

    @property
    def lacks_subject(self) -> bool:
        return any(map(self._is_named, self.subject))

    @property
    def spans(self) -> list[Span]:
        return [(mark.start, mark.end) for mark in self.words if self._is_named(mark)]

    @cached_property
    def omitted_share(self) -> float:
        """Of its content words."""
        omitted = [mark for mark in self.words if self._is_named(mark) and mark.omitted > mark.changed]
        content = words.content(self.claim.text)
        gone = sum(any(token.start <= mark.start < token.end for mark in omitted) for token in content)
        return gone / len(content) if content else float(bool(omitted))

    def _is_named(self, mark: Mark) -> bool:
        return mark.unsaid >= NAMED_SHARE * self.unsaid


def marked(passages: Sequence[Passage], judge: Judge, twice: bool) -> list[Marked]:
    """One for each claim, in order. The claims of a passage have their sentences from the same texts."""
    windows = [window for passage in passages for window in _windows(passage)]
    ours = [excerpt([claim for claim, _ in window]) for window in windows]
    pairs = [(written.text, successor(window, written.text)) for written, window in zip(ours, windows, strict=True)]
    marks = [own for own, _ in judge.mark(pairs)]
    found = list(map(_by_claim, windows, ours, marks))
    # A passage that has surely lost something fails whatever a second reading finds.
    worst = [max(one.unsaid for one in claims) for claims in found]
    doubted = [at for at, unsaid in enumerate(worst) if twice and is_doubted(unsaid)]
    with suppress(ModelUnavailable):  # with no network to fetch the large judge, the first reading stands
        for at, (again, _) in zip(doubted, judge.mark([pairs[at] for at in doubted], large=True), strict=True):
            found[at] = _by_claim(windows[at], ours[at], list(map(_mixed, marks[at], again)))
    return list(chain(*found))


def is_doubted(unsaid: float) -> bool:
    return DOUBTED[0] <= unsaid < DOUBTED[1]


def _by_claim(window: Passage, written: Excerpt, marks: Sequence[Mark]) -> list[Marked]:
    return [
        Marked(claim, _within(marks, span), _within(marks, labels.get(claim.subject, (0, 0))), len(window) == 1)
        for (claim, _), span, labels in zip(window, written.spans, written.label_spans, strict=True)
    ]


def _mixed(first: Mark, second: Mark) -> Mark:
    """The geometric mean, in which the surer reading counts for more."""
    small, large = np.array([[1 - one.unsaid, one.omitted, one.changed] for one in (first, second)]).clip(min=ROUNDING)
    mean = small**0.5 * large**0.5
    _, omitted, changed = (mean / mean.sum()).tolist()
    return first._replace(omitted=omitted, changed=changed)


def successor(window: Passage, ours: str) -> str:
    """What the claims are read against: all of a short text, or else the best sentences for each claim in turn."""
    chosen, room = _needed(window), min(2 * len(ours) + SPARE_CHARS, PASSAGE_CHARS)
    everything = {sentence for _, ranked in window for sentence in ranked.sentences}
    if _length(everything) <= room:
        chosen = everything
    for turn in zip_longest(*(ranked.further for _, ranked in window)):
        for sentence in filter(None, turn):
            if _length(chosen | {sentence}) <= len(ours) + SPARE_CHARS:
                chosen.add(sentence)
    in_order = sorted(chosen, key=lambda sentence: sentence.position)
    return exact.respelled(excerpt([sentence.claim for sentence in in_order]).text, ours)


def phrases(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """The spans widened to whole identifiers, and joined where only stops and small words lie between."""
    whole = [(token.start, token.end) for token in tokenize(text) if token.text[0] == "`" or token.kind == Kind.NUMBER]
    whole += [(token.start, token.end) for token in exact.identifiers(text)]
    touched = [(a, b) for a, b in whole if any(a < end and start < b for start, end in spans)]
    joined: list[Span] = []
    for start, end in sorted([*spans, *touched]):
        between = tokenize(text[joined[-1][1] : start]) if joined else ()
        if joined and all(token.kind in (Kind.STOP, Kind.FUNCTION) for token in between):
            start, end = joined[-1][0], max(joined.pop()[1], end)
        joined.append((start, end))
    return tuple(_with_its_brackets(text, span) for span in joined)


def _with_its_brackets(text: str, span: Span) -> Span:
    start, end = span
    unclosed = text.count("(", start, end) - text.count(")", start, end)
    if unclosed < 0 and text[start - 1 : start] == "(":
        return start - 1, end
    if unclosed > 0 and text[end : end + 1] == ")":
        return start, end + 1
    return span


def _windows(passage: Passage) -> Iterator[Passage]:
    window: list[tuple[Claim, Ranked]] = []
    for one in passage:
        longer = [*window, one]
        if window and sum(len(claim.text) for claim, _ in longer) + _length(_needed(longer)) > PASSAGE_CHARS:
            yield window
            longer = [one]
        window = longer
    yield window


def _needed(window: Passage) -> set[PlacedSentence]:
    return {sentence for _, ranked in window for sentence in ranked.telling}


def _length(sentences: set[PlacedSentence]) -> int:
    return sum(len(sentence.claim.text) for sentence in sentences)


def _within(marks: Sequence[Mark], span: Span) -> list[Mark]:
    start, end = span
    return [
        mark._replace(start=mark.start - start, end=mark.end - start) for mark in marks if start <= mark.start < end
    ]
