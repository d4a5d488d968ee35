"""Routine logs: entries that say the same again and again, apart from their time, their wording and their counters.

A roll-up is the latest entry as it was written, and a few words on those before it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise
from statistics import median, quantiles

from memconsole.core.thresholds import ROUTINE_COSINE, STEADY, SURELY_ROUTINE
from memconsole.engine.judge import Judge
from memconsole.text import exact, verbs
from memconsole.text.logs import LogLine, LogSentence
from memconsole.text.tokens import Kind, is_english

FEWEST_ENTRIES = 8  # fewer are not worth a person's decision
RECURS = 3  # a wording or a value that is seen this often is no incident
FAR_OUT = 3  # interquartile ranges: Tukey's fence for a counter's outliers

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_ROLLED_UP = re.compile(r"Logged [\d,]+ times")

History = list[tuple[LogLine, str]]  # of one figure


@dataclass(frozen=True)
class Series:
    routine: list[LogLine]  # in the order of time
    usual: list[str]  # wordings, from which all that the entries say follows


def find(entries: Iterable[LogLine], judge: Judge) -> Iterator[Series]:
    """The entries are of one scope. The most frequent sentence of a job starts each series."""
    in_order = sorted((entry for entry in entries if not _ROLLED_UP.search(entry.body)), key=lambda entry: entry.at)
    by_job, saying = defaultdict(list), defaultdict(list)
    for entry in in_order:
        by_job[entry.job.wording].append(entry)
        for wording in dict.fromkeys(entry.wording):
            saying[entry.job.wording, wording].append(entry)
    taken: set[LogLine] = set()
    for (job, _), own in sorted(saying.items(), key=lambda item: -len(item[1])):
        seeds, left = ([entry for entry in some if entry not in taken] for some in (own, by_job[job]))
        if len(seeds) >= RECURS and len(left) >= FEWEST_ENTRIES and _is_a_log(seeds):
            series = _around(seeds, left, judge)
            if len(series.routine) >= FEWEST_ENTRIES:
                taken.update(series.routine)
                yield series


def summary(series: Series, entries: Sequence[LogLine]) -> str:
    """What is to follow the latest entry: how often it was logged, what else was said, and the figures that differ."""
    first, *_, latest = entries = sorted(entries, key=lambda entry: entry.at)
    since = f"{first.at.day} {first.at:%B %Y}{f' at {first.at:%H:%M}' if first.at.hour or first.at.minute else ''}"
    said = [f"Logged {len(entries):,} times{_rhythm(entries)}, since {since}."]
    last = {sentence.wording: sentence.text for entry in entries for sentence in entry.sentences}
    others = [last[wording].rstrip(".") for wording in series.usual if wording in last.keys() - latest.wording]
    said += [f"Earlier entries also said: {'; '.join(others)}."] if others else []
    for name, history in _histories(entries).items():
        if {value for _, value in history} != {latest.figures.get(name)}:
            days = groupby(history, key=lambda row: f"{row[0].at.day} {row[0].at:%b}")
            listed = "; ".join(f"{day}: {', '.join(value for _, value in rows)}" for day, rows in days)
            said.append(f"Figures{f' for {name}' if name else ''}, on {listed}.")
    return " ".join(said)


def _is_a_log(entries: list[LogLine]) -> bool:
    """Whether the entries carry their times, or were written one by one and at least daily.

    A table of facts does neither.
    """
    if 2 * sum(entry.is_stamped for entry in entries) > len(entries):
        return True
    subject = verbs.subject(entries[0].sentences[0].text)
    if subject and subject[-1].kind == Kind.NUMBER:  # "Ticket 12 is closed" is one fact of many
        return False
    return timedelta(minutes=1) <= _usual_gap(entries) <= timedelta(hours=25)


def _around(seeds: list[LogLine], entries: list[LogLine], judge: Judge) -> Series:
    wordings = Counter(entry.wording for entry in seeds)
    typical = max(seeds, key=lambda entry: wordings[entry.wording])
    centre, *vectors = judge.embed([typical.masked, *(entry.masked for entry in entries)])
    near = [entry for entry, vector in zip(entries, vectors, strict=True) if vector @ centre >= ROUTINE_COSINE]
    sentences = {sentence.wording: sentence for entry in near for sentence in entry.sentences}
    usual = [*typical.sentences, *_recurring(typical, near, sentences, judge)]
    said = {sentence.wording for sentence in (*usual, *_following(sentences.values(), usual, judge))}
    alike = [entry for entry in near if said.issuperset(entry.wording)]
    unusual = {entry for history in _histories(alike).values() for entry in _unusual(history)}
    return Series([entry for entry in alike if entry not in unusual], list(dict.fromkeys(one.wording for one in usual)))


def _recurring(
    typical: LogLine, near: list[LogLine], sentences: dict[str, LogSentence], judge: Judge
) -> list[LogSentence]:
    """The other things that are often said, and neither repeat nor deny the typical entry. The roll-up quotes them.

    One that has figures or is frequent may be another job's, so it must have stood beside the typical sentences.
    """
    counts = Counter(wording for entry in near for wording in dict.fromkeys(entry.wording))
    beside = {wording for entry in near if set(entry.wording) >= set(typical.wording) for wording in entry.wording}
    asked = [
        one
        for wording, one in sentences.items()
        if counts[wording] >= RECURS and wording not in typical.wording
        if wording in beside or (not one.values and counts[wording] < FEWEST_ENTRIES)
    ]
    readings = judge.read([(typical.masked, one.masked) for one in asked])
    return [one for one, read in zip(asked, readings, strict=True) if not read.denies and read.follows < SURELY_ROUTINE]


def _following(sentences: Iterable[LogSentence], usual: list[LogSentence], judge: Judge) -> list[LogSentence]:
    """Returns the sentences that say nothing that the usual ones do not."""
    premise, known = " ".join(sentence.masked for sentence in usual), {sentence.wording for sentence in usual}
    asked = [one for one in sentences if one.wording not in known and is_english(one.text)]
    asked = [one for one in asked if not exact.gaps(one.masked, premise, premise)]
    readings = judge.read([(premise, sentence.masked) for sentence in asked])
    return [sentence for sentence, reading in zip(asked, readings, strict=True) if reading.follows >= SURELY_ROUTINE]


def _histories(entries: Iterable[LogLine]) -> dict[str, History]:
    found = defaultdict(list)
    for entry in entries:
        for name, value in entry.figures.items():
            found[name].append((entry, value))
    return found


def _unusual(history: History) -> Iterator[LogLine]:
    """The entries at which a setting changes, or a counter is far out."""
    values = [value for _, value in history]
    if len(values) < RECURS:
        yield from (entry for entry, _ in history)
    elif sum(earlier == later for earlier, later in pairwise(values)) >= STEADY * (len(values) - 1):
        setting = Counter(values[:FEWEST_ENTRIES]).most_common(1)[0][0]
        for value, same in groupby(history, key=lambda row: row[1]):
            run = [entry for entry, _ in same]
            if value != setting:  # all of a short spell, such as "3 errors", and the start of a lasting change
                yield from run if len(run) < FEWEST_ENTRIES else run[:1]
                setting = setting if len(run) < FEWEST_ENTRIES else value
    elif all(map(_NUMBER.fullmatch, values)):
        low, _, high = quantiles(map(_number, values), n=4)
        reach = FAR_OUT * (high - low)
        for entry, value in history:
            is_the_odd_zero = not _number(value) and values.count(value) < RECURS
            if is_the_odd_zero or not low - reach <= _number(value) <= high + reach:
                yield entry


def _number(value: str) -> float:
    return float(value.replace(",", ""))


def _usual_gap(entries: Sequence[LogLine]) -> timedelta:
    return timedelta(seconds=median((later.at - earlier.at).total_seconds() for earlier, later in pairwise(entries)))


def _rhythm(entries: Sequence[LogLine]) -> str:
    for unit in ("day", "hour", "minute"):
        if (count := _usual_gap(entries) / timedelta(**{f"{unit}s": 1})) >= 0.9:
            return f", about every {unit if round(count) == 1 else f'{round(count)} {unit}s'}"
    return ""
