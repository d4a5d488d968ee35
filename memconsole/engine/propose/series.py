"""Routine logs: entries that say the same again and again, apart from their time and their counters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby, pairwise
from statistics import median, quantiles
from uuid import UUID

from dateutil import parser

from memconsole.core.text import split_heading, with_heading
from memconsole.engine.judge import Judge
from memconsole.text import exact
from memconsole.text.split import Claim, facts, plain
from memconsole.text.statements import statement
from memconsole.text.tokens import CONTENT, Kind, is_english, tokenize

FEWEST_ENTRIES = 8  # fewer are not worth a person's decision
RECURS = 4  # a wording or a value that is seen this often is no incident
USUAL = 0.15  # the share of a series that must have a further sentence for that to be routine as well
ALIKE = 0.5  # cosine with the typical entry. Only these are put to the judge.
FOLLOWS = 0.9  # an incident taken for routine would be lost, so the judge must be sure
STEADY = 0.7  # a figure that stays the same from one entry to the next this often is a setting, and else a counter
FAR_OUT = 3  # interquartile ranges: Tukey's fence for a counter's outliers
STAMP_WITHIN = 30  # characters from the start of an entry: "Heartbeat at 06:30"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
_DATE = rf"\d{{4}}[-/]\d\d[-/]\d\d|\d{{1,2}}\ {_MONTH}(?:\ \d{{4}})?|{_MONTH}\ \d{{1,2}}(?![\d:])(?:,\ \d{{4}})?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[ap]m\b)?(?:\ ?(?:z|utc)\b)?|\d{1,2}\ ?[ap]m\b"
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?\ "
_STAMP = re.compile(rf"(?:\b(?:at|on)\ )?[\[(]?\b((?:{_DAY})?(?:{_DATE})(?:[t,\ ]+(?:{_CLOCK}))?|{_CLOCK})[\])]?", re.I)
_OPENING = re.compile(rf"\W*(?:(?:{_DATE})[t,\ ]+)?(?:{_CLOCK})", re.I)
_EDGES = " -–—:,|›"
_VALUE = re.compile(rf"{_DATE}|{_CLOCK}|\b(?=[a-z]*\d)(?=\d*[a-f])[\da-f]{{7,}}\b|(?<![\w.-])\d+(?:[.,]\d+)*", re.I)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


@dataclass(frozen=True)
class LogSentence:
    text: str

    @cached_property
    def wording(self) -> str:
        """Equal for two sentences that differ only in their values, their case and their punctuation."""
        return " ".join(re.findall(r"[^\s.,;:!–—()-]+", self.masked.lower()))

    @cached_property
    def masked(self) -> str:
        return _VALUE.sub("N", self.text)

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        """The sentence's figures, each with what it counts: the word after it, or else the one before."""
        found = []
        for value in _VALUE.finditer(self.text):
            after = [token for token in tokenize(self.text[value.end() :])[:1] if token.kind in CONTENT]
            before = [token for token in tokenize(self.text[: value.start()]) if token.kind == Kind.WORD][-1:]
            found.append((next((token.key for token in (*after, *before)), ""), value[0]))
        return found


@dataclass(frozen=True)
class LogLine:
    id: UUID
    at: datetime
    is_stamped: bool
    heading: str
    sentences: tuple[LogSentence, ...]

    @classmethod
    def read(cls, memory_id: UUID, text: str, observed_at: datetime) -> "LogLine":
        """Reads a memory as a log line. Stamps in its heading or at its start give its time, or else `observed_at`."""
        heading, body = split_heading(text)
        stamps = [found[1] for found in _STAMP.finditer(heading)]
        if (opening := _STAMP.search(body)) and opening.start() <= STAMP_WITHIN:
            stamps.append(opening[1])
            body = f"{body[: opening.start()].rstrip()} {body[opening.end() :].lstrip()}".replace(" :", ":")
        at = observed_at
        for stamp in stamps:
            with suppress(ValueError, OverflowError):  # "25:70" is no time
                at = parser.parse(stamp, default=at, ignoretz=True).replace(tzinfo=observed_at.tzinfo)
        body = re.sub(r"\*\* ?\*\*", "", body).strip(_EDGES)
        sentences = tuple(LogSentence(claim.text) for claim in facts(body))
        return cls(memory_id, at, bool(stamps), _STAMP.sub("", plain(heading)).strip(_EDGES), sentences)

    @property
    def wording(self) -> tuple[str, ...]:
        return (LogSentence(self.heading).wording, *(sentence.wording for sentence in self.sentences))

    @property
    def masked(self) -> str:
        return " ".join(sentence.masked for sentence in self.sentences)


