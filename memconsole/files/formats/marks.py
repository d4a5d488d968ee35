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
from memconsole.files.formats.mapping import TRUTH, DateOrder, Fields, first_of, is_blank, spelling, words_of
from memconsole.files.formats.titles import KEEPERS, unpacked


class Removal(StrEnum):
    DELETED = "deleted"  # someone took it out, so its text is not stored
    REPLACED = "replaced"  # it was true once, so it is history


# What stores call each fate, in a field's name (is_deleted, deletedAt, replaced_by) or as a status.
WORDS = {
    **dict.fromkeys(
        "deleted del deletion removed erased purged forgotten trash trashed tombstone tombstoned discarded retracted "
        "revoked archived inactive deactivated disabled".split(),
        Removal.DELETED,
    ),
    **dict.fromkeys(
        "superseded superceded replaced overwritten overridden merged invalid invalidated obsolete obsoleted outdated "
        "deprecated retired expired".split(),
        Removal.REPLACED,
    ),
}
# Flags that mark a row when they are false.
IN_FORCE = {"active": Removal.DELETED, "enabled": Removal.DELETED} | dict.fromkeys(
    ("current", "latest", "valid", "currentversion", "latestversion"), Removal.REPLACED
)
STATUS_WORDS = 3
# A merged pull request is news, and a merged row is gone. Only "merged_into" tells which of the two it is.
_ONLY_AS_A_POINTER = "merged"

_WORD = "|".join(sorted(WORDS, key=len, reverse=True))
_FLAG = re.compile(rf"(?:is|was|marked|markedas|markedfor|date|time)?(?:soft)?({_WORD})(?:flag)?")
_TIME = re.compile(rf"(?:soft)?({_WORD})(?:at|on|date|time|timestamp|ts)(?:utc|ms|epoch)?")
_POINTER = re.compile(rf"(?:is)?({_WORD})(?:by|with|into)(?:memory)?(?:id|ids|uuid)?")
_IN_FORCE = re.compile(rf"(?:is)?({'|'.join(IN_FORCE)})(?:flag)?")
_STATUS = re.compile(r"(?:lifecycle)?(?:status|state)|lifecycle|validity")
# Only these may come first: the status in payment_status is not the row's.
_OF_THE_ROW = re.compile("^(?:memory|record|row|entry|item|note|fact)")
_NEGATIONS = frozenset({"not", "non", "never", "no", "un"})
_EVENT = re.compile(r"(?:last)?(?:event|op|operation|action|change)(?:type)?|type")
_SUCCESSOR = re.compile(r"(?:successor|replacement|nextversion|newerversion)(?:memory)?id|successor")
_PREDECESSOR = re.compile(
    r"(?:super[sc]edes|replaces|overrides|invalidates|predecessor|previousversion)(?:memory)?(?:id|ids|uuid)?"
)
_DELETING, _UPDATING = ("delete", "deleted", "remove", "forget", "tombstone"), ("update", "updated", "replace")


class _Role(StrEnum):
    FLAG = "flag"
    TIME = "time"
    POINTER = "pointer"
    IN_FORCE = "in force"
    STATUS = "status"
    EVENT = "event"
    PREDECESSOR = "predecessor"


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
    denied = {word for _, value, role, word in given if role == _Role.FLAG and _truth(value) is False}
    marks = Marks(version=_version(fields))
    for name, value, role, word in given:
        if word not in denied and not first_of(apart_from, [name]):
            _apply(marks, name, value, role, word, order)
    return marks


def _flattened(fields: Fields) -> Fields:
    """Adds the fields of the row's inner objects, such as `metadata` or `links`.

    Its author's fields are not the row's.
    """
    nested: Fields = {}
    for name, value in fields.items():
        inner = unpacked(value)
        if isinstance(inner, dict) and not is_a_mark(name) and not _is_another_thing(name, inner):
            nested |= inner
    return nested | fields


def _is_another_thing(name: str, fields: Fields) -> bool:
    has_identity = first_of(["id", "uuid", "name"], fields) and not spelling(name).startswith("meta")
    return bool(has_identity) or not KEEPERS.isdisjoint(words_of(name))


def for_list(key: str) -> Fields:
    """The mark that a list's key, such as "archived" or "deleted_ids", sets on each row that it holds or names."""
    first, *others = words_of(key) or [""]
    return {first: True} if first in WORDS and len(others) <= 1 and _role(first) else {}


def is_a_mark(name: str) -> bool:
    return _role(name) is not None


