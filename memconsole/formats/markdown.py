"""Markdown memory files, cut into notes that make sense alone.

A note is a paragraph, a list item or a table row, under the path of headings above it. What cannot stand alone stays
with what it depends on: a code block or a "Why:" with the text before it, a short list with its lead-in.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, Note
from memconsole.core.text import HEADING_SEPARATOR, with_heading
from memconsole.core.vocabulary import Authority
from memconsole.formats.rows import Row

# A list up to this long stays whole if it has a lead-in or is numbered, since its items then belong together.
SHORT_LIST_CHARS = 700
# A file with a description in its front matter is about one thing. Up to this long, it is one note.
TOPIC_FILE_CHARS = 2_000
# File names that say nothing about what is in the file.
PLAIN_NAMES = {"memory", "memories", "readme", "index", "notes", "claude", "agents"}

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").use(front_matter_plugin).disable("inline")
_CONTINUES = re.compile(
    r"\W*(?:(?:why|how to apply|reason|rationale|fix|example|note|see also)\W*:|(?:this|these|that|it|they)\b)", re.I
)
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)


@dataclass
class _Passage:
    headings: list[str]
    line: int
    body: str
    open_ended: bool = True  # a following code block or "Why:" belongs to it


@dataclass
class _Reader:
    lines: list[str]
    title: str
    passages: list[_Passage] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    section_start: int = 0
    unused_heading: _Passage | None = None

    def read(self, nodes: list[SyntaxTreeNode]) -> list[_Passage]:
        for node in nodes:
            if node.type == "heading":
                self._enter(node)
            elif node.type.endswith("_list"):
                self._list(node)
            elif node.type == "table":
                self._table(node)
            elif node.type not in ("hr", "front_matter"):
                self._block(node)
        self._keep_unused_heading()
        return self.passages

    def _source(self, node: SyntaxTreeNode) -> str:
        start, end = node.map or (0, 0)
        return "\n".join(line.rstrip() for line in self.lines[start:end]).strip("\n")

    def _path(self) -> list[str]:
        return [self.title, *self.headings.values()] if 1 not in self.headings else list(self.headings.values())

    def _last(self) -> _Passage | None:
        return self.passages[-1] if len(self.passages) > self.section_start and self.passages[-1].open_ended else None

    def _add(self, node: SyntaxTreeNode, body: str, *, lead_in: str = "", open_ended: bool = True) -> None:
        if body.strip():
            self.unused_heading = None
            self.passages.append(_Passage([*self._path(), lead_in], _line(node), body, open_ended))

    def _enter(self, node: SyntaxTreeNode) -> None:
        level, text = int(node.tag[1]), node.children[0].content
        if level <= max(self.headings, default=0):
            self._keep_unused_heading()
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        self.unused_heading = _Passage(self._path(), _line(node), text) if level > 1 and text else None
        self.headings[level] = text
        self.section_start = len(self.passages)

    def _keep_unused_heading(self) -> None:
        """A heading with nothing under it is itself the note, as in "## Never deploy on Fridays"."""
        if self.unused_heading:
            self.passages.append(self.unused_heading)
            self.unused_heading = None

    def _block(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        if last and (node.type in ("fence", "code_block") or _CONTINUES.match(text) or _leads_in(last.body)):
            last.body += f"\n\n{text}"
        else:
            self._add(node, text)

    def _list(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        led_in = last if last and _leads_in(last.body) else None
        if len(text) <= SHORT_LIST_CHARS and led_in:
            led_in.body += f"\n{text}"
        elif len(text) <= SHORT_LIST_CHARS and node.type == "ordered_list" and not _has_sublists(node):
            self._add(node, text)
        else:
            lead_in = self._take_lead_in(led_in)
            for item in node.children:
                first, _, rest = self._source(item).partition("\n")
                body = f"{_LIST_MARKER.sub('', first, count=1)}\n{textwrap.dedent(rest)}".strip()
                self._add(item, body, lead_in=lead_in)

    def _table(self, node: SyntaxTreeNode) -> None:
        last = self._last()
        lead_in = self._take_lead_in(last if last and _leads_in(last.body) else None)
        header, *rows = (row for part in node.children for row in part.children)
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=True)
            body = "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)
            self._add(row, body, lead_in=lead_in, open_ended=False)

    def _take_lead_in(self, passage: _Passage | None) -> str:
        """The sentence that introduces a long list becomes the last heading of each item."""
        if not passage:
            return ""
        *before, lead_in = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n\n", passage.body)
        if not before:
            self.passages.pop()
        return lead_in.replace("**", "").rstrip(": ")


def _line(node: SyntaxTreeNode) -> int:
    return (node.map or (0, 0))[0] + 1


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _has_sublists(node: SyntaxTreeNode) -> bool:
    return any(block.type.endswith("_list") for item in node.children for block in item.children)


def _leads_in(text: str) -> bool:
    return text.rstrip("* ").endswith(":") or re.fullmatch(r"\*\*[^*\n]+[^*.!\n]\*\*", text) is not None


def read(name: str, content: str) -> Iterator[Row]:
    content = _without_comments(content.replace("\xa0", " "))  # pasted text has no-break spaces after its bullets
    nodes = SyntaxTreeNode(_PARSER.parse(content)).children
    lines = content.split("\n")
    has_front_matter = bool(nodes) and nodes[0].type == "front_matter"
    front = _front_matter(nodes[0].content) if has_front_matter else {}
    if front is None:  # the file only opens with a rule
        yield from read(name, "\n".join(["", *lines[1:]]))
        return
    stem = PurePosixPath(name).stem
    title = front.get("title") or front.get("name") or ("" if stem.casefold() in PLAIN_NAMES else stem)
    passages = _Reader(lines, title).read(nodes)
    if description := front.get("description"):
        body = "\n".join(lines[(nodes[0].map or (0, 0))[1] :]).strip()
        whole = len(body) <= TOPIC_FILE_CHARS
        summary = _Passage([title], 1, f"{description}\n\n{body}".strip() if whole else description)
        passages = [summary] if whole else [summary, *passages]
    for passage in passages:
        heading = HEADING_SEPARATOR.join(part.replace("**", "") for part in passage.headings if part)
        try:
            source = Citation(name, quote=passage.body, authority=Authority.DOCUMENT, line=passage.line)
            note = Note(with_heading(heading, passage.body), sources=[source], metadata=dict(front))
        except InvalidInput as error:
            yield Row(name, passage.line, refusal=str(error).replace("sources.quote", "The note"))
        else:
            yield Row(name, passage.line, note)


def _without_comments(content: str) -> str:
    """Blanks comments outside code, and keeps the line numbers."""
    pieces = re.split(r"(```.*?```|`[^`\n]+`)", content, flags=re.S)
    pieces[::2] = [_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), piece) for piece in pieces[::2]]
    return "".join(pieces)


def _front_matter(text: str) -> dict[str, str] | None:
    """Its plain values, with those under `metadata` brought to the top. None if it has no fields."""
    fields: Any
    try:
        fields = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Agents write "description: a: b" unquoted, which is not YAML.
        fields = dict(re.findall(r"^\s*([\w-]+):[ \t]*(.*)$", text, re.M))
    if not isinstance(fields, dict) or not fields:
        return None
    nested = fields.get("metadata")
    fields = {**(nested if isinstance(nested, dict) else {}), **fields}
    return {
        str(name).casefold(): value if isinstance(value, str) else ", ".join(map(str.strip, value))
        for name, value in fields.items()
        if value and (isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value)))
    }
