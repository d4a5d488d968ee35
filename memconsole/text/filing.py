"""Lines that say when an entry was written, where it came from or where it is kept, and nothing about the world."""

import re

from memconsole.core.text import split_heading
from memconsole.text import calendar

# Field names, as in front matter. Under any other label, such as "Deadline", a date is a fact.
DATE_LABEL = "date|(?:date |last )?(?:created|added|updated|modified|recorded|learned|logged|verified)(?: on| at)?"
_SOURCE_LABELS = "sources?|origin|provenance"
_OPENING = r"[\s>*_(\[-]*"
_LABELLED = re.compile(rf"{_OPENING}(?:(?P<date>{DATE_LABEL})|{_SOURCE_LABELS})[*_]*:[*_\s]*(?P<value>\S.*)", re.I)
# "Merged from: 3 entries (2026-02-01 to 2026-02-09)". With no date, "Ordered from: Acme" is a fact.
_DERIVED = re.compile(rf"{_OPENING}\w+e[dn] from[*_]*:[*_\s]*(?P<value>.*\d{{4}}-\d\d-\d\d.*)", re.I)
# What a heading is stamped with: a date in square brackets before it, or a date and a time in any brackets after it.
_STAMP = re.compile(r"(?:^|(?<=› ))\[\d{4}-\d\d-\d\d[\dTZ: .+-]*\] (?=[^›])| [(\[]\d{4}-\d\d-\d\d[T ]\d[\dZ:.+-]*[)\]]")
_A_DAY = re.compile(rf"{calendar.DATE}|{calendar.YEARLESS}|\b{calendar.YEAR}\b|\d+[/.]\d+[/.]\d\d", re.I)
# A longer value is a sentence that happens to follow such a label.
DATE_WORDS, SOURCE_WORDS = 6, 12

DATE, SOURCE = "date", "source"
INDEX_LINE = re.compile(r"\[[^\[\]]+\]\(([^():\s]+\.md)\)\s*(?:[—–:-]|$)")


def role(line: str) -> str:
    """DATE or SOURCE if the line looks like one, and else empty."""
    found = _DERIVED.fullmatch(line.rstrip()) or _LABELLED.fullmatch(line.rstrip())
    if found and found.groupdict().get("date"):
        return DATE if len(found["value"].split()) <= DATE_WORDS and _A_DAY.search(found["value"]) else ""
    return SOURCE if found and len(found["value"].split()) <= SOURCE_WORDS else ""


def is_index_line(note: str) -> bool:
    """It repeats its file on purpose, so neither can stand for the other."""
    return INDEX_LINE.match(split_heading(note)[1].lstrip()) is not None


def unstamped(heading: str) -> str:
    """The heading without its time stamp, which a merge changes without changing what the entry says."""
    return _STAMP.sub("", heading)
