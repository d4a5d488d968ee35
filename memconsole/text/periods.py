"""The stretch of time that a query names."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.parser import parse
from dateutil.relativedelta import relativedelta

from memconsole.text.calendar import DATE, MONTH, YEAR, YEARLESS

# The most exact first. A bare number is a year only after a preposition, since it may be a port or a count.
_DATES = {
    re.compile(rf"\b{shape}\b", re.I): length
    for shape, length in (
        (rf"({DATE})", relativedelta(days=1)),
        (rf"({MONTH},? (?:of )?{YEAR})", relativedelta(months=1)),
        (rf"on (?:the )?({YEARLESS})", relativedelta(days=1)),
        (rf"(?:in|during|of|last) ({MONTH})", relativedelta(months=1)),
        (rf"(?:in|during|of) ({YEAR})", relativedelta(years=1)),
    )
}
_RELATIVE = re.compile(r"\b(?:(today|yesterday)|(this|last) (week|month|year))\b", re.I)
# People tell of a thing a little before it happens, and for some days after.
TOLD_BEFORE, TOLD_AFTER = timedelta(days=1), timedelta(days=7)


class Period(NamedTuple):
    start: datetime
    end: datetime

    @property
    def told(self) -> tuple[datetime, datetime]:
        return self.start - TOLD_BEFORE, self.end + TOLD_AFTER


def period(query: str, now: datetime) -> Period | None:
    """In UTC. A date without a year is the latest such date."""
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, length in _DATES.items():
        if found := pattern.search(query):
            try:
                start = parse(found[1].replace(",", " "), default=today.replace(month=1, day=1))
            except ValueError:  # 31 February
                return None
            start -= relativedelta(years=start > now and not re.search(YEAR, found[1]))
            return Period(start, start + length)
    if found := _RELATIVE.search(query.lower()):
        unit = found[3] or "day"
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
