"""Which field of a file holds which part of a note."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

# The parts that are read from one field each.
PARTS = ("time", "id", "user", "agent", "project", "source")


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

    def named(self) -> dict[str, str]:
        """Each part that is read from a field, with that field."""
        fields = {"text": ", ".join(self.text), **{part: getattr(self, part) for part in PARTS}}
        return {part: name for part, name in fields.items() if name}

    @classmethod
    def of(cls, given: "FieldMap | str | None") -> "FieldMap":
        """A string names the text field, or several with commas between them."""
        if isinstance(given, FieldMap):
            return given
        return cls(text=tuple(name.strip() for name in (given or "").split(",") if name.strip()))


@lru_cache(maxsize=10_000)
def spelling(name: str) -> str:
    """Field names match whatever their case and separators."""
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()


def first_of(wanted: Iterable[str], present: Iterable[str]) -> str | None:
    """The first wanted field that is present, as it is spelled there."""
    spelled = {spelling(name): name for name in present}
    return next((spelled[spelling(name)] for name in wanted if spelling(name) in spelled), None)
