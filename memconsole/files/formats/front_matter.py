"""The fields above a Markdown file: reading them, keeping them with its notes, and writing them again."""

import re
from collections.abc import Mapping
from typing import Any

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from memconsole.files.formats import separators

# In a note's metadata, the lines themselves, if its fields alone would be written otherwise.
LINES, LINES_CHARS = "front_matter", 4_000
LINKS_TO = "links_to"

_FRONT_MATTER = MarkdownIt("zero").use(front_matter_plugin)
# A field's value goes on over any deeper lines that are no fields themselves.
_FIELD = re.compile(r"^[ \t]*([\w-]+):[ \t]*(.*(?:\n(?:[ \t]+|- )(?![ \t]|[\w-]+:).*)*)", re.M)


def without_front_matter(content: str) -> tuple[dict[str, str], str, str]:
    """The front matter's fields, its lines, and the content with those lines blanked."""
    text = content.lstrip("\n")
    block = _FRONT_MATTER.parse(text)[0] if text.startswith("---") else None
    fields = _front_matter(block.content) if block and block.type == "front_matter" else None
    if not (block and block.map) or fields is None:  # it has none, or only opens with a rule
        return {}, "", content
    lines, end = content.split("\n"), len(content) - len(text) + block.map[1]
    return fields, "\n".join(lines[:end]), "\n".join([""] * end + lines[end:])


def _front_matter(text: str) -> dict[str, str] | None:
    """Its plain values, with those under `metadata` brought to the top. None if it has no fields."""
    fields: Any
    try:
        fields = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Agents write "description: a: b" unquoted, and Cursor writes "globs: *.ts". Neither is YAML.
        fields = {name: _lenient(value) for name, value in _FIELD.findall(text)}
    if not isinstance(fields, dict) or not fields:
        return None
    nested = fields.get("metadata")
    fields = {**(nested if isinstance(nested, dict) else {}), **fields}
    texts = {}
    for name, value in fields.items():
        if value and isinstance(value, str):
            texts[str(name).casefold()] = value
        elif value and isinstance(value, list) and all(isinstance(item, str) for item in value):
            texts[str(name).casefold()] = ", ".join(map(str.strip, value))
    return texts


def _lenient(value: str) -> str:
    """Reads one value of front matter that is not YAML as a whole."""
    first, *others = (line.strip() for line in value.split("\n"))
    if not first and all(line.startswith("- ") for line in others):
        return ", ".join(_unquoted(line[2:]) for line in others)
    return _unquoted(" ".join([re.sub(r"^[>|][+-]?$", "", first), *others]).strip())


def _unquoted(value: str) -> str:
    return re.sub(r"""^"([^"]*)"$|^'([^']*)'$""", r"\1\2", value)


def as_metadata(fields: dict[str, str], lines: str) -> dict[str, str]:
    lines = lines.strip()
    is_needed = lines != _dumped(fields).strip() and len(lines) <= LINES_CHARS
    return {**fields, LINES: lines} if is_needed else fields


def fields_in(metadata: Mapping[str, Any]) -> dict[str, str]:
    ours = (LINES, LINKS_TO, separators.FIELD)
    return {name: value for name, value in metadata.items() if isinstance(value, str) and name not in ours}


def as_written(fields: dict[str, str], metadata: Mapping[str, Any]) -> str:
    """The file's own lines, if they still say just these fields."""
    found, lines, _ = without_front_matter(str(metadata.get(LINES, "")))
    return f"{lines}\n" if lines and found == fields else _dumped(fields)


def _dumped(fields: dict[str, str]) -> str:
    lines = yaml.safe_dump(fields, allow_unicode=True, width=LINES_CHARS)
    return f"---\n{lines}---\n" if fields else ""
