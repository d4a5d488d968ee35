"""An item's value as a memory's text, and back again without loss.

The text is the only copy. So what the gate tests, a reviewer corrects and an erasure destroys is what a graph reads.
Each field is a line of a Markdown list:

    - name: Ana
    - pets: ["Biscuit"]

A field inside another is named by its path. A name or a string stands bare if it reads back unchanged, and
anything else is JSON.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.text import HEADING_SEPARATOR

Value = dict[str, Any]

EMPTY = "{}"
PROSE = "text"  # the field in which a graph finds what a person or an agent wrote outside the list
INDENT = "  "
DEPTH = 32  # far past a real record, and far short of where Python stops recursing

_BARE_NAME = r"[\w.-]+(?: [\w.-]+)*"
_NAME = rf'{_BARE_NAME}|"(?:[^"\\\n]|\\.)*"'
_FIELD = re.compile(
    rf"^- (?P<path>(?:{_NAME})(?:{HEADING_SEPARATOR}(?:{_NAME}))*): (?P<value>.*(?:\n+{INDENT}.*)*)", re.MULTILINE
)
# The store would change these spaces, or take two texts that differ only in them for one.
_FRAGILE_SPACES = re.compile(r"(?<=\S) {2,}| +$|\xa0", re.MULTILINE)


def checked(value: Value) -> Value:
    """Raises ValueError if the value is nested too deeply, or holds a number that JSON does not allow."""
    level: list[Any] = [value]
    for _ in range(DEPTH + 1):
        if any(isinstance(part, float) and not math.isfinite(part) for part in level):
            raise ValueError("it contains NaN or infinity")
        holders = [part.values() if isinstance(part, dict) else part for part in level if isinstance(part, dict | list)]
        level = [inner for holder in holders for inner in holder]
    if level:
        raise ValueError(f"it is nested more than {DEPTH} levels deep")
    return value


def as_text(value: Value) -> str:
    lines = [f"- {HEADING_SEPARATOR.join(map(_name, path))}: {_leaf(leaf)}" for path, leaf in _fields(value, ())]
    text = "\n".join(lines) or EMPTY
    if len(text) > limits.TEXT_CHARS:
        raise InvalidInput(f"value takes {len(text):,} characters as text, and the limit is {limits.TEXT_CHARS:,}.")
    return text


def from_text(text: str) -> Value:
    """Takes any text, since a memory can be edited. Of two lines for one field, the later counts."""
    value: Value = {}
    for field in _FIELD.finditer(text):
        names = re.findall(_NAME, field["path"])[:DEPTH]
        *parents, last = (_read(name) if name.startswith('"') else name for name in names)
        holder = value
        for name in parents:
            if not isinstance(holder.get(name), dict):
                holder[name] = {}
            holder = holder[name]
        holder[last] = _read(field["value"].replace(f"\n{INDENT}", "\n"))
    prose = _FIELD.sub("", text).strip()
    if prose and prose != EMPTY:
        value[PROSE] = f"{value[PROSE]}\n{prose}" if PROSE in value else prose
    return value


def _fields(value: Value, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, inner in value.items():
        if isinstance(inner, dict) and inner:
            yield from _fields(inner, (*path, name))
        else:
            yield (*path, name), inner


def _name(name: str) -> str:
    return name if re.fullmatch(_BARE_NAME, name) and unicodedata.is_normalized("NFC", name) else _json(name)


def _leaf(value: Any) -> str:
    is_one_plain_line = isinstance(value, str) and value.isprintable() and value == " ".join(value.split())
    if is_one_plain_line and value and unicodedata.is_normalized("NFC", value) and _read(value) == value:
        return value
    return _json(value, line_end="\n").replace("\n", f"\n{INDENT}")


def _json(value: Any, line_end: str = r"\n") -> str:
    """Writes a value as JSON.

    With real line ends, the first word of each line is still a word to search and to the screening for secrets.
    """
    text = json.dumps(value, ensure_ascii=False)
    text = re.sub(r"\\.", lambda escape: line_end if escape[0] == r"\n" else escape[0], text)
    text = _FRAGILE_SPACES.sub(lambda spaces: "".join(rf"\u{ord(space):04x}" for space in spaces[0]), text)
    if unicodedata.is_normalized("NFC", text):
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda letters: json.dumps(letters[0])[1:-1], text)


def _read(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        return text


def _finite(number: str) -> float:
    """Python reads NaN and 1e999 as numbers, which JSON cannot hold."""
    if not math.isfinite(float(number)):
        raise ValueError(number)
    return float(number)
