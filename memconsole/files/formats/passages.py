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
from memconsole.core.text import HEADING_SEPARATOR, NESTING, with_heading
from memconsole.files.formats import lead_ins, stamps
from memconsole.files.formats.lead_ins import leads_in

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


@dataclass
class Piece:
    headings: list[str]  # the last is the lead-in of its list, or empty
    body: str
    lines: list[int]  # for each line of the body, the line of the file
    open_ended: bool = True  # a following code block or "Why:" belongs to it
    lead_in: "Piece | None" = None  # on a long list's first item: the sentence that became the items' last heading
    is_item: bool = False

    @property
    def heading(self) -> str:
        return HEADING_SEPARATOR.join(part.replace("**", "") for part in self.headings if part)

    @property
    def text(self) -> str:
        return with_heading(self.heading, self.body)

    @property
    def parts(self) -> list["Piece"]:
        return [*self.lead_in.parts, self] if self.lead_in else [self]

    def extend(self, gap: str, text: str, line: int) -> None:
        self.body += gap + text
        self.lines += _numbered(gap[1:] + text, line - len(gap) + 1)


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
    section_start: int = 0
    unused_heading: Piece | None = None
    taken_lead_in: Piece | None = None
    # The list above, while only code has come since, and the lead-in that a list which goes on from it shares.
    last_list: tuple[SyntaxTreeNode, str] | None = None
    announced: tuple[int, str] = (0, "")  # the level of the sections that a lead-in stands above, and that lead-in

    def read(self, nodes: list[SyntaxTreeNode]) -> list[Piece]:
        for node in nodes:
            if node.type == "heading":
                self._enter(node)
            elif node.type.endswith("_list"):
                self._list(node)
            elif node.type == "table":
                self._table(node)
            elif node.type != "hr":
                self._block(node)
            if self.last_list and self.last_list[0] is not node and node.type not in _CODE:
                self.last_list = None
        self._keep_unused_heading()
        return self.pieces

    def _source(self, node: SyntaxTreeNode) -> str:
        start, end = node.map or (0, 0)
        return "\n".join(line.rstrip() for line in self.lines[start:end]).strip("\n")

    def _path(self) -> list[str]:
        return path_of(self.headings, self.title)

    def _last(self) -> Piece | None:
        return self.pieces[-1] if len(self.pieces) > self.section_start and self.pieces[-1].open_ended else None

    def _line(self, node: SyntaxTreeNode) -> int:
        return (node.map or (0, 0))[0] + self.first_line

    def _add(self, line: int, body: str, lead_in: str = "", *, open_ended: bool = True, is_item: bool = False) -> None:
        if body.strip():
            headings = [*self._path(), lead_in]
            self.pieces.append(Piece(headings, body, _numbered(body, line), open_ended, self.taken_lead_in, is_item))
            self.unused_heading = self.taken_lead_in = None

    def _enter(self, node: SyntaxTreeNode) -> None:
        level, text = int(node.tag[1]), node.children[0].content
        if level <= max(self.headings, default=0):
            self._keep_unused_heading()
        elif (last := self._last()) and not last.is_item and lead_ins.announces(last.body):
            self.announced = level, lead_ins.as_heading(lead_ins.sentence_of(last.body))
        if level < self.announced[0]:
            self.announced = 0, ""
        lead_in = self.announced[1] if level == self.announced[0] else ""
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        self.unused_heading = Piece([*self._path(), lead_in], text, [self._line(node)]) if level > 1 and text else None
        self.headings[level] = _under(lead_in, text)
        self.section_start = len(self.pieces)

    def _keep_unused_heading(self) -> None:
        """A heading with nothing under it is itself the note, as in "## Never deploy on Fridays"."""
        if self.unused_heading:
            self.pieces.append(self.unused_heading)
            self.unused_heading = None

    def _block(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        if node.type == "paragraph" and (days := _by_day(text)):
            self._log(node, days)
        elif last and (node.type in _CODE or _goes_on(last, text)):
            last.extend("\n\n", text, self._line(node))
        else:
            self._add(self._line(node), text)

    def _log(self, node: SyntaxTreeNode, days: list[str]) -> None:
        """Lines or paragraphs that each open with a date are a list without bullets."""
        line, shared = self._line(node), self._shared_lead_in(node)
        if not stamps.opening(days[0]):
            opening, *days = days
            self._add(line, opening)
            line, shared = line + opening.count("\n") + 1, ""
        last = self._last()
        lead_in = self._take_lead_in(last if last and lead_ins.is_open(last.body) else None) or shared
        for text in days:
            self._add(line, text, lead_in)
            line += text.count("\n") + 1
        self.last_list = node, lead_in

    def _list(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        led_in = last if last and leads_in(last.body) and (not last.is_item or lead_ins.is_open(last.body)) else None
        shared = "" if led_in else self._shared_lead_in(node)
        stays_whole = len(text) <= SHORT_LIST_CHARS and not any(map(self._is_dated, node.children))
        if stays_whole and led_in and lead_ins.is_open(led_in.body):
            lead_in = lead_ins.as_heading(lead_ins.sentence_of(led_in.body))
            led_in.extend("\n", text, self._line(node))
        elif stays_whole and node.type == "ordered_list" and not _has_sublists(node):
            lead_in = shared or self._take_lead_in(led_in)
            self._add(self._line(node), text, lead_in)
        else:
            lead_in = shared or self._take_lead_in(led_in)
            self._items(node, lead_in)
        self.last_list = node, lead_in

    def _shared_lead_in(self, node: SyntaxTreeNode) -> str:
        """Markdown starts a new list at another bullet, or after code that is not indented. Its writer meant one."""
        earlier, lead_in = self.last_list or (node, "")
        is_tight = bool(self.lines[(node.map or (0, 0))[0] - 1].strip())
        return lead_in if is_tight or earlier.type == node.type else ""

    def _items(self, node: SyntaxTreeNode, outer: str) -> None:
        bodies, lead_in = list(map(self._body, node.children)), outer
        for item, body, following in zip(node.children, bodies, [*bodies[1:], ""], strict=True):
            if self._has_dated_sublist(item):
                self._item_in_parts(item, outer)
            elif following and lead_ins.leads_siblings(body, following) and not lead_ins.ends_in_colon(following):
                self._add(self._line(item), body, outer, is_item=True)
                lead_in = self._take_lead_in(self.pieces[-1])
            else:
                has_own_list = lead_ins.ends_in_colon(body.partition("\n")[0])
                lead_in = outer if has_own_list else lead_in
                self._add(self._line(item), body, lead_in, is_item=True)

    def _item_in_parts(self, item: SyntaxTreeNode, outer: str) -> None:
        """The item's first paragraph heads the rest, so that each of its sub-items keeps a date of its own."""
        first, *rest = item.children
        text = first.children[0].content
        lines = _numbered(text, self._line(first))
        self.taken_lead_in = Piece([*self._path(), outer], text, lines, lead_in=self.taken_lead_in)
        lead_in = _under(outer, lead_ins.as_heading(text))
        for block in rest:
            if block.type.endswith("_list"):
                self._items(block, lead_in)
            else:
                self._add(self._line(block), textwrap.dedent(self._source(block)), lead_in, is_item=True)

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
        last = self._last()
        header, *rows = (row for part in node.children for row in part.children)
        lead_in = self._take_lead_in(last if last and rows and lead_ins.is_open(last.body) else None)
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=True)
            body = "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)
            self._add(self._line(row), body, lead_in, open_ended=False)

    def _take_lead_in(self, piece: Piece | None) -> str:
        """The sentence that introduces a list becomes the last heading of each item."""
        if not piece:
            return ""
        sentence = lead_ins.sentence_of(piece.body)
        if sentence.split() == piece.body.split():
            self.taken_lead_in = self.pieces.pop()
        return _under(piece.headings[-1], lead_ins.as_heading(sentence))


def _goes_on(above: Piece, text: str) -> bool:
    """Whether a paragraph belongs to the text above it. Markdown takes an item with a bullet such as • for one."""
    if lead_ins.is_open(above.body) or _CONTINUES.match(text):
        return True
    *lines, last = above.body.split("\n")
    if above.is_item or not lead_ins.is_item(text):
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


def _under(outer: str, lead_in: str) -> str:
    return HEADING_SEPARATOR.join(filter(None, (outer, lead_in)))


def _numbered(text: str, first: int) -> list[int]:
    return list(range(first, first + text.count("\n") + 1))


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _has_sublists(node: SyntaxTreeNode) -> bool:
    return any(block.type.endswith("_list") for item in node.children for block in item.children)
