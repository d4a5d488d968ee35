"""The stretch of time that a query names."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = rf"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS)})\.?"
_DAY, _YEAR = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
# The most exact first. A bare number is a year only after a preposition, since it may be a port or a count.
_DATES = [
    re.compile(rf"\b{shape}\b", re.I)
    for shape in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}",
        rf"{_MONTH} {_DAY}, ?{_YEAR}",
        rf"{_MONTH} {_DAY} {_YEAR}",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"on (?:the )?{_DAY} (?:of )?{_MONTH}",
        rf"on {_MONTH} {_DAY}",
        rf"(?:in|during|of|last) {_MONTH}",
        rf"(?:in|during|of) {_YEAR}",
    )
]
_RELATIVE = re.compile(r"\b(?:(today|yesterday)|(this|last) (week|month|year))\b", re.I)
# People tell of a thing a little before it happens, and for some days after.
TOLD_BEFORE, TOLD_AFTER = timedelta(days=1), timedelta(days=7)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    @property
    def told(self) -> tuple[datetime, datetime]:
        return self.start - TOLD_BEFORE, self.end + TOLD_AFTER


def period(query: str, now: datetime) -> Period | None:
    """In UTC. A date without a year is the latest such date."""
    for pattern in _DATES:
        if found := pattern.search(query):
            try:
                return _named(found.groupdict(), now)
            except ValueError:  # 31 February
                return None
    if found := _RELATIVE.search(query.lower()):
        today, unit = now.replace(hour=0, minute=0, second=0, microsecond=0), found[3] or "day"
        monday, first = today - timedelta(days=today.weekday()), today.replace(day=1)
        start = {"day": today, "week": monday, "month": first, "year": first.replace(month=1)}[unit]
        length = relativedelta(**{f"{unit}s": 1})  # type: ignore[arg-type]
        start -= length * (found[1] == "yesterday" or found[2] == "last")
        return Period(start, start + length)
    return None


def without_dates(query: str) -> str:
    """For finding its names: the May of "in May" is nobody."""
    for pattern in _DATES:
        query = pattern.sub("then", query)
    return query


def _named(parts: dict[str, str], now: datetime) -> Period:
    month = parts.get("month", "1").lower()
    number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
    start = datetime(int(parts.get("year", now.year)), number, int(parts.get("day", 1)), tzinfo=UTC)
    if "year" not in parts and start > now:
        start -= relativedelta(years=1)
    length = relativedelta(days=1) if "day" in parts else relativedelta(months=1 if "month" in parts else 12)
    return Period(start, start + length)
