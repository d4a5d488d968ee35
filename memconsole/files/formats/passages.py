"""Markdown, cut into pieces that make sense alone.

A piece is a paragraph, a list item or a table row, under the path of headings above it. What cannot stand alone stays
with what it depends on: a code block or a "Why:" with the text before it, a short list with its lead-in.
"""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memconsole.core.errors import InvalidInput
from memconsole.core.text import NESTING
from memconsole.files.formats import lead_ins, stamps
from memconsole.files.formats.lead_ins import leads_in
from memconsole.files.formats.pieces import Piece

# A list up to this long stays whole if it has a lead-in or is numbered, since its items then belong together.
SHORT_LIST_CHARS = 700
# A text that is about one thing, such as a file with a description in its front matter, is one note up to this long.
TOPIC_CHARS = 2_000

PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": NESTING}).enable("table").disable(["inline", "reference"])
)
_CONTINUES = re.compile(
    r"\W*(?:(?:why|how to apply|reason|rationale|fix|example|note|see also)\W*:|(?:this|these|that|it|they)\b)", re.I
)
_CODE = ("fence", "code_block")
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")


def cut(content: str, title: str, above: Mapping[int, str] | None = None, first_line: int = 1) -> list[Piece]:
    """`title` stands in for a missing top heading. A part of a file has the headings `above` it, by level."""
    tokens = PARSER.parse(content)
    if deepest := next((token for token in tokens if token.level >= NESTING - 1 and token.map), None):
        line = deepest.map and deepest.map[0] + first_line  # the parser would drop all that follows
        raise InvalidInput(f"Line {line} is nested over {NESTING // 2 - 1} levels deep, so the file was not read.")
    reader = _Reader(content.split("\n"), title, first_line, headings=dict(above or {}))
    return reader.read(SyntaxTreeNode(tokens).children)


def path_of(headings: Mapping[int, str], title: str) -> list[str]:
    return list(headings.values()) if 1 in headings else [title, *headings.values()]


def headings_after(content: str, above: Mapping[int, str]) -> dict[int, str]:
    """The headings that are open at the end of the content, by level."""
    reader = _Reader(content.split("\n"), "", 1, headings=dict(above))
    reader.read(SyntaxTreeNode(PARSER.parse(content)).children)
    return reader.headings


