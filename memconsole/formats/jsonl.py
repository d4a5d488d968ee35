"""JSON Lines: one memory a line."""

import json
import re
from collections.abc import Iterator
from enum import Enum
from typing import Any, TypeVar

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.core.text import clean
from memconsole.core.vocabulary import Authority, MemoryType, Priority
from memconsole.formats.dates import read_time
from memconsole.formats.rows import Row

# In order of preference. Field names match whatever their case and separators.
TEXT_FIELDS = ("text", "memory", "content", "fact", "note")
TIME_FIELDS = ("observed_at", "timestamp", "ts", "created_at", "date", "time")
SCOPE_FIELDS = {"user": "user_id", "agent": "agent_id", "project": "project_id"}

E = TypeVar("E", bound=Enum)


def read(name: str, content: str, text_field: str | None = None) -> Iterator[Row]:
    if re.match(r"\s*(\[\s*[{\"]|\{\s*\n)", content):  # some of its lines would pass for rows
        yield Row(name, 1, refusal="This is one JSON document, so none of it was read. Write one object a line.")
        return
    for number, line in enumerate(content.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            yield Row(name, number, _note(_Record(line), name, number, text_field))
        except InvalidInput as error:
            yield Row(name, number, refusal=str(error))


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


class _Record:
    """A line's fields. Whatever is not taken is kept as metadata."""

    def __init__(self, line: str) -> None:
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            raise InvalidInput(f"Not JSON: {error.msg} at column {error.colno}. Each line holds one object.") from None
        except (RecursionError, ValueError):
            raise InvalidInput("The JSON is nested too deeply, or holds too long a number.") from None
        if not isinstance(value, dict | str):
            raise InvalidInput("Each line holds one JSON object, or one string.")
        self.rest: dict[str, Any] = value if isinstance(value, dict) else {"text": value}

    def find(self, *names: str) -> str | None:
        present = {_spelling(field): field for field, value in self.rest.items() if value not in (None, "")}
        return next((present[_spelling(name)] for name in names if _spelling(name) in present), None)

    def take(self, name: str, kind: Any, default: Any) -> Any:
        field = self.find(name)
        return self.rest.pop(field) if field and isinstance(self.rest[field], kind) else default

    def take_choice(self, name: str, default: E) -> E:
        field = self.find(name)
        choice = type(default).__members__.get(str(self.rest[field]).strip().upper()) if field else None
        if field and choice:
            del self.rest[field]
        return choice or default


def _note(record: _Record, file: str, line: int, text_field: str | None) -> Note:
    field = record.find(*([text_field] if text_field else TEXT_FIELDS))
    if not field:
        fields = ", ".join(name for name, value in record.rest.items() if isinstance(value, str) and value)
        raise InvalidInput(
            f"No text in {text_field or ' or '.join(TEXT_FIELDS)}. "
            + (f"Name the text field: this row has {fields[:200]!r}." if fields else "The row is empty.")
        )
    text = record.rest.pop(field)
    if not isinstance(text, str):
        raise InvalidInput(f"{field} is not a string.")
    text = clean(text, field, limits.TEXT_CHARS)
    when = record.find(*TIME_FIELDS)
    return Note(
        text=text,
        observed_at=read_time(record.rest.pop(when), when) if when else None,
        scope=_scope(record),
        sources=[
            Citation(file, quote=text, authority=Authority.DOCUMENT, line=line),
            *map(_citation, record.take("sources", list, [])),
        ],
        type=record.take_choice("type", MemoryType.FACT),
        priority=record.take_choice("priority", Priority.NORMAL),
        confidence=record.take("confidence", int | float, 1.0),
        pinned=record.take("pinned", bool, False),
        durable=record.take("durable", bool, True),
        key=record.take("key", str, ""),
        tags=[str(tag) for tag in record.take("tags", list, [])],
        metadata={**record.take("metadata", dict, {}), **record.rest},
    )


def _scope(record: _Record) -> ScopeKey:
    given = record.take("scope", dict, {})
    if unknown := given.keys() - SCOPE_FIELDS.keys():
        raise InvalidInput(f"scope has {min(unknown)[:40]!r}, but its parts are user, agent and project.")
    parts = {part: given.get(part) or record.take(field, str | int, "") for part, field in SCOPE_FIELDS.items()}
    return ScopeKey(**{part: str(value) for part, value in parts.items()})


def _citation(source: Any) -> Citation:
    source = source if isinstance(source, dict) else {"ref": source}
    ref, quote, author = (str(source.get(part) or "") for part in ("ref", "quote", "author"))
    return Citation(ref, quote, author)
