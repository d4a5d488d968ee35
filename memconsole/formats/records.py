"""From records with named fields to notes, whether a table or JSON holds them."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from typing import Any, TypeVar

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.core.text import clean
from memconsole.core.vocabulary import Authority, MemoryType, Priority
from memconsole.formats.dates import order_of, read_time
from memconsole.formats.mapping import PARTS, FieldMap, first_of, spelling
from memconsole.formats.rows import Format, Parsed, Row

# The usual names of each part's field, in order of preference.
NAMES = {
    "text": ("text", "memory", "content", "fact", "note"),
    "time": ("observed_at", "timestamp", "ts", "created_at", "date", "time", "created", "updated_at"),
    "id": ("id", "uuid", "memory_id"),
    "user": ("user_id", "user"),
    "agent": ("agent_id", "agent"),
    "project": ("project_id", "project"),
    "source": ("source",),
    "tags": ("tags",),
    "expires_at": ("expires_at", "expiration_date"),
    "valid_until": ("valid_until",),
}
SCOPE_PARTS = ("user", "agent", "project")
# How exports and spreadsheets write a missing time or name.
BLANKS = frozenset({"", "null", "none", "nan", "nat", "n/a", "#n/a", "\\n", "-", "unknown"})
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

Fields = dict[str, Any]
E = TypeVar("E", bound=Enum)


@dataclass(frozen=True)
class Record:
    line: int
    fields: Fields = field(default_factory=dict)
    refusal: str = ""


@dataclass(frozen=True)
class Dialect:
    """How one program's export differs from the usual."""

    format: Format | None = None
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # For records that are not one text each. It gives records with the usual names, or none if there is no memory.
    reshape: Callable[[Fields], list[Fields]] | None = None

    def wanted(self, part: str, mapping: FieldMap) -> tuple[str, ...]:
        given = getattr(mapping, part) if part in PARTS else None
        if given is None:
            return self.names.get(part, NAMES[part])
        return (given,) if given else ()


def read(parsed: Parsed, records: Sequence[Record], mapping: FieldMap, dialect: Dialect) -> Parsed:
    parsed.format = dialect.format or parsed.format
    present = list(dict.fromkeys(name for record in records for name in record.fields))
    if dialect.reshape:
        mapping = replace(mapping, text=())
    else:
        parsed.fields = present
        if whole := first_of([",".join(mapping.text)], present):  # a name with a comma of its own
            mapping = replace(mapping, text=(whole,))
        named = [*mapping.text, *filter(None, (getattr(mapping, part) for part in PARTS))]
        if present and (absent := [name for name in named if not first_of([name], present)]):
            known = ", ".join(present)[:200]
            return parsed.refuse(records[0].line, f"No row has {absent[0]!r}, so none was read. The fields: {known!r}.")
    dated = (name for part in ("time", "expires_at", "valid_until") for name in dialect.wanted(part, mapping))
    columns = [column for name in dated if (column := first_of([name], present))]
    order = mapping.date_order or order_of(record.fields.get(column) for record in records for column in columns)
    mapping = replace(mapping, date_order=order)
    parsed.mapping = _detected(mapping, dialect, parsed.fields)
    for record in records:
        try:
            if record.refusal:
                raise InvalidInput(record.refusal)
            reshaped = dialect.reshape(record.fields) if dialect.reshape else [record.fields]
            notes = [_Reading(dict(fields), mapping, dialect).note(parsed.file, record.line) for fields in reshaped]
        except InvalidInput as error:
            parsed.refuse(record.line, str(error))
        except RecursionError:
            parsed.refuse(record.line, "The row is nested too deeply.")
        else:
            parsed.rows += [Row(parsed.file, record.line, note) for note in notes]
            if not notes:
                parsed.remark(record.line, "This row holds no memory.")
    return parsed


def _detected(mapping: FieldMap, dialect: Dialect, present: list[str]) -> FieldMap:
    text = first_of(dialect.wanted("text", mapping), present)
    parts: dict[str, Any] = {part: first_of(dialect.wanted(part, mapping), present) for part in PARTS}
    return replace(mapping, text=mapping.text or ((text,) if text else ()), **parts)


def cite(file: str, line: int, text: str, original_id: object = "") -> Citation:
    """The id is in the source too, since a note that folds into its twin keeps its sources and not its metadata."""
    ref = f"{file}#{original_id}" if original_id != "" else file
    return Citation(ref, quote=text, authority=Authority.DOCUMENT, line=line)


