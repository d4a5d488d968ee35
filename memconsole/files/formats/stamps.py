"""Finding the date that says when an entry was written: in a heading, on a line of its own, or at an end of an item."""

import re
from dataclasses import dataclass
from functools import lru_cache

from memconsole.files.formats import lead_ins
from memconsole.text.calendar import DATE, MONTH, WEEKDAY, YEAR, YEARLESS
from memconsole.text.filing import DATE_LABEL

# A stamp and the words around it fit in this, at either end of a text.
REACH = 160

# Some of these have two readings, or a year of two figures.
_WHOLE = (
    rf"{DATE}|\d\d?(?:-\d\d?-|/\d\d?/|\. ?\d\d?\. ?){YEAR}|\d\d?/\d\d?/\d\d"
    rf"|(?:{YEARLESS}),? ['’]\d\d|\d\d?-{MONTH}-\d\d"
)
# An offset needs the T or the seconds, since 10:00-11:00 is an hour's meeting.
_OFFSET = r"(?:Z| ?[+-]\d\d:?\d\d)"
_CLOCK = (
    rf"T(?P<iso>\d\d:\d\d(?::\d\d(?:\.\d+)?)?{_OFFSET}?)|[-T_](?P<packed>\d\d-?\d\d-?\d\d)Z?"
    rf"|,? (?:at |[-–—] )?(?P<clock>\d\d?:\d\d(?::\d\d{_OFFSET}?)?(?: ?[ap]m\b)?(?: ?(?:UTC|GMT|Z)\b(?:[+-][\d:]+)?)?)"
)
_STAMP = (
    rf"(?<![^\W_])(?<![./])(?:{WEEKDAY},? )?(?:(?P<day>{_WHOLE})|(?P<yearless>{YEARLESS}))"
    rf"(?:,? \(?{WEEKDAY}\)?)?(?:{_CLOCK})?(?![^\W_]|[./]\d)"
)
# Some labels count only straight before a date: "Observed: 3 failures" is a fact.
_LABEL = rf"(?:{DATE_LABEL}|as of|(?:date |last )?(?:noted|observed)(?: on| at)?)"
_OPENS, _CLOSES = r"(?:\[[ x]\] )?[^\w\n]{0,8}_{0,2}", r"[*_`\])]*"

_ANYWHERE = re.compile(_STAMP, re.I)
_ALONE = re.compile(rf"{_OPENS}(?:{_LABEL}[*_]*:?[*_]* )?[*_`\[(]*{_STAMP}[\W_]*", re.I)
# Not where the date is the sentence's subject: "20 May 2026 is the deadline".
_OPENING = re.compile(
    rf"{_OPENS}(?:(?:{_LABEL}|on)[*_]*:?[*_]* )?(?>{_STAMP})(?!{_CLOSES} (?:is|was|will|marks)\b)"
    rf"(?P<end>{_CLOSES}(?: ?[:,|]| [-–—]|[–—])|[\])*])?",
    re.I,
)
_CLOSING = re.compile(rf"(?:(?<!\])[(\[]|[.!?] [-–—]+ |[.!?] (?={_LABEL}))(?:{_LABEL}:? )?{_STAMP}[)\]*_.]*$", re.I)
_AFTER_A_LABEL = re.compile(rf"[^:(\n]{{1,60}} \({_STAMP}\)[*_]*:", re.I)
_CELL = re.compile(rf"(?:^|; )[*_]*(?:{_LABEL}|when|day|time|timestamp)[*_]*: [*_`]*{_STAMP}[*_`]*(?:; |$)", re.I)
# A heading's date after one of these is what the section is about.
_A_TERM = re.compile(r"\b(?:by|until|till|before|due|deadline|expires?|expiry|ends?)(?: on)?\W*$", re.I)
_PERIOD = re.compile(rf"[\W_]*(?:(?P<month>{MONTH},? {YEAR}|{YEAR}-\d\d)|(?P<packed>{YEAR}[01]\d[0-3]\d))[\W_]*", re.I)
_ANY_YEAR = re.compile(rf"(?<!\w){YEAR}(?!\w)")


@dataclass(frozen=True)
class Stamp:
    day: str  # as it is written
    clock: str = ""
    has_year: bool = True
    is_month: bool = False


def _stamp(found: re.Match[str]) -> Stamp:
    packed = re.findall(r"\d\d", found["packed"] or "")
    clock = found["iso"] or found["clock"] or ":".join(packed)
    return Stamp(found["day"] or found["yearless"], clock, has_year=bool(found["day"]))


def all_in(text: str) -> list[Stamp]:
    return list(map(_stamp, _ANYWHERE.finditer(text)))


@lru_cache(maxsize=1_000)
def in_heading(heading: str) -> tuple[Stamp, ...]:
    """The dates in a heading, wherever they stand. A month counts only if it is the whole heading."""
    if period := _PERIOD.fullmatch(heading[:REACH]):
        return (Stamp(period["month"] or period["packed"], is_month=bool(period["month"])),)
    found = _ANYWHERE.finditer(heading)
    return tuple(_stamp(one) for one in found if not _A_TERM.search(heading[: one.start()][-REACH:]))


def year_in(heading: str) -> str:
    found = _ANY_YEAR.search(heading)
    return found[0] if found else ""


def alone(line: str) -> Stamp | None:
    """The date of a line that says nothing else, such as "**Date:** 9 March 2026"."""
    found = _ALONE.fullmatch(lead_ins.unmarked(line.strip())) if len(line) <= REACH else None
    return _stamp(found) if found else None


def opening(line: str) -> Stamp | None:
    """The date that opens the text. Without a year it needs a mark after it: "May 3 people come?" has no date."""
    found = _OPENING.match(lead_ins.unmarked(line.strip())[:REACH])
    return _stamp(found) if found and (found["day"] or found["end"]) else None


def of_entry(text: str) -> Stamp | None:
    """The date that opens an item or a paragraph, closes it in brackets, or has a line or a table's cell in it."""
    lines = text.strip().split("\n")
    if stamp := opening(lines[0]) or next(filter(None, map(alone, lines)), None):
        return stamp
    closing = (_CLOSING.search(line.rstrip()[-REACH:]) for line in (lines[0], lines[-1]))
    found = _AFTER_A_LABEL.match(lines[0]) or _CELL.search(lines[0]) or next(filter(None, closing), None)
    return _stamp(found) if found else None
