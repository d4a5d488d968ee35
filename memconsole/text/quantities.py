"""The quantities in a text, by value and unit: 2500 g is 2.5 kg, and 19:15 is 7:15pm."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from dateutil.parser import ParserError, parse
from text_to_num import Token, find_numbers

from memconsole.text import calendar, lexicon

CLOCK, MONEY = "time of day", "money in "

_WORD = re.compile(r"[A-Za-z]+|[^\s-]")
_DATE = re.compile(r"(?<![\w/.`-])(?:\d{4}-\d\d-\d\d|\d\d?([/.])\d\d?\1\d{4})(?![\w/`-]|\.\w)")
_CLOCK = re.compile(calendar.TIME_OF_DAY)
_DIGITS = re.compile(r"(?:(?<![\w)%])[-−])?(?<![^\W_x.]|\.)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:st|nd|rd|th)?")
_MAGNITUDE = re.compile(rf"(?:{'|'.join(lexicon.MAGNITUDE_LETTERS)})\b| (?:{'|'.join(lexicon.MAGNITUDES)})\b")
_UNIT = re.compile(r"[ -]?([%$€£¥]|[°µ]?[A-Za-z]+)")
_PERIOD = re.compile(r"(?i)(?:\b(?:per|an?|each|every) |/)([a-z]+)\b|\b(hour|da|week|month|year)i?ly\b")
_CURRENCIES = {"dollar", "euro", "pound", "yen"}


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    number: str  # as written, since 3.1 and 3.10 are different versions
    dimension: str = ""
    size: float = 0.0  # in the dimension's base unit
    is_figure: bool = True  # written in digits. Words leave more ways to say it than code can read.

    def equals(self, other: "Quantity") -> bool:
        if self.dimension and self.dimension == other.dimension:
            return math.isclose(self.size, other.size)
        if self.dimension.startswith(MONEY) and other.dimension.startswith(MONEY):
            return False
        return bool(self.number) and self.number == other.number  # "5m" may be minutes, which the judge can tell


@lru_cache(maxsize=20_000)
def quantities(text: str) -> tuple[Quantity, ...]:
    times = list(map(_on_the_clock, _CLOCK.finditer(text)))
    text = _CLOCK.sub(lambda found: " " * len(found[0]), text)
    amounts = [_amount(text, *number) for number in (*_figures(text), *_number_words(text))]
    return (*times, *amounts, *_periods(text))


def with_dates_in_words(text: str) -> str:
    """Writes 2027-03-31 as 31 March 2027, which the judge reads better and whose parts can be compared.

    3/4/2027 has two readings, and stays as it is.
    """

    def in_words(found: re.Match[str]) -> str:
        try:
            readings = {parse(found[0], dayfirst=first and bool(found[1])) for first in (True, False)}
        except ParserError:
            return found[0]
        day = readings.pop()
        return found[0] if readings else f"{day.day} {day:%B} {day.year}"

    return _DATE.sub(in_words, text)


def time_of_day(text: str) -> tuple[int, int]:
    """The hour, from 0 to 23, and the minute."""
    text = {"noon": "12pm", "midnight": "12am"}.get(text.lower(), text.lower())
    hour, minute, *_ = [*map(int, re.findall(r"\d+", text)), 0]
    return hour % 12 + 12 * ("p" in text) if "m" in text else hour, minute


def _on_the_clock(found: re.Match[str]) -> Quantity:
    """Its number is what a clock's face shows, so that a bare "at 7" matches either half of the day."""
    hour, minute = time_of_day(found[0])
    number = f"{hour % 12 or 12}" + (f":{minute:02}" if minute else "")
    text = found[0].removesuffix(".")  # the last dot of "p.m." may end the sentence
    return Quantity(text, found.start(), number, CLOCK, 60 * hour + minute, is_figure=not text.isalpha())


def _figures(text: str) -> Iterator[tuple[int, int, str, bool]]:
    for found in _DIGITS.finditer(text):
        number, end = re.sub(r"[,a-z]|^0+(?=\d)|\.00$", "", found[0]).replace("−", "-"), found.end()
        if scale := _MAGNITUDE.match(text, end):
            factor = {**lexicon.MAGNITUDE_LETTERS, **lexicon.MAGNITUDES}[scale[0].strip()]
            number, end = f"{float(number) * factor:.0f}", scale.end()
        yield found.start(), end, number, True


class _Word(Token):
    def __init__(self, found: re.Match[str]) -> None:
        self.found = found

    def text(self) -> str:
        return self.found[0].lower()


def _number_words(text: str) -> Iterator[tuple[int, int, str, bool]]:
    words = [_Word(found) for found in _WORD.finditer(text)]
    for number in find_numbers(words, "en", threshold=0):
        yield words[number.start].found.start(), words[number.end - 1].found.end(), f"{number.value:.12g}", False


def _amount(text: str, start: int, end: int, number: str, is_figure: bool) -> Quantity:
    symbol, after = text[start - 1 : start], _UNIT.match(text, end)
    if symbol and symbol in "$€£¥":
        start, unit = start - 1, _unit(symbol)
    elif after and (unit := _unit(after[1])):
        end = after.end()
    else:
        return Quantity(text[start:end], start, number, is_figure=is_figure)
    return Quantity(text[start:end], start, number, *_measured(float(number), unit), is_figure)


def _periods(text: str) -> Iterator[Quantity]:
    """ "Per minute", "/min" and "hourly" are each one of a unit of time."""
    for found in _PERIOD.finditer(text):
        unit = _unit(found[1] or found[2].lower().replace("da", "day"))
        dimension, size = _measured(1, unit) if unit else ("", 0.0)
        if dimension == "second":
            yield Quantity(found[0], found.start(), "", dimension, size, is_figure=False)


def _measured(number: float, unit: str) -> tuple[str, float]:
    if unit in _CURRENCIES:
        return MONEY + unit, number
    root = _registry().Quantity(number, unit).to_root_units()
    return str(root.units), float(root.magnitude)


@lru_cache(maxsize=20_000)
def _unit(word: str) -> str:
    """The unit's name, or "" if the word is none. Pint would read "in", "as" and "at" as units."""
    if lexicon.UNITS.get(word.lower()) in _CURRENCIES:
        return lexicon.UNITS[word.lower()]
    if word.lower() in lexicon.FUNCTION_WORDS and len(word) + (word == "a") > 1:
        return ""
    if re.fullmatch(r"[kmgt]b|KB", word):  # people type bytes in any case
        word = word.upper().replace("K", "k")
    names = _registry().parse_unit_name(word) or _registry().parse_unit_name(word.lower())
    return "".join(names[0][:2]) if names else ""


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    registry: Any = UnitRegistry()
    registry.define("@alias week = wk")
    registry.define("@alias month = mo")
    return registry
