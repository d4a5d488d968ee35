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
from memconsole.files.formats import embeddings, lead_ins, listed_rows, marks, separators, succession, titles
from memconsole.files.formats.dates import is_never, order_of, read_end, read_time
from memconsole.files.formats.mapping import PARTS, TRUTH, FieldMap, Fields, first_of, is_blank, spelling, value_of
from memconsole.files.formats.rows import Format, Parsed
from memconsole.files.formats.succession import Marked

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
    "valid_until": ("valid_until", "valid_to", "valid_through", "effective_to", "effective_until"),
}
SCOPE_PARTS = ("user", "agent", "project")

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Record:
    line: int
    fields: Fields = field(default_factory=dict)
    refusal: str = ""
    headings: tuple[str, ...] = ()  # the titles of the groups that it is in


@dataclass(frozen=True)
class Dialect:
    """How one program's export differs from the usual."""

    format: Format | None = None
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # For records that are not one text each. It gives records with the usual names, or none if there is no memory.
    reshape: Callable[[Fields], list[Fields]] | None = None

    def wanted(self, mapping: FieldMap) -> dict[str, tuple[str, ...]]:
        """The names that each part's field may have: as the user gives them, or else as this program does."""
        given = {part: getattr(mapping, part) for part in ("title", *PARTS)}
        chosen = {part: (name,) if name else () for part, name in given.items() if name is not None}
        usual = {**NAMES, "title": titles.NAMES, **self.names}
        return usual | chosen | {"text": mapping.text or usual["text"]}


def read(parsed: Parsed, records: Sequence[Record], mapping: FieldMap, dialect: Dialect) -> Parsed:
    parsed.format = dialect.format or parsed.format
    present = list(dict.fromkeys(name for record in records for name in record.fields))
    if dialect.reshape:
        mapping = replace(mapping, text=())
    else:
        parsed.fields = present
        if whole := first_of([",".join(mapping.text)], present):  # a name with a comma of its own
            mapping = replace(mapping, text=(whole,))
        named = [*mapping.text, *filter(None, (getattr(mapping, part) for part in ("title", *PARTS)))]
        if present and (absent := [name for name in named if not first_of([name], present)]):
            known = ", ".join(present)[:200]
            return parsed.refuse(records[0].line, f"No row has {absent[0]!r}, so none was read. The fields: {known!r}.")
    wanted = dialect.wanted(mapping)
    columns = [first_of([name], present) for part in ("time", "expires_at", "valid_until") for name in wanted[part]]
    times = (record.fields.get(column) for record in records for column in filter(None, columns))
    mapping = replace(mapping, date_order=mapping.date_order or order_of(times))
    parsed.mapping = _detected(mapping, wanted, parsed.fields)
    rows, vectors = list[Marked](), set[str]()
    for record in records:
        try:
            if record.refusal:
                raise InvalidInput(record.refusal)
            kept = embeddings.without(record.fields, vectors)
            shaped = dialect.reshape(kept) if dialect.reshape else [kept]
            readings = (_Reading(dict(fields), mapping, dialect, wanted) for fields in shaped)
            rows += [row for reading in readings for row in reading.rows(parsed.file, record)]
            if not shaped:
                parsed.remark(record.line, "This row holds no memory.")
        except InvalidInput as error:
            parsed.refuse(record.line, str(error))
        except RecursionError:
            parsed.refuse(record.line, "The row is nested too deeply.")
    if vectors:
        parsed.remark(records[0].line, f"The embeddings were left out: {', '.join(sorted(vectors))[:200]}.")
    succession.settle(parsed, rows)
    listed_rows.join(parsed)
    return parsed


