"""Dates as people write them."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, time
from typing import Any

from dateutil import parser

from memconsole.core.errors import InvalidInput
from memconsole.files.formats.mapping import DateOrder

# Two defaults that differ in every part show which parts the text leaves out.
_DEFAULTS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 2, tzinfo=UTC))
# Unix times, in seconds or milliseconds, from 1973 on.
_UNIX = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")
# Any other bare number but 20260309 may be a year, a day's number or a spreadsheet's serial.
_NUMBER = re.compile(r"(?!\d{8}$|\d{14}$)[\d,]+(\.\d+)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T.*)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
# dateutil reads the sign of GMT+2 as POSIX does, which is the opposite of what people and JavaScript mean.
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z ]+\)$")
_HAS_CLOCK = re.compile(r"\d:\d\d|\dT\d|\d{9}|\d ?[ap]\.?m\b", re.I)
# What databases write for "not yet" where a time cannot be null: a zero, or the last day that they can hold.
_NEVER = re.compile(r"0+(\.0+)?$|-1$|0000-00-00|0001-01-01|1970-01-01(?:[T ]00:00:00|$)|9999-|infinity$", re.I)
_LONGEST = 100
_ADVICE = "Write it as 2026-03-09 or 2026-03-09T20:30:00Z"


def order_of(values: Iterable[object]) -> DateOrder | None:
    """The order of day and month, if some of a file's dates show it (25/12/2026) and none shows the other."""
    found = [match for value in values if (match := _YEAR_LAST.search(str(value)[:_LONGEST]))]
    day_first = any(int(match[1]) > 12 and len(match[4]) == 4 for match in found)
    month_first = any(int(match[3]) > 12 and int(match[1]) <= 12 for match in found)
    return None if day_first == month_first else DateOrder.DAY_FIRST if day_first else DateOrder.MONTH_FIRST


def read_time(value: object, field: str, order: DateOrder | None = None) -> datetime:
    """A time without an offset is UTC. A date that reads two ways is refused."""
    text = " ".join(str(value).split())
    if _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 10**11 else 1), UTC)
    shown, numeric = f"{field} {text[:40]!r}", _YEAR_LAST.search(text[:_LONGEST])
    try:
        if len(text) > _LONGEST or _NUMBER.fullmatch(text):
            raise ValueError(text)
        readings = _readings(_NAMED_OFFSET.sub("", text), numeric, order)
    except (ValueError, ArithmeticError):
        raise InvalidInput(f"{shown} is not a date. {_ADVICE}.") from None
    except parser.UnknownTimezoneWarning:
        raise InvalidInput(f"{shown} names a time zone, and such names are ambiguous. {_ADVICE}.") from None
    if len(readings) > 1:
        remedy = ", or give the date order: day-first or month-first" if numeric else ""
        raise InvalidInput(f"{shown} can be read as more than one date. {_ADVICE}{remedy}.")
    if numeric and order and int(numeric[3 if order == DateOrder.DAY_FIRST else 1]) > 12:
        raise InvalidInput(f"{shown} is not a {order} date. {_ADVICE}.")
    return readings.pop()


def read_end(value: object, field: str, order: DateOrder | None = None) -> datetime:
    """A last day that is given without a time lasts to its end, as Mem0's expiration_date does."""
    moment = read_time(value, field, order)
    return moment if _HAS_CLOCK.search(str(value)) else datetime.combine(moment.date(), time.max, UTC)


def is_never(value: object) -> bool:
    return bool(_NEVER.match(str(value).strip()))


def _readings(text: str, numeric: re.Match[str] | None, order: DateOrder | None) -> set[datetime]:
    if _ISO.fullmatch(text) and text.isascii():
        exact = parser.isoparse(text)
        return {exact.replace(tzinfo=exact.tzinfo or UTC).astimezone(UTC)}
    ways: list[dict[str, Any]] = [{"dayfirst": order == DateOrder.DAY_FIRST and bool(numeric)}]
    if numeric and not order:
        ways += [{"dayfirst": True}, {"yearfirst": True}]
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        return {parser.parse(text, default=default, **way).astimezone(UTC) for default in _DEFAULTS for way in ways}
