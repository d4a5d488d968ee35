"""Words such as "tomorrow", with the date that they meant written after them."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

from memconsole.text import calendar, verbs
from memconsole.text.tokens import CODE_SPAN

_WEEKDAYS = [full for _, full in calendar.WEEKDAYS]
_DAYS_AWAY = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_UNIT = r"day|week|month|year"
_RELATIVE = re.compile(
    rf"""{CODE_SPAN}
    | \b(?: (?P<day>{"|".join(_DAYS_AWAY).replace(" ", "[ ]")})
          | (?<!the[ ])(?P<which>last|this|next|on)[ ](?P<span>{"|".join(_WEEKDAYS)}|weekend|week|month|year)
          | in[ ](?P<ahead>\w+)[ ](?P<ahead_unit>{_UNIT})s?
          | (?P<ago>\w+)[ ](?P<ago_unit>{_UNIT})s?[ ]ago
        )\b(?!['’-]|,?[ ]\(?\d{{4}}|,?[ ](?:the[ ])?\d\d?(?:st|nd|rd|th|[ ](?-i:[A-Z])))""",
    re.I | re.X,
)
_WRITTEN_IN = re.compile(r" \((?:the week of )?\d{4}(?:-\d\d){0,2}(?: or \d{4}-\d\d-\d\d)?\)")


def with_dates(sentence: str, said_on: date) -> str:
    return _RELATIVE.sub(lambda found: f"{found[0]} ({day})" if (day := _meant(found, said_on)) else found[0], sentence)


def without_dates(sentence: str) -> str:
    return _WRITTEN_IN.sub("", sentence)


def _meant(found: re.Match[str], today: date) -> str:
    if found["day"]:
        return str(today + timedelta(_DAYS_AWAY[found["day"].lower()]))
    is_over = any(map(verbs.is_past, verbs.finite(found.string[: found.start()])[:1]))
    if found["span"]:
        return _named(found["which"].lower(), found["span"].lower(), today, is_over=is_over)
    if found["ago"]:
        return _counted(found["ago"], found["ago_unit"], today, sign=-1)
    if found["ahead"] and not is_over:  # "I read it in two days" is how long it took
        return _counted(found["ahead"], found["ahead_unit"], today, sign=1)
    return ""


def _named(which: str, span: str, today: date, *, is_over: bool) -> str:
    step = {"last": -1, "next": 1}.get(which, 0)
    if span in ("week", "month", "year"):
        return "" if which == "on" else _shifted(today, span, step, span)
    weekday = _WEEKDAYS.index("saturday" if span == "weekend" else span)
    if which == "last" or (is_over and not step):
        return str(today - timedelta((today.weekday() - weekday - 1) % 7 + 1))
    if span == "weekend":
        return str(today + timedelta(weekday - today.weekday() + 7 * step))
    coming = today + timedelta((weekday - today.weekday() - step) % 7 + step)
    # On a Monday, people differ over "next Friday".
    is_ambiguous = which == "next" and coming.isocalendar().week == today.isocalendar().week
    return f"{coming} or {coming + timedelta(7)}" if is_ambiguous else str(coming)


def _counted(count: str, unit: str, today: date, *, sign: int) -> str:
    figure = "1" if count.lower() in ("a", "an") else alpha2digit(count.lower(), "en", threshold=0)
    if not re.fullmatch(r"[0-9]{1,3}", figure):
        return ""
    unit = unit.lower()
    return _shifted(today, unit, sign * int(figure), "day" if unit == "week" else unit)


def _shifted(day: date, unit: str, count: int, precision: str) -> str:
    day += relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]
    if precision == "week":
        return f"the week of {day - timedelta(day.weekday())}"
    return str(day)[: {"day": 10, "month": 7, "year": 4}[precision]]