@dataclass(frozen=True)
class Series:
    routine: list[LogLine]  # in the order of time
    differing: list[LogLine]
    heading: str
    usual: list[LogSentence]


def is_logged(text: str) -> bool:
    """Whether it tells of one moment, and so of no state that a later note could outdate."""
    heading, body = split_heading(text)
    return bool(re.search(_CLOCK, heading, re.I) or _OPENING.match(body))


def is_dated(text: str) -> bool:
    """Whether it names a day of the calendar and its year, as a log's row or a status does."""
    return any(re.search(r"\d{4}", date) for date in re.findall(_DATE, text, re.I))


def without_times(text: str) -> str:
    return _STAMP.sub("", text)


def find(entries: Sequence[LogLine], judge: Judge) -> Iterator[Series]:
    """The entries are of one scope. The most frequent sentence starts each series."""
    left = sorted(entries, key=lambda entry: (entry.at, entry.id))
    saying = defaultdict(list)
    for entry in left:
        for wording in dict.fromkeys(sentence.wording for sentence in entry.sentences):
            saying[wording].append(entry)
    taken: set[UUID] = set()
    for wording in sorted(saying, key=lambda wording: -len(saying[wording])):
        seeds = [entry for entry in saying[wording] if entry.id not in taken]
        if len(seeds) < RECURS or not _is_a_log(seeds):
            continue
        series = _around(seeds, [entry for entry in left if entry.id not in taken], judge)
        if len(series.routine) >= FEWEST_ENTRIES:
            taken.update(entry.id for entry in series.routine)
            yield series


def summary(series: Series, entries: Sequence[LogLine]) -> str:
    """What the entries say, how often they were written, and the first and the last.

    Figures that differ become ranges, and are then listed with their times.
    """
    times = sorted(entry.at for entry in entries)
    first, last = (
        f"{at.day} {at:%B %Y}{f' at {at:%H:%M}' if at.hour or at.minute else ''}" for at in (times[0], times[-1])
    )
    seen = _values_of(entries)
    said = []
    for sentence in series.usual:
        ranges = iter([_range(seen[name] or [value]) for name, value in sentence.values])
        text = _VALUE.sub(lambda _: next(ranges), sentence.text)  # noqa: B023 (it is called at once)
        said.append(text if text[-1:] in ".!?" else f"{text}.")
    told = f"Logged {len(entries):,} times{_rhythm(times)}, from {first} to {last}."
    return with_heading(series.heading, f"{' '.join(said)}\n\n{told}{_each_time(entries, seen)}")


def _each_time(entries: Sequence[LogLine], seen: dict[str, list[str]]) -> str:
    """Each day's figures in order. Those of one entry have slashes between them."""
    days = []
    for day, own in groupby(sorted(entries, key=lambda entry: entry.at), key=lambda entry: entry.at.date()):
        figures = (
            [value for one in entry.sentences for name, value in one.values if len(set(seen[name])) > 1]
            for entry in own
        )
        if listed := ", ".join("/".join(values) for values in figures if values):
            days.append(f"{day.day} {day:%b}: {listed}")
    return f" The figures were, on {'; '.join(days)}." if days else ""


def _is_a_log(entries: list[LogLine]) -> bool:
    """Whether the entries carry their times, or were written one by one and at least daily.

    A table of facts does neither.
    """
    if 2 * sum(entry.is_stamped for entry in entries) > len(entries):
        return True
    first = statement(Claim(entries[0].sentences[0].text))
    if first and first.subject and first.subject[-1].kind == Kind.NUMBER:  # "Ticket 12 is closed" is one fact of many
        return False
    gap = median((later.at - earlier.at).total_seconds() for earlier, later in pairwise(entries))
    return timedelta(minutes=1) <= timedelta(seconds=gap) <= timedelta(hours=25)