def _detected(mapping: FieldMap, wanted: dict[str, tuple[str, ...]], present: list[str]) -> FieldMap:
    parts: dict[str, Any] = {part: first_of(wanted[part], present) for part in PARTS}
    title = ", ".join(titles.fields_of(present, wanted["title"]))
    text = first_of(wanted["text"], present) or (first_of(titles.BODIES, present) if title else None)
    return replace(mapping, text=mapping.text or ((text,) if text else ()), title=title, **parts)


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
    wanted: dict[str, tuple[str, ...]]

    def rows(self, file: str, record: Record) -> list[Marked]:
        found = marks.read(self.rest, self.mapping.date_order, apart_from=self.dialect.names.get("valid_until", ()))
        original_id, scope = self._label("id"), self._scope()
        row = Marked(record.line, marks.as_id(original_id), scope, found)
        try:
            if name := self._field("time"):
                row.observed_at = read_time(self._value("time", name), name, self.mapping.date_order)
            return [replace(row, note=note) for note in self._notes(file, record, original_id, row)]
        except InvalidInput:
            if not found.fate:
                raise
            return [row]  # a row that is gone need not be readable

    def _notes(self, file: str, record: Record, original_id: str | int, row: Marked) -> list[Note]:
        """Returns the record's note, or one for each entry of a text that has § between its entries."""
        sources = [*filter(None, [self._source()]), *self._take("sources", list[Any]())]
        whole = self._text(has_title=bool(record.headings or self._titles()))
        path = [*record.headings, *self._titles()] if self.mapping.title != "" else []
        cited, (first, *others) = list(map(_citation, sources)), separators.texts(whole)

        def wording(text: str) -> Fields:
            return {"text": titles.headed(text, path), "sources": [cite(file, record.line, text, original_id), *cited]}

        note = Note(
            **wording(first),
            observed_at=row.observed_at,
            expires_at=self._end("expires_at"),
            valid_until=self._end("valid_until"),
            scope=row.scope,
            type=self._take("type", MemoryType.FACT),
            priority=self._take("priority", Priority.NORMAL),
            confidence=self._take("confidence", 1.0),
            pinned=self._take("pinned", False),
            durable=self._take("durable", True),
            key=self._take("key", ""),
            tags=[str(tag) for tag in self._take(self._field("tags") or "tags", list[Any]()) if str(tag).strip()],
            metadata=self._metadata({"id": original_id} if original_id != "" else {}),
        )
        return [note, *(replace(note, **wording(text)) for text in others)]

    def _find(self, *names: str) -> str | None:
        return first_of(names, (name for name, value in self.rest.items() if value not in (None, "")))

    def _field(self, part: str) -> str | None:
        """The part's field, if this record gives it a value."""
        for wanted in self.wanted[part]:
            name = self._find(wanted)
            if name and not (isinstance(self.rest[name], str) and is_blank(self.rest[name])):
                return name
        return None

    def _value(self, part: str, name: str) -> Any:
        """A field that only stands in for a part, as Mem0's run_id does for the project, stays under its own name."""
        stands_in = part in self.dialect.names and part != "id"
        return self.rest[name] if stands_in else self.rest.pop(name)

    def _titles(self) -> list[str]:
        """Returns the record's titles. They stay in the metadata too, where a filter can find them."""
        own = titles.of(self.rest, self.wanted["title"])
        nested = titles.unpacked(value_of(self.rest, "metadata"))
        is_automatic = self.mapping.title is None and isinstance(nested, dict)
        return own or (titles.of(nested, titles.IN_METADATA) if is_automatic else [])

    def _text(self, *, has_title: bool) -> str:
        wanted = self.wanted["text"]
        names = list(dict.fromkeys(name for name in map(self._find, wanted) if name))
        if has_title and not self.mapping.text and not first_of(wanted, self.rest):
            names = [name for name in map(self._find, titles.BODIES) if name] or self._only_list()
        if not names:
            others = ", ".join(name for name, value in self.rest.items() if isinstance(value, str) and value)
            if blank := first_of(wanted, self.rest):
                raise InvalidInput(f"{blank} is empty.")
            advice = (
                f"Name the text field, or several: this row has {others[:200]!r}." if others else "The row has no text."
            )
            raise InvalidInput(f"No text in {' or '.join(wanted)}. {advice}")
        names = names if self.mapping.text else names[:1]
        text = "\n\n".join(map(self._spelled, names))
        lists = titles.lists_in(self.rest)
        if lists and (lead_ins.ends_in_colon(text) or first_of(["items"], lists)):
            text += f"\n{self._spelled(first_of(['items'], lists) or lists[0])}"
        return clean(text, ", ".join(names), limits.TEXT_CHARS)

    def _only_list(self) -> list[str]:
        """The field of a list that is all that the record says under its title."""
        lists = titles.lists_in(self.rest)
        known = [*lists, *titles.fields_of(self.rest)]
        others = (name for name, value in self.rest.items() if value and isinstance(value, str) and name not in known)
        return lists if len(lists) == 1 and all(map(marks.is_a_mark, others)) else []

    def _spelled(self, name: str) -> str:
        value = self.rest.pop(name)
        if titles.is_list(items := titles.unpacked(value)):
            return titles.as_bullets(items)
        if not isinstance(value, str):
            raise InvalidInput(f"{name} is not a string.")
        return value.strip()

    def _end(self, part: str) -> datetime | None:
        name = self._field(part)
        value = self._value(part, name) if name else None
        return read_end(value, name, self.mapping.date_order) if name and not is_never(value) else None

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
        given = self._take("scope", Fields())
        if unknown := given.keys() - set(SCOPE_PARTS):
            raise InvalidInput(f"scope has {min(unknown)[:40]!r}, but its parts are user, agent and project.")
        return ScopeKey(**{part: str(given.get(part) or self._label(part)) for part in SCOPE_PARTS})

    def _take(self, wanted: str, default: Kind) -> Kind:
        """The field's value, if it is of the default's kind."""
        name = self._find(wanted)
        value = _as(type(default), self.rest[name]) if name else None
        if not name or not isinstance(value, type(default)):
            return default
        del self.rest[name]
        return value

    def _metadata(self, taken: Fields) -> Fields:
        nested = self._take("metadata", Fields())
        own = {name: value for name, value in self.rest.items() if value not in (None, "", [])} | taken
        return {f"metadata.{name}" if name in own else name: value for name, value in nested.items()} | own


_FIGURE = re.compile(r"[^\d/#]{0,20}?(-?(?:\d{0,20}[.,])?\d{1,20}(?:[eE][-+]?\d+)?) ?(%?)[^\d/]{0,20}")


def _as(kind: type, value: Any) -> Any:
    """A table holds only strings, and some JSON does too. A value that is not of the kind is left as it is."""
    if issubclass(kind, Enum):
        return kind.__members__.get(str(value).strip().upper(), value)
    if kind is bool:
        return TRUTH.get(str(value).strip().casefold(), value)
    if kind is float and (figure := _FIGURE.fullmatch(unicodedata.normalize("NFKC", str(value)).strip())):
        return float(figure[1].replace(",", ".")) / (100 if figure[2] else 1)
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
