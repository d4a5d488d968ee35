"""Dates as people write them."""

import re
import warnings
from datetime import UTC, datetime

from dateutil import parser

from memconsole.core.errors import InvalidInput

# Two defaults that differ in every part show which parts the text leaves out.
_DEFAULTS = (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 2, tzinfo=UTC))
# Unix times, in seconds or milliseconds, from 1973 on.
_UNIX = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")


def read_time(value: object, field: str) -> datetime:
    """A time without an offset is UTC. A date that reads two ways is refused."""
    text = str(value).strip()
    if _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 10**11 else 1), UTC)
    advice = "Write it as 2026-03-09 or 2026-03-09T20:30:00Z."
    day_may_lead = not re.match(r"\d{4}", text)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            readings = {
                parser.parse(text, default=default, dayfirst=day_first and day_may_lead).astimezone(UTC)
                for default in _DEFAULTS
                for day_first in (False, True)
            }
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        raise InvalidInput(f"{field} {text[:40]!r} is not a date. {advice}") from None
    if len(readings) > 1:
        raise InvalidInput(f"{field} {text[:40]!r} can be read as more than one date. {advice}")
    return readings.pop()
