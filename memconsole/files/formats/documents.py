"""JSON and JSON Lines: finding the records, and the line that each starts on."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from memconsole.files.formats import dialects, letta, marks, records, titles
from memconsole.files.formats.mapping import FieldMap, Fields, first_of, spelling
from memconsole.files.formats.records import NAMES, Record
from memconsole.files.formats.rows import Format, Parsed

# Where exports keep their records, in order of preference.
LISTS = ("results", "facts", "edges", "memories", "items", "notes", "records", "data")
GRAPH = ("entities", "relations")
# An export wraps its list in an object or two. Past that, it is some other JSON.
DEEPEST_LIST = 3
# What an object says of all the records in it, unless they say so themselves.
OWNERS = (
    NAMES["user"],
    NAMES["agent"],
    (*NAMES["project"], "group_id", "graph_id", "run_id"),
    ("session_id",),
)
ONE_PAGE = "This is one page of a longer list."

# What comes before each value, at the top level and inside a list or an object.
_GAP = re.compile(r"[ \t\r\n]*+(?!\Z)")
_BETWEEN = re.compile(r"[ \t\r\n,:]*+(?![\]}])")
_OPENS_DOCUMENT = re.compile(r"\s*(\[\s*[{\"]|\{\s*\n|\{[^\n]*[\[{]\s*\n)")


class _Object(dict[str, Any]):
    """It knows a field that is given twice. The parser would keep the last value and say nothing."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = next((name for name, value in pairs if value is not self[name]), "")


_DECODER = json.JSONDecoder(object_pairs_hook=_Object)


@dataclass(frozen=True)
class _Value:
    """A JSON value, and where its text is."""

    value: Any
    source: str
    start: int
    line: int

    def items(self) -> list["_Value"]:
        """A list's values, or an object's names and values in turn."""
        return _values(self.source, self.line, self.start + 1, _BETWEEN)

    def members(self) -> list[tuple[str, "_Value"]]:
        inner = self.items()
        return [(name.value, value) for name, value in zip(inner[::2], inner[1::2], strict=True)]


@dataclass(frozen=True)
class _Around:
    """What the objects around a record say of it."""

    depth: int = 0
    headings: tuple[str, ...] = ()
    fields: Fields = field(default_factory=dict)
    by_id: dict[str, Fields] = field(default_factory=dict)  # the marks of rows that a list of ids names

    def inside(self, group: Fields, key: str, *, is_a_row: bool) -> "_Around":
        """A group in a list can be dated, or marked as deleted. Around a whole export, "deleted" is a count."""
        owners = [name for names in OWNERS if (name := first_of(names, group)) and isinstance(group[name], str | int)]
        marked = [name for name in group if is_a_row and (marks.is_a_mark(name) or first_of(NAMES["time"], [name]))]
        headings = (*self.headings, *titles.of(group), *([key.replace("_", " ")] if key else []))
        fields = self.fields | {name: group[name] for name in (*owners, *marked)}
        named = ((ids, marks.for_list(name)) for name, ids in group.items() if isinstance(ids, list))
        by_id = {marks.as_id(one): mark for ids, mark in named if mark for one in ids if isinstance(one, str | int)}
        return _Around(self.depth + 1, headings, fields, self.by_id | by_id)

    def fields_for(self, own: Fields) -> Fields:
        if self.by_id and (name := first_of(NAMES["id"], own)):
            own = own | self.by_id.get(marks.as_id(own[name]), {})
        if not self.fields:
            return own
        given = {spelling(name) for names in (*OWNERS, NAMES["time"]) if first_of(names, own) for name in names}
        return {name: value for name, value in self.fields.items() if spelling(name) not in given} | own


def _values(source: str, line: int = 1, start: int = 0, gap: re.Pattern[str] = _GAP) -> list[_Value]:
    """By default those at the top level: one in a document, many in JSON Lines or in what jq prints."""
    values, end = [], start
    while found := gap.match(source, end):
        line, start = line + source.count("\n", start, found.end()), found.end()
        value, end = _DECODER.raw_decode(source, start)
        values.append(_Value(value, source, start, line))
    return values


def is_json(content: str) -> bool:
    """Whether a file whose name does not say is JSON. "[2026-03-09] - …" and "[a link](…)" open with a bracket too."""
    return re.match(r'\s*(\{\s*["}]|\[\s*[{"]|\[\s*\]\s*$|"\{)', content) is not None


def read(name: str, content: str, mapping: FieldMap, *, by_lines: bool) -> Parsed:
    parsed = Parsed(name, Format.JSON_LINES if by_lines else Format.JSON)
    found: list[Record] = []
    try:
        values = _values(content)
        if len(values) == 1 and isinstance(inner := values[0].value, str) and is_json(inner):
            values = _values(re.sub(r"[\r\n]", " ", inner))  # JSON saved as a JSON string, all on one line
    except (ValueError, RecursionError) as error:
        opens_with_a_row = bool(_line_by_line(content.lstrip().partition("\n")[0])[0])
        # Some lines of a broken document would pass for rows, and the rest would be lost among the refusals.
        if _OPENS_DOCUMENT.match(content) or not (by_lines or opens_with_a_row):
            return parsed.refuse(getattr(error, "lineno", 1), f"{_fault(error)} None of the file was read.")
        values, found = _line_by_line(content)
    if len(values) + len(found) > 1:
        parsed.format = Format.JSON_LINES
    elif values and isinstance(values[0].value, list):
        parsed.format = Format.JSON
    if len(values) == 1 and not found and letta.is_agent_file(values[0].value):
        lists = (inner for key, inner in values[0].members() if first_of([key], letta.BLOCK_LISTS))
        blocks = (block for inner in lists if isinstance(inner.value, list) for block in inner.items())
        return letta.read(name, values[0].value, [_record(block, _Around()) for block in blocks])
    found += [record for value in values for record in _records(value, parsed, mapping, _Around())]
    found.sort(key=lambda record: record.line)
    return records.read(parsed, found, mapping, dialects.recognise(found))