def _around(seeds: list[LogLine], entries: list[LogLine], judge: Judge) -> Series:
    wordings = Counter(entry.wording for entry in seeds)
    typical = max(seeds, key=lambda entry: wordings[entry.wording])
    centre, *vectors = judge.embed([typical.masked, *(entry.masked for entry in entries)])
    near = [entry for entry, vector in zip(entries, vectors, strict=True) if vector @ centre >= ALIKE]
    usual = _usual(typical, near, judge)

    headings = Counter(entry.wording[0] for entry in near)
    others = {sentence.wording: sentence for entry in near for sentence in entry.sentences}
    said = {sentence.wording for sentence in (*usual, *_following(list(others.values()), usual, judge))}
    alike = [e for e in near if said.issuperset(e.wording[1:]) and (headings[e.wording[0]] >= RECURS or not e.heading)]
    unusual = _with_unusual_values(alike)
    routine = [entry for entry in alike if entry.id not in unusual]
    return Series(routine, [entry for entry in near if entry not in routine], typical.heading, usual)


def _usual(typical: LogLine, near: list[LogLine], judge: Judge) -> list[LogSentence]:
    """The typical entry's sentences, and any that often stands beside one of them and neither repeats nor denies it."""
    usual = list(typical.sentences)
    beside = [entry for entry in near if set(entry.wording[1:]) >= set(typical.wording[1:])]
    counts = Counter(wording for entry in beside for wording in set(entry.wording[1:]))
    for sentence in {sentence.wording: sentence for entry in beside for sentence in entry.sentences}.values():
        if counts[sentence.wording] >= max(RECURS, USUAL * len(near)) and sentence.wording not in typical.wording:
            (reading,) = judge.read([(typical.masked, sentence.masked)])
            usual += [sentence] if not reading.denies and reading.follows < FOLLOWS else []
    return usual


def _following(sentences: list[LogSentence], usual: list[LogSentence], judge: Judge) -> list[LogSentence]:
    """Returns the sentences that say nothing that the usual ones do not."""
    premise, known = " ".join(sentence.masked for sentence in usual), {sentence.wording for sentence in usual}
    asked = [one for one in sentences if one.wording not in known and is_english(one.text)]
    asked = [one for one in asked if not exact.gaps(one.masked, premise, premise)]
    readings = judge.read([(premise, sentence.masked) for sentence in asked])
    return [sentence for sentence, reading in zip(asked, readings, strict=True) if reading.follows >= FOLLOWS]


def _with_unusual_values(entries: list[LogLine]) -> set[UUID]:
    """The entries at which a setting changes, or a counter is far out."""
    histories = defaultdict(list)
    for entry in entries:
        for name, value in (value for sentence in entry.sentences for value in sentence.values):
            histories[name].append((entry.id, value))
    return {entry_id for history in histories.values() for entry_id in _unusual(history)}


def _unusual(history: list[tuple[UUID, str]]) -> Iterator[UUID]:
    values = [value for _, value in history]
    if len(values) < RECURS:
        yield from (entry_id for entry_id, _ in history)
    elif sum(earlier == later for earlier, later in pairwise(values)) >= STEADY * (len(values) - 1):
        setting = Counter(values[: 2 * RECURS]).most_common(1)[0][0]
        for value, same in groupby(history, key=lambda row: row[1]):
            run = [entry_id for entry_id, _ in same]
            if value != setting:  # all of a short spell, such as "3 errors", and the start of a lasting change
                yield from run if len(run) < FEWEST_ENTRIES else run[:1]
                setting = setting if len(run) < FEWEST_ENTRIES else value
    elif all(map(_NUMBER.fullmatch, values)):
        low, _, high = quantiles(map(_number, values), n=4)
        reach = FAR_OUT * (high - low)
        for entry_id, value in history:
            is_the_odd_zero = not _number(value) and values.count(value) < RECURS
            if is_the_odd_zero or not low - reach <= _number(value) <= high + reach:
                yield entry_id


def _values_of(entries: Sequence[LogLine]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.at):
        for name, value in (value for sentence in entry.sentences for value in sentence.values):
            values[name].append(value)
    return values


def _range(values: list[str]) -> str:
    distinct = list(dict.fromkeys(values))
    if len(distinct) <= 2:
        return " or ".join(distinct)
    if all(map(_NUMBER.fullmatch, distinct)):
        return f"{min(distinct, key=_number)} to {max(distinct, key=_number)}"
    return f"{values[-1]} (the latest)"


def _number(value: str) -> float:
    return float(value.replace(",", ""))


def _rhythm(times: list[datetime]) -> str:
    minutes = median((later - earlier).total_seconds() for earlier, later in pairwise(times)) / 60
    for unit, length in (("day", 24 * 60), ("hour", 60), ("minute", 1)):
        if minutes >= 0.9 * length:
            count = round(minutes / length)
            return f", about every {unit if count == 1 else f'{count} {unit}s'}"
    return ""
