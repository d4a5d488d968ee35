"""Reading a note as an entry of a log: its time, its job, its wording and its figures."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from dateutil import parser

from memconsole.core.text import HEADING_SEPARATOR, split_heading
from memconsole.text import calendar
from memconsole.text.calendar import CLOCK
from memconsole.text.split import facts, plain
from memconsole.text.tokens import CONTENT, tokenize

STAMP_WITHIN = 30  # characters from the start of an entry: "Heartbeat at 06:30"

DATE = rf"{calendar.DATE}|(?:{calendar.YEARLESS})(?!:?\d)"
_DAY = rf"{calendar.WEEKDAY},? "
_STAMP = re.compile(rf"(?:\b(?:at|on)\ )?[\[(]?\b((?:{_DAY})?(?:{DATE})(?:[t,\ ]+(?:{CLOCK}))?|{CLOCK})[\])]?", re.I)
_OPENING = re.compile(rf"\W*(?:(?:{DATE})[t,\ ]+)?(?:{CLOCK})", re.I)
_EDGES = " -–—:,|›"
_VALUE = re.compile(rf"{DATE}|{CLOCK}|\b(?=[a-z]*\d)(?=\d*[a-f])[\da-f]{{7,}}\b|(?<![\w.-])\d+(?:[.,]\d+)*", re.I)


@dataclass(frozen=True)
class LogSentence:
    text: str

    @cached_property
    def masked(self) -> str:
        return _VALUE.sub("N", self.text)

    @cached_property
    def wording(self) -> str:
        """Equal for two sentences that differ only in their values, their case and their punctuation."""
        return " ".join(re.findall(r"[^\s.,;:!–—()-]+", self.masked.lower()))

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        """The sentence's figures, each with what it counts: the word after it, or else the one before."""
        found = []
        for value in _VALUE.finditer(self.text):
            after = re.match(r"%? ?([^\W\d]+)", self.text[value.end() :])
            named = [token.text for token in tokenize(after[1] if after else "") if token.kind in CONTENT]
            named += re.findall(r"[^\W\d]+", _VALUE.sub("", self.text[: value.start()]))[-1:]
            found.append((next(iter(named), "").lower(), value[0]))
        return found


@dataclass(frozen=True, eq=False)
class LogLine:
    text: str
    at: datetime
    is_stamped: bool
    job: LogSentence  # its heading, less the times and the day's title
    body: str  # less its time

    @cached_property
    def sentences(self) -> list[LogSentence]:
        return [LogSentence(claim.text) for claim in facts(self.body)]

    @property
    def wording(self) -> tuple[str, ...]:
        return tuple(sentence.wording for sentence in self.sentences)

    @property
    def masked(self) -> str:
        return " ".join(sentence.masked for sentence in self.sentences)

    @cached_property
    def figures(self) -> dict[str, str]:
        """By what each counts. A second of one name, as in "2.8/3.8 GB", is told from the first."""
        found: dict[str, str] = {}
        for name, value in (value for sentence in (self.job, *self.sentences) for value in sentence.values):
            while name in found:
                name += "'"
            found[name] = value
        return found


def read(text: str, observed_at: datetime) -> LogLine:
    """Stamps in its heading or at its start give its time, or else `observed_at`."""
    heading, body = split_heading(text)
    stamps = [found[1] for found in _STAMP.finditer(heading)]
    if (opening := _STAMP.search(body)) and opening.start() <= STAMP_WITHIN:
        stamps.append(opening[1])
        body = f"{body[: opening.start()].rstrip()} {body[opening.end() :].lstrip()}".replace(" :", ":")
    at = observed_at
    for stamp in stamps:
        with suppress(ValueError, OverflowError):  # "25:70" is no time
            at = parser.parse(stamp, default=at, ignoretz=True).replace(tzinfo=observed_at.tzinfo)
    labels = plain(heading).split(HEADING_SEPARATOR)
    is_a_days_title = is_dated(labels[0]) and not re.search(CLOCK, labels[0], re.I) and is_logged(text)
    job = " ".join(without_times(label).strip(_EDGES) for label in labels[is_a_days_title:]).strip()
    return LogLine(text, at, bool(stamps), LogSentence(job), re.sub(r"\*\* ?\*\*", "", body).strip(_EDGES))


@lru_cache(maxsize=20_000)
def is_logged(text: str) -> bool:
    """Whether it tells of one moment, and so of no state that a later note could outdate."""
    heading, body = split_heading(text)
    return bool(re.search(CLOCK, heading, re.I) or _OPENING.match(body))


def is_dated(text: str) -> bool:
    """Whether it names a day of the calendar and its year, as a log's row or a status does."""
    return any(re.search(r"\d{4}", date) for date in re.findall(DATE, text, re.I))


def without_times(text: str) -> str:
    return _STAMP.sub("", text)