def _fault(error: Exception, advice: str = "") -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "The JSON is nested too deeply, or holds too long a number."
    return f"Not JSON: {error.msg.removesuffix(' at')} at column {error.colno}.{advice}"


def _line_by_line(content: str) -> tuple[list[_Value], list[Record]]:
    values, refused = [], []
    for number, line in enumerate(content.split("\n"), start=1):
        try:
            values += _values(line.strip().removeprefix("\ufeff"), number)
        except (ValueError, RecursionError) as error:
            refused.append(Record(number, refusal=_fault(error, " Each line holds one object.")))
    return values, refused


def _records(
    found: _Value, parsed: Parsed, mapping: FieldMap, around: _Around, *, is_a_row: bool = False
) -> list[Record]:
    value = found.value
    if isinstance(value, list) and not is_a_row:
        return [record for row in found.items() for record in _records(row, parsed, mapping, around, is_a_row=True)]
    if not isinstance(value, dict) or around.depth == DEEPEST_LIST or _is_record(value, mapping):
        return [_record(found, around)]
    if is_a_row and (_has_other_text(value) or not any(isinstance(inner, list) for inner in value.values())):
        return [_record(found, around)]
    is_a_row = is_a_row or parsed.format == Format.JSON_LINES
    lists = _lists_of_objects(value)
    usual = first_of(LISTS, (name for name, inner in value.items() if isinstance(inner, list | dict)))
    if not usual and value and all(isinstance(inner, dict) and _is_record(inner, mapping) for inner in value.values()):
        return [_keyed(name, member, around) for name, member in found.members()]
    labelled = [] if usual else _labelled(value, lists)
    chosen = [usual] if usual else labelled or [name for name in lists if name in GRAPH] or lists
    is_a_group = usual or labelled or set(chosen) <= set(GRAPH) or titles.of(value)
    if not chosen or (is_a_row and not is_a_group):
        return [_record(found, around)]
    if len(chosen) > 1 and not labelled and not set(chosen) <= set(GRAPH):
        names = ", ".join(chosen)[:200]
        return [Record(found.line, refusal=f"It is not plain which list holds the memories: {names}. Keep only that.")]
    inside, unread = [], {*lists, *titles.lists_in(value)}
    for name, member in found.members():
        if name in chosen:
            inner = around.inside(value, name if labelled else "", is_a_row=is_a_row)
            inside += _records(member, parsed, mapping, replace(inner, fields=inner.fields | marks.for_list(name)))
        elif name in unread:
            parsed.remark(member.line, f"The list {name[:40]!r} was not read. The memories are in {chosen[0]!r}.")
        elif name == "next" and member.value:
            parsed.remark(member.line, ONE_PAGE)
    return inside


def _labelled(value: Fields, lists: list[str]) -> list[str]:
    """The lists that their keys introduce, as in {"never_do": ["…"], "Always do these": [{"text": "…"}]}."""
    if _has_other_text(value) or not all(" " in name for name in lists):
        return []
    groups = [name for name, inner in value.items() if isinstance(inner, dict) and titles.lists_in(inner)]
    return [*titles.lists_in(value), *lists, *(name for name in groups if spelling(name) != "metadata")]


def _has_other_text(value: Fields) -> bool:
    """Such an object is no mere group. It is a record, whose text field may have to be named."""
    known = [*titles.fields_of(value), *(first_of(names, value) for names in (*OWNERS, NAMES["id"], NAMES["time"]))]
    texts = (name for name, inner in value.items() if isinstance(inner, str) and inner and name not in known)
    return not all(map(marks.is_a_mark, texts))


def _is_record(value: dict[str, Any], mapping: FieldMap) -> bool:
    texts = [name for name, inner in value.items() if isinstance(inner, str)]
    if first_of((*mapping.text, *NAMES["text"]), texts) or first_of(["observations", "namespace"], value):
        return True
    if first_of(mapping.text, titles.lists_in(value)):
        return True
    is_a_group = _lists_of_objects(value) or first_of(LISTS, titles.lists_in(value))
    has_body = first_of(titles.BODIES, texts) or first_of(NAMES["text"], titles.lists_in(value))
    return bool(has_body and titles.of(value) and not is_a_group)


def _keyed(key: str, found: _Value, around: _Around) -> Record:
    """A record under its id. A key of several words is its title too."""
    headings = (*around.headings, key) if " " in key.strip() else around.headings
    fields = around.fields | {"id": key} | around.by_id.get(key, {})
    return _record(found, replace(around, headings=headings, fields=fields))


def _lists_of_objects(value: Fields) -> list[str]:
    return [name for name, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]


def _record(found: _Value, around: _Around) -> Record:
    fields = _Object([("text", found.value)]) if isinstance(found.value, str) else found.value
    if not isinstance(fields, _Object):
        return Record(found.line, refusal="A row is one JSON object, or one string.")
    if fields.repeated:
        return Record(found.line, refusal=f"The field {fields.repeated[:40]!r} is given twice.")
    return Record(found.line, around.fields_for(fields), headings=around.headings)
