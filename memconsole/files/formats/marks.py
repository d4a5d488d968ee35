"""How an export marks a row as deleted or replaced: by a flag, a time, a status, an event or another row's id."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

from memconsole.core.errors import InvalidInput
from memconsole.files.formats.dates import is_never, read_time
from memconsole.files.formats.mapping import TRUTH, DateOrder, Fields, first_of, is_blank, spelling, value_of, words_of
from memconsole.files.formats.titles import KEEPERS, unpacked


class Removal(StrEnum):
    DELETED = "deleted"  # someone took it out, so its text is not stored
    REPLACED = "replaced"  # it was true once, so it is history


# What stores call each fate, in a field's name (is_deleted, deletedAt, replaced_by) or as a status.
# A merged pull request is news, and a merged row is gone. Only "merged into" tells which of the two it is.
WORDS = dict.fromkeys(
    "deleted del deletion removed erased purged forgotten trash trashed tombstone tombstoned discarded retracted "
    "revoked archived inactive deactivated disabled".split(),
    Removal.DELETED,
) | dict.fromkeys(
    "superseded superceded replaced overwritten overridden invalid invalidated obsolete obsoleted outdated "
    "deprecated retired expired".split(),
    Removal.REPLACED,
)
STATUS_WORDS = 3

_WORD, _ID = "|".join(WORDS), "(?:memory)?(?:id|ids|uuid)?"
# The name of a field that marks its row, as `spelling` gives it. The group that matches says how to read its value.
_MARK = re.compile(
    rf"""(?:memory|record|row|entry|item|note|fact)?  # no other word: the status in payment_status is not the row's
    (?: (?:is|was|marked|markedas|markedfor|date|time)?(?:soft)?(?P<flag>{_WORD})(?:flag)?
      | (?:soft)?(?P<time>{_WORD})(?:at|on|date|time|timestamp|ts)(?:utc|ms|epoch)?
      | (?:is)?(?P<pointer>{_WORD}|merged(?=into))(?:by|with|into){_ID}
      | (?P<successor>(?:successor|replacement|nextversion|newerversion)(?:memory)?id|successor)
      | (?P<predecessor>super[sc]edes|replaces|overrides|invalidates|predecessor|previousversion){_ID}
      | (?:is)?(?:(?P<active>active|enabled)|(?P<latest>(?:current|latest)(?:version)?|valid))(?:flag)?
      | (?P<status>(?:lifecycle)?(?:status|state)|lifecycle|validity)
      | (?P<event>(?:last)?(?:event|op|operation|action|change)(?:type)?|type)
    )""",
    re.X,
)
_NEGATIONS = frozenset({"not", "non", "never", "no", "un"})
_DELETING, _UPDATING = ("delete", "deleted", "remove", "forget", "tombstone"), ("update", "updated", "replace")
_TRUTH = TRUTH | {"t": True, "y": True, "x": True, "1.0": True, "f": False, "n": False, "0.0": False}


@dataclass
class Marks:
    fate: Removal | None = None
    by: str = ""  # what says so
    at: datetime | None = None
    successors: list[str] = field(default_factory=list)
    predecessors: list[str] = field(default_factory=list)
    is_event: bool = False  # the row reports a deletion or an update of the earlier rows with its id
    version: int | None = None

    @property
    def reason(self) -> str:
        return f"Marked as {self.fate} by {self.by}."

    def note(self, fate: Removal, by: str) -> None:
        if self.fate is None or (fate == Removal.DELETED and self.fate != fate):
            self.fate, self.by = fate, by


def read(fields: Fields, order: DateOrder | None = None, apart_from: Sequence[str] = ()) -> Marks:
    """What a row's fields say of it. Those `apart_from` are read elsewhere."""
    fields = _flattened(fields)
    given = [(name, value, *kind) for name, value in fields.items() if (kind := _role(name)) and not is_blank(value)]
    # A row that was restored may keep the time of its deletion.
    denied = {word for _, value, role, word in given if role == "flag" and _truth(value) is False}
    version = re.fullmatch(r"v?(\d{1,15})", str(value_of(fields, "version", "revision")).strip())
    marks = Marks(version=int(version[1]) if version else None)
    for name, value, role, word in given:
        if word not in denied and not first_of(apart_from, [name]):
            _apply(marks, name, value, role, word, order)
    return marks


