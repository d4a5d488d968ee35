"""Which field of a file holds which part of a note."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

# The parts that are read from one field each.
PARTS = ("time", "id", "user", "agent", "project", "source")
# How exports and spreadsheets write a missing time or name.
BLANKS = frozenset({"", "null", "none", "nil", "nan", "nat", "n/a", "#n/a", "\\n", "-", "unknown", "undefined"})
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

Fields = dict[str, Any]


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class FieldMap:
    """For each part, a field's name, or None to go by the usual names, or "" to read it from no field."""

    text: tuple[str, ...] = ()  # several fields become the paragraphs of one note
    time: str | None = None
    id: str | None = None
    user: str | None = None
    agent: str | None = None
    project: str | None = None
    source: str | None = None
    date_order: DateOrder | None = None  # for dates such as 03/04/2026
    title: str | None = None  # by the usual names it may be several fields, and they head the note

    def named(self) -> dict[str, str]:
        """Each part that is read from a field, with that field."""
        fields = {"text": ", ".join(self.text), "title": self.title, **{part: getattr(self, part) for part in PARTS}}
        return {part: name for part, name in fields.items() if name}

    @classmethod
    def of(cls, given: str | None) -> "FieldMap":
        """From the name of the text field, or several with commas between them."""
        return cls(text=tuple(name.strip() for name in (given or "").split(",") if name.strip()))


@lru_cache(maxsize=10_000)
def spelling(name: str) -> str:
    """Field names match whatever their case and separators."""
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()


def words_of(name: str) -> list[str]:
    """Splits a field's name or a status into words, however they are joined: pageTitle, PAGE_TITLE, Page Title."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_blank(value: object) -> bool:
    return value.strip().casefold() in BLANKS if isinstance(value, str) else value in (None, [], {})


def first_of(wanted: Iterable[str], present: Iterable[str]) -> str | None:
    """The first wanted field that is present, as it is spelled there."""
    spelled = {spelling(name): name for name in present}
    return next((spelled[spelling(name)] for name in wanted if spelling(name) in spelled), None)


def value_of(fields: object, *wanted: str) -> Any:
    """The value of the first wanted field, however it is spelled. None if there is none, or this is no object."""
    return fields.get(first_of(wanted, fields)) if isinstance(fields, dict) else None