@dataclass
class _Reading:
    """One record. Whatever is not taken from it is kept as metadata."""

    rest: Fields
    mapping: FieldMap
    dialect: Dialect

    def note(self, file: str, line: int) -> Note:
        text, original_id = self._text(), self._label("id")
        sources = [*filter(None, [self._source()]), *self._take("sources", list, [])]
        return Note(
            text=text,
            observed_at=self._time("time"),
            expires_at=self._time("expires_at"),
            valid_until=self._time("valid_until"),
            scope=self._scope(),
            sources=[cite(file, line, text, original_id), *map(_citation, sources)],
            type=self._choice("type", MemoryType.FACT),
            priority=self._choice("priority", Priority.NORMAL),
            confidence=self._take("confidence", float, 1.0),
            pinned=self._take("pinned", bool, False),
            durable=self._take("durable", bool, True),
            key=self._take("key", str, ""),
            tags=[str(tag) for tag in self._take(self._field("tags") or "tags", list, []) if str(tag).strip()],
            metadata=self._metadata({"id": original_id} if original_id != "" else {}),
        )

    def _find(self, *names: str) -> str | None:
        return first_of(names, (name for name, value in self.rest.items() if value not in (None, "")))

    def _field(self, part: str) -> str | None:
        """The part's field, if this record gives it a value."""
        for wanted in self.dialect.wanted(part, self.mapping):
            name = self._find(wanted)
            if name and not (isinstance(self.rest[name], str) and self.rest[name].strip().casefold() in BLANKS):
                return name
        return None

    def _value(self, part: str, name: str) -> Any:
        """A field that only stands in for a part, as Mem0's run_id does for the project, stays under its own name."""
        stands_in = part in self.dialect.names and part != "id"
        return self.rest[name] if stands_in else self.rest.pop(name)

    def _text(self) -> str:
        wanted = self.mapping.text or self.dialect.wanted("text", self.mapping)
        names = list(dict.fromkeys(name for name in map(self._find, wanted) if name))
        if not names:
            others = ", ".join(name for name, value in self.rest.items() if isinstance(value, str) and value)
            if blank := first_of(wanted, self.rest):
                raise InvalidInput(f"{blank} is empty.")
            advice = (
                f"Name the text field, or several: this row has {others[:200]!r}." if others else "The row has no text."
            )
            raise InvalidInput(f"No text in {' or '.join(wanted)}. {advice}")
        texts = {name: self.rest.pop(name) for name in (names if self.mapping.text else names[:1])}
        for name, text in texts.items():
            if not isinstance(text, str):
                raise InvalidInput(f"{name} is not a string.")
        return clean("\n\n".join(map(str.strip, texts.values())), ", ".join(texts), limits.TEXT_CHARS)

    def _time(self, part: str) -> datetime | None:
        name = self._field(part)
        return read_time(self._value(part, name), name, self.mapping.date_order) if name else None

    def _label(self, part: str) -> str | int:
        name = self._field(part)
        if not name:
            return ""
        value = self.rest[name]
        if isinstance(value, dict | list | bool):
            if part in SCOPE_PARTS and spelling(name) != part:  # or one user's notes would be everyone's
                raise InvalidInput(f"{name} is neither a string nor a number.")
            return ""
        self._value(part, name)
        if isinstance(value, float):  # pandas writes whole numbers so once a column has a gap
            return int(value) if value.is_integer() else str(value)
        return value.strip() if isinstance(value, str) else value

    def _source(self) -> Any:
        name = self._field("source")
        value = self.rest[name] if name else None
        is_ref = isinstance(value, str) and len(value) <= limits.REF_CHARS
        return self.rest.pop(name) if name and (is_ref or (isinstance(value, dict) and value.get("ref"))) else None

    def _scope(self) -> ScopeKey:
        given = self._take("scope", dict, {})
        if unknown := given.keys() - set(SCOPE_PARTS):
            raise InvalidInput(f"scope has {min(unknown)[:40]!r}, but its parts are user, agent and project.")
        return ScopeKey(**{part: str(given.get(part) or self._label(part)) for part in SCOPE_PARTS})

    def _take(self, wanted: str, kind: type, default: Any) -> Any:
        name = self._find(wanted)
        value = _as(kind, self.rest[name]) if name else None
        if not name or not isinstance(value, kind):
            return default
        del self.rest[name]
        return value

    def _choice(self, wanted: str, default: E) -> E:
        name = self._find(wanted)
        choice = type(default).__members__.get(str(self.rest[name]).strip().upper()) if name else None
        if name and choice:
            del self.rest[name]
        return choice or default

    def _metadata(self, taken: Fields) -> Fields:
        nested = self._take("metadata", dict, {})
        own = {name: value for name, value in self.rest.items() if value not in (None, "", [])} | taken
        return {f"metadata.{name}" if name in own else name: value for name, value in nested.items()} | own


def _as(kind: type, value: Any) -> Any:
    """A table holds only strings, and some JSON does too. A value that is not of the kind is left as it is."""
    if kind is bool:
        return TRUTH.get(str(value).strip().casefold(), value)
    if kind is float and re.search(r"\d", text := unicodedata.normalize("NFKC", str(value)).strip()):
        with suppress(ValueError):
            return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    if kind in (list, dict) and isinstance(value, str):
        with suppress(ValueError):
            if value.lstrip()[:1] in ("[", "{"):
                return json.loads(value)
        if kind is list:
            return [item for part in re.split(r"[,;|]", value.strip("[]")) if (item := part.strip(" '\""))]
    return value


def _citation(source: Any) -> Citation:
    source = source if isinstance(source, dict) else {"ref": source}
    ref, quote, author = (str(source.get(part) or "") for part in ("ref", "quote", "author"))
    return Citation(ref, quote, author)