def _flattened(fields: Fields) -> Fields:
    """Adds the fields of the row's inner objects, such as `metadata` or `links`."""
    nested: Fields = {}
    for name, value in fields.items():
        inner = unpacked(value)
        if isinstance(inner, dict) and not is_a_mark(name) and not _is_another_thing(name, inner):
            nested |= inner
    return nested | fields


def _is_another_thing(name: str, fields: Fields) -> bool:
    """Its author's fields are not the row's."""
    has_identity = first_of(["id", "uuid", "name"], fields) and not spelling(name).startswith("meta")
    return bool(has_identity) or not KEEPERS.isdisjoint(words_of(name))


def for_list(key: str) -> Fields:
    """The mark that a list's key, such as "archived" or "deleted_ids", sets on each row that it holds or names."""
    first, *others = words_of(key) or [""]
    return {first: True} if first in WORDS and len(others) <= 1 else {}


def is_a_mark(name: str) -> bool:
    return _role(name) is not None


@lru_cache(maxsize=10_000)
def _role(name: str) -> tuple[str, str] | None:
    """The group of `_MARK` that the name has, and its word."""
    outer, _, own = name.rpartition(".")  # a flattened table has metadata.deleted, and author.deleted
    found = _MARK.fullmatch(spelling(own)) if KEEPERS.isdisjoint(words_of(outer)) else None
    return (found.lastgroup, found[found.lastgroup]) if found and found.lastgroup else None


def _apply(marks: Marks, name: str, value: Any, role: str, word: str, order: DateOrder | None) -> None:
    by, fate = f"its field {name[:40]}", WORDS.get(word, Removal.REPLACED)
    match role:
        case "active" | "latest" if _truth(value) is False:
            marks.note(Removal.DELETED if role == "active" else Removal.REPLACED, by)
        case "status" if status := _status(value):
            marks.note(status, by)
        case "event" if spelling(str(value)) in _DELETING:
            marks.note(Removal.DELETED, by)
            marks.is_event = True
        case "event" if spelling(str(value)) in _UPDATING and spelling(name) != "type":
            marks.is_event = True
        case "predecessor":
            marks.predecessors += _ids(value)
        case "pointer" | "successor" if _truth(value) is not False and _ids(value):
            marks.note(fate, by)
            marks.successors += _ids(value)
        case "flag" | "time" if _is_set(value, is_a_time=role == "time"):
            marks.note(fate, by)
            with suppress(InvalidInput):  # the mark holds even if its time cannot be read
                marks.at = marks.at or read_time(value, name, order)


def _is_set(value: Any, *, is_a_time: bool) -> bool:
    """A flag may hold a time. Other text in it, as in "removed: the old filter", is part of the record."""
    if isinstance(value, dict):  # Go's nullable time says whether it is Valid, and MongoDB wraps a time in $date
        return bool(value_of({"valid": is_a_time} | value, "valid"))
    if (truth := _truth(value)) is not None or is_never(value):
        return bool(truth)
    return is_a_time or spelling(str(value)) in (*WORDS, "merged") or bool(re.search(r"\d{4}|\d/\d", str(value)))


def _truth(value: Any) -> bool | None:
    return _TRUTH.get(str(value).strip().casefold())


def _status(value: Any) -> Removal | None:
    """Its first words count, as in "in trash" and "superseded by 12"."""
    words = words_of(value)[:STATUS_WORDS] if isinstance(value, str) else []
    known = WORDS | {"merged": Removal.REPLACED} if "into" in words else WORDS
    return next(filter(None, map(known.get, words)), None) if _NEGATIONS.isdisjoint(words) else None


def _ids(value: Any) -> list[str]:
    value = unpacked(value)
    value = value_of(value, "id", "uuid") if isinstance(value, dict) else value
    values = value if isinstance(value, list) else re.split(r"[,;|]", str(value).strip("[]{}"))
    return [as_id(one) for one in values if not is_blank(one)]


def as_id(value: object) -> str:
    """A column of successors has gaps, so pandas and spreadsheets write its whole numbers as 2.0 or 2.00E+00."""
    text = unicodedata.normalize("NFKC", str(value)).strip(" '\"")
    is_number = re.fullmatch(r"\d{1,15}(?:\.\d+(?:[eE]\+?\d\d?)?|[eE]\+\d\d?)", text)
    return str(int(float(text))) if is_number and float(text).is_integer() else text
