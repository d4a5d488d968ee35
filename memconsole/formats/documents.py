"""JSON and JSON Lines: finding the records, and the line that each starts on."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memconsole.core.errors import InvalidInput
from memconsole.formats import dialects, letta, records
from memconsole.formats.mapping import FieldMap, first_of
from memconsole.formats.records import NAMES, Record
from memconsole.formats.rows import Format, Parsed

# Where exports keep their records, in order of preference.
LISTS = ("results", "facts", "edges", "memories", "items", "notes", "records", "data")
GRAPH = ("entities", "relations")
# An export wraps its list in an object or two. Past that, it is some other JSON.
DEEPEST_LIST = 3
ONE_PAGE = "This is one page of a longer list."

_GAP = re.compile(r"[ \t\r\n]*")
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_OPENS_DOCUMENT = re.compile(r"\s*(\[\s*[{\"]|\{\s*\n|\{[^\n]*[\[{]\s*\n)")
_TOO_MUCH = "The JSON is nested too deeply, or holds too long a number."


class _Repeating(dict[str, Any]):
    """An object that gives one field twice. The parser would keep the last value and say nothing."""

    repeated = ""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    repeating = _Repeating(found)
    repeating.repeated = next((name for name, value in pairs if value is not found[name]), "")
    return repeating


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


@dataclass(frozen=True)
class _Value:
    """A JSON value, and where its text is."""

    value: Any
    source: str
    start: int
    line: int

    def members(self) -> Iterator[tuple[str, "_Value"]]:
        """An object's values by name, or a list's with no name."""
        position, counted, line = self.start + 1, self.start, self.line
        while self.source[position := _skip(_BETWEEN, self.source, position)] not in "]}":
            name = ""
            if isinstance(self.value, dict):
                name, position = _DECODER.raw_decode(self.source, position)
                position = _skip(_BETWEEN, self.source, position)
            line, counted = line + self.source.count("\n", counted, position), position
            value, position = _DECODER.raw_decode(self.source, position)
            yield name, _Value(value, self.source, counted, line)


def _skip(pattern: re.Pattern[str], source: str, position: int) -> int:
    found = pattern.match(source, position)
    return found.end() if found else position


def _values(source: str, first_line: int = 1) -> list[_Value]:
    """Every value at the top level: one in a document, many in JSON Lines or in what jq prints."""
    breaks = [found.start() for found in re.finditer("\n", source)]
    values, position = [], 0
    while (position := _skip(_GAP, source, position)) < len(source):
        value, end = _DECODER.raw_decode(source, position)
        values.append(_Value(value, source, position, first_line + bisect_left(breaks, position)))
        position = end
    return values


def is_json(content: str) -> bool:
    """For a file whose name does not say. "[2026-03-09] - …" and "[a link](…)" open with a bracket too."""
    return re.match(r'\s*(\{\s*["}]|\[\s*[{"]|\[\s*\]\s*$|"\{)', content) is not None


def read(name: str, content: str, mapping: FieldMap, *, by_lines: bool) -> Parsed:
    parsed = Parsed(name, Format.JSON_LINES if by_lines else Format.JSON)
    found: list[Record] = []
    try:
        values = _values(content)
        if len(values) == 1 and isinstance(inner := values[0].value, str) and is_json(inner):
            values = _values(re.sub(r"[\r\n]", " ", inner))  # JSON saved as a JSON string, all on one line
    except (ValueError, RecursionError) as error:
        is_syntax = isinstance(error, json.JSONDecodeError)
        # Some lines of a broken document would pass for rows, and the rest would be lost among the refusals.
        if _OPENS_DOCUMENT.match(content) or not (by_lines or _opens_with_a_row(content)):
            reason = f"Not JSON: {_fault(error)}" if is_syntax else _TOO_MUCH
            return parsed.refuse(getattr(error, "lineno", 1), f"{reason} None of the file was read.")
        values, found = _line_by_line(content)
    if len(values) + len(found) > 1:
        parsed.format = Format.JSON_LINES
    elif values and isinstance(values[0].value, list):
        parsed.format = Format.JSON
    if len(values) == 1 and not found and letta.is_agent_file(values[0].value):
        return letta.read(name, values[0].value, list(_letta_blocks(values[0])))
    found += [record for value in values for record in _records(value, parsed, mapping, depth=0)]
    found.sort(key=lambda record: record.line)
    return records.read(parsed, found, mapping, dialects.recognise(found))


def _fault(error: Any) -> str:
    return f"{error.msg.removesuffix(' at')} at column {error.colno}."


def _opens_with_a_row(content: str) -> bool:
    return bool(_line_by_line(content.lstrip().partition("\n")[0])[0])


def _line_by_line(content: str) -> tuple[list[_Value], list[Record]]:
    values, refused = [], []
    for number, line in enumerate(content.split("\n"), start=1):
        try:
            values += _values(line.strip().removeprefix("\ufeff"), number)
        except json.JSONDecodeError as error:
            refused.append(Record(number, refusal=f"Not JSON: {_fault(error)} Each line holds one object."))
        except (RecursionError, ValueError):
            refused.append(Record(number, refusal=_TOO_MUCH))
    return values, refused


def _records(found: _Value, parsed: Parsed, mapping: FieldMap, depth: int) -> list[Record]:
    value = found.value
    if isinstance(value, list):
        return [_record(member) for _, member in found.members()]
    if not isinstance(value, dict) or depth == DEEPEST_LIST or _is_record(value, mapping):
        return [_record(found)]
    lists = [name for name, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    usual = first_of(LISTS, (name for name, inner in value.items() if isinstance(inner, list | dict)))
    chosen = [usual] if usual else [name for name in lists if name in GRAPH] or lists
    if not usual and value and all(isinstance(inner, dict) and _is_record(inner, mapping) for inner in value.values()):
        return [_record(member, {"id": name}) for name, member in found.members()]  # records keyed by their ids
    if not chosen or (not usual and parsed.format == Format.JSON_LINES and not set(chosen) <= set(GRAPH)):
        return [_record(found)]
    if len(chosen) > 1 and not set(chosen) <= set(GRAPH):
        names = ", ".join(chosen)[:200]
        return [Record(found.line, refusal=f"It is not plain which list holds the memories: {names}. Keep only that.")]
    inside = []
    for name, member in found.members():
        if name in chosen:
            inside += _records(member, parsed, mapping, depth + 1)
        elif name in lists:
            parsed.remark(member.line, f"The list {name[:40]!r} was not read. The memories are in {chosen[0]!r}.")
        elif name == "next" and member.value:
            parsed.remark(member.line, ONE_PAGE)
    return inside


def _is_record(value: dict[str, Any], mapping: FieldMap) -> bool:
    texts = (name for name, inner in value.items() if isinstance(inner, str))
    return bool(first_of((*mapping.text, *NAMES["text"]), texts) or first_of(["observations", "namespace"], value))


def _record(found: _Value, defaults: dict[str, Any] | None = None) -> Record:
    try:
        return Record(found.line, (defaults or {}) | _fields(found.value))
    except InvalidInput as error:
        return Record(found.line, refusal=str(error))


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, _Repeating) and value.repeated:
        raise InvalidInput(f"The field {value.repeated[:40]!r} is given twice.")
    if not isinstance(value, dict | str):
        raise InvalidInput("A row is one JSON object, or one string.")
    return value if isinstance(value, dict) else {"text": value}


def _letta_blocks(found: _Value) -> Iterator[Record]:
    for name, member in found.members():
        if first_of([name], letta.BLOCK_LISTS) and isinstance(member.value, list):
            yield from (_record(block) for _, block in member.members())