@dataclass
class _Reader:
    lines: list[str]
    title: str
    first_line: int
    pieces: list[Piece] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    last: Piece | None = None  # in this section, if a code block or a "Why:" may still join it
    unused_heading: Piece | None = None
    last_list: tuple[str, int] | None = None  # its kind and its indent, while only code has come since
    announced: tuple[int, str] = (0, "")  # the level of the sections that a lead-in stands above, and that lead-in

    def read(self, nodes: list[SyntaxTreeNode]) -> list[Piece]:
        for node in nodes:
            days = _by_day(self._source(node)) if node.type == "paragraph" else []
            if node.type == "heading":
                self._enter(node)
            elif node.type.endswith("_list"):
                self._list(node)
            elif node.type == "table":
                self._table(node)
            elif days:
                self._log(node, days)
            elif node.type != "hr":
                self._block(node)
            if not (days or node.type.endswith("_list") or node.type in _CODE):
                self.last_list = None
        self._keep_unused_heading()
        return lead_ins.attached(self.pieces)

    def _source(self, node: SyntaxTreeNode) -> str:
        start, end = node.map or (0, 0)
        return "\n".join(line.rstrip() for line in self.lines[start:end]).strip("\n")

    def _path(self) -> list[str]:
        return path_of(self.headings, self.title)

    def _line(self, node: SyntaxTreeNode) -> int:
        return (node.map or (0, 0))[0] + self.first_line

    def _add(self, line: int, body: str, indent: int = 0, marker: str = "", *, is_first: bool = True) -> None:
        """What is led in counts as indented. So the first piece of a block that is not ends any list."""
        if body.strip():
            self.last = Piece([*self._path(), ""], body, _numbered(body, line), marker, indent)
            self.last.opens_section, self.unused_heading = is_first and not indent, None
            self.pieces.append(self.last)

    def _enter(self, node: SyntaxTreeNode) -> None:
        level, text = int(node.tag[1]), node.children[0].content
        if level <= max(self.headings, default=0):
            self._keep_unused_heading()
        elif (last := self.last) and not last.marker and lead_ins.announces(last.body):
            self.announced = level, lead_ins.as_heading(lead_ins.sentence_of(last.body))
        if level < self.announced[0]:
            self.announced = 0, ""
        lead_in = self.announced[1] if level == self.announced[0] else ""
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        alone = Piece([*self._path(), lead_in], text, [self._line(node)], opens_section=True)
        self.unused_heading = alone if level > 1 and text else None
        self.headings[level] = lead_ins.under(lead_in, text)
        self.last = None

    def _keep_unused_heading(self) -> None:
        """A heading with nothing under it is itself the note, as in "## Never deploy on Fridays"."""
        if self.unused_heading:
            self.pieces.append(self.unused_heading)
            self.unused_heading = None

    def _block(self, node: SyntaxTreeNode) -> None:
        text = self._source(node)
        if self.last and (node.type in _CODE or _goes_on(self.last, text)):
            _extend(self.last, "\n\n", text, self._line(node))
        else:
            self._add(self._line(node), text)

    def _indent(self, node: SyntaxTreeNode, is_led_in: bool) -> int:
        """Markdown starts a new list at another bullet, or after code that is not indented. Its writer meant one."""
        kind, indent = self.last_list or ("", 0)
        if self.last and is_led_in:
            self.last.lead, indent = lead_ins.sentence_of(self.last.body), self.last.indent + 1
        elif kind != node.type and not self.lines[self._line(node) - self.first_line - 1].strip():
            indent = 0
        self.last_list = node.type, indent
        return indent

    def _is_open(self) -> bool:
        return self.last is not None and lead_ins.is_open(self.last.body)

    def _log(self, node: SyntaxTreeNode, days: list[str]) -> None:
        """Lines or paragraphs that each open with a date are a list without bullets."""
        line = self._line(node)
        if not stamps.opening(days[0]):
            self._add(line, days[0])
            line, self.last_list = line + days.pop(0).count("\n") + 1, None
        indent = self._indent(node, self._is_open())
        for text in days:
            self._add(line, text, indent)
            line += text.count("\n") + 1

    def _list(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self.last
        indent = self._indent(node, self._is_open() or bool(last and not last.marker and leads_in(last.body)))
        stays_whole = len(text) <= SHORT_LIST_CHARS and not any(map(self._is_dated, node.children))
        if stays_whole and last and self._is_open():
            _extend(last, "\n", text, self._line(node))
        elif stays_whole and node.type == "ordered_list" and not _has_sublists(node):
            self._add(self._line(node), text, indent)
        else:
            self._items(node, indent)

    def _items(self, node: SyntaxTreeNode, indent: int) -> None:
        """An item with dated sub-items heads them, so that each keeps a date of its own."""
        for item in node.children:
            first, *rest = item.children if self._has_dated_sublist(item) else [item]
            body = first.children[0].content if rest else self._body(item)
            self._add(self._line(first), body, indent, "bullet", is_first=item is node.children[0])
            if rest or (lead_ins.ends_in_colon(body) and "\n" not in body):
                self.pieces[-1].lead = body
            for block in rest:
                if block.type.endswith("_list"):
                    self._items(block, indent + 1)
                else:
                    self._add(self._line(block), textwrap.dedent(self._source(block)), indent + 1, "bullet")

    def _body(self, item: SyntaxTreeNode) -> str:
        first, _, rest = self._source(item).partition("\n")
        return f"{_LIST_MARKER.sub('', first, count=1)}\n{textwrap.dedent(rest)}".strip()

    def _is_dated(self, item: SyntaxTreeNode) -> bool:
        """An item that is only a date, as "Date: …" among the fields of a decision, dates the whole list."""
        body = self._body(item)
        return bool(stamps.of_entry(body) and not stamps.alone(body)) or self._has_dated_sublist(item)

    def _has_dated_sublist(self, item: SyntaxTreeNode) -> bool:
        inner = (one for block in item.children[1:] if block.type.endswith("_list") for one in block.children)
        return any(map(self._is_dated, inner)) and item.children[0].type == "paragraph"

    def _table(self, node: SyntaxTreeNode) -> None:
        header, *rows = (row for part in node.children for row in part.children)
        self.last_list = None
        indent = self._indent(node, self._is_open())
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=True)
            body = "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)
            self._add(self._line(row), body, indent)
            self.last = None


def _extend(piece: Piece, gap: str, text: str, line: int) -> None:
    piece.body += gap + text
    piece.lines += _numbered(gap[1:] + text, line - len(gap) + 1)


def _goes_on(above: Piece, text: str) -> bool:
    """Whether a paragraph belongs to the text above it. Markdown takes an item with a bullet such as • for one."""
    if lead_ins.is_open(above.body) or _CONTINUES.match(text):
        return True
    *lines, last = above.body.split("\n")
    if above.marker or not lead_ins.is_item(text):
        return False
    is_the_next = lead_ins.is_item(last) and not _LIST_MARKER.match(last)
    return any(map(leads_in, lines)) if is_the_next else leads_in(above.body)


def _by_day(text: str) -> list[str]:
    """The text, cut before each line that opens with a date. Nothing, if it is no such log."""
    lines = text.split("\n")
    starts = [at for at, line in enumerate(lines) if stamps.opening(line)]
    if not starts or all(map(stamps.alone, lines[starts[0] : starts[-1] + 1])):  # as "Created: …" above "Updated: …"
        return []
    if len(starts) == 1 and starts[0] and not lead_ins.is_open(lines[starts[0] - 1]):  # it may only be wrapped there
        return []
    starts = sorted({0, *starts})
    return ["\n".join(lines[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _numbered(text: str, first: int) -> list[int]:
    return list(range(first, first + text.count("\n") + 1))


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _has_sublists(node: SyntaxTreeNode) -> bool:
    return any(block.type.endswith("_list") for item in node.children for block in item.children)