@lru_cache(maxsize=10_000)
def _role(name: str) -> tuple[_Role, str] | None:
    outer, _, own = name.rpartition(".")  # a flattened table has metadata.deleted, and author.deleted
    if not KEEPERS.isdisjoint(words_of(outer)):
        return None
    spelled = _OF_THE_ROW.sub("", spelling(own))
    worded = {_Role.FLAG: _FLAG, _Role.TIME: _TIME, _Role.POINTER: _POINTER, _Role.IN_FORCE: _IN_FORCE}
    for role, pattern in worded.items():
        found = pattern.fullmatch(spelled)
        if found and (found[1] != _ONLY_AS_A_POINTER or "into" in spelled):
            return role, found[1]
    if _SUCCESSOR.fullmatch(spelled):
        return _Role.POINTER, "replaced"
    plain = {_Role.STATUS: _STATUS, _Role.EVENT: _EVENT, _Role.PREDECESSOR: _PREDECESSOR}
    return next(((role, "") for role, pattern in plain.items() if pattern.fullmatch(spelled)), None)


def _apply(marks: Marks, name: str, value: Any, role: _Role, word: str, order: DateOrder | None) -> None:
    by = f"its field {name[:40]}"
    if role == _Role.IN_FORCE and _truth(value) is False:
        marks.note(IN_FORCE[word], by)
    elif role == _Role.STATUS and (fate := _status(value)):
        marks.note(fate, by)
    elif role == _Role.EVENT and spelling(str(value)) in _DELETING:
        marks.note(Removal.DELETED, by)
        marks.is_event = True
    elif role == _Role.EVENT and spelling(str(value)) in _UPDATING and spelling(name) != "type":
        marks.is_event = True
    elif role == _Role.PREDECESSOR:
        marks.predecessors += _ids(value)
    elif role == _Role.POINTER and _truth(value) is not False and _ids(value):
        marks.note(WORDS[word], by)
        marks.successors += _ids(value)
    elif role in (_Role.FLAG, _Role.TIME) and _is_set(value, role):
        marks.note(WORDS[word], by)
        with suppress(InvalidInput):  # the mark holds even if its time cannot be read
            marks.at = marks.at or read_time(value, name, order)


def _is_set(value: Any, role: _Role) -> bool:
    """A flag may hold a time. Other text in it, as in "removed: the old filter", is part of the record."""
    if isinstance(value, dict):  # Go's nullable time says whether it is Valid, and MongoDB wraps a time in $date
        valid = first_of(["valid"], value)
        return bool(value[valid]) if valid else role == _Role.TIME
    if (truth := _truth(value)) is not None:
        return truth
    if is_never(value):
        return False
    return role == _Role.TIME or spelling(str(value)) in WORDS or bool(re.search(r"\d{4}|\d/\d", str(value)))


def _truth(value: Any) -> bool | None:
    text = str(value).strip().casefold()
    return TRUTH.get(
        text, {"t": True, "y": True, "x": True, "1.0": True, "f": False, "n": False, "0.0": False}.get(text)
    )


def _status(value: Any) -> Removal | None:
    """Its first words count, as in "in trash" and "superseded by 12"."""
    words = words_of(value)[:STATUS_WORDS] if isinstance(value, str) else []
    if not _NEGATIONS.isdisjoint(words):
        return None
    known = (word for word in words if word in WORDS and (word != _ONLY_AS_A_POINTER or "into" in words))
    return WORDS.get(next(known, ""))


def _ids(value: Any) -> list[str]:
    value = unpacked(value)
    if isinstance(value, dict):
        name = first_of(["id", "uuid"], value)
        value = value[name] if name else None
    values = value if isinstance(value, list) else re.split(r"[,;|]", str(value).strip("[]{}"))
    return [as_id(one) for one in values if not is_blank(one)]


def as_id(value: object) -> str:
    """A column of successors has gaps, so pandas and spreadsheets write its whole numbers as 2.0 or 2.00E+00."""
    text = unicodedata.normalize("NFKC", str(value)).strip(" '\"")
    is_number = re.fullmatch(r"\d{1,15}(?:\.\d+(?:[eE]\+?\d\d?)?|[eE]\+\d\d?)", text)
    return str(int(float(text))) if is_number and float(text).is_integer() else text


def _version(fields: Fields) -> int | None:
    name = first_of(["version", "revision"], fields)
    found = re.fullmatch(r"v?(\d{1,15})", str(fields[name]).strip()) if name else None
    return int(found[1]) if found else None
