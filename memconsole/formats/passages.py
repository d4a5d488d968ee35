"""Markdown, cut into pieces that make sense alone.

A piece is a paragraph, a list item or a table row, under the path of headings above it. What cannot stand alone stays
with what it depends on: a code block or a "Why:" with the text before it, a short list with its lead-in.
"""

import re
import textwrap
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memconsole.core.errors import InvalidInput
from memconsole.core.text import HEADING_SEPARATOR, NESTING, with_heading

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
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")


@dataclass
class Piece:
    headings: list[str]
    body: str
    lines: list[int]  # for each line of the body, the line of the file
    open_ended: bool = True  # a following code block or "Why:" belongs to it
    lead_in: "Piece | None" = None  # on a long list's first item: the sentence that became the items' last heading

    @property
    def heading(self) -> str:
        return HEADING_SEPARATOR.join(part.replace("**", "") for part in self.headings if part)

    @property
    def text(self) -> str:
        return with_heading(self.heading, self.body)

    @property
    def parts(self) -> list["Piece"]:
        return [self.lead_in, self] if self.lead_in else [self]

    def extend(self, gap: str, text: str, line: int) -> None:
        self.body += gap + text
        self.lines += _numbered(gap[1:] + text, line - len(gap) + 1)


def cut(content: str, title: str) -> list[Piece]:
    """`title` stands in for a missing top heading."""
    tokens = PARSER.parse(content)
    if deepest := next((token for token in tokens if token.level >= NESTING - 1 and token.map), None):
        line = deepest.map and deepest.map[0] + 1  # the parser would drop all that follows
        raise InvalidInput(f"Line {line} is nested over {NESTING // 2 - 1} levels deep, so the file was not read.")
    return _Reader(content.split("\n"), title).read(SyntaxTreeNode(tokens).children)


@dataclass
class _Reader:
    lines: list[str]
    title: str
    pieces: list[Piece] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    section_start: int = 0
    unused_heading: Piece | None = None
    taken_lead_in: Piece | None = None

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
        self._keep_unused_heading()
        return self.pieces

    def _source(self, node: SyntaxTreeNode) -> str:
        start, end = node.map or (0, 0)
        return "\n".join(line.rstrip() for line in self.lines[start:end]).strip("\n")

    def _path(self) -> list[str]:
        return [self.title, *self.headings.values()] if 1 not in self.headings else list(self.headings.values())

    def _last(self) -> Piece | None:
        return self.pieces[-1] if len(self.pieces) > self.section_start and self.pieces[-1].open_ended else None

    def _add(self, node: SyntaxTreeNode, body: str, *, lead_in: str = "", open_ended: bool = True) -> None:
        if body.strip():
            lines = _numbered(body, _line(node))
            self.pieces.append(Piece([*self._path(), lead_in], body, lines, open_ended, self.taken_lead_in))
            self.unused_heading = self.taken_lead_in = None

    def _enter(self, node: SyntaxTreeNode) -> None:
        level, text = int(node.tag[1]), node.children[0].content
        if level <= max(self.headings, default=0):
            self._keep_unused_heading()
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        self.unused_heading = Piece(self._path(), text, [_line(node)]) if level > 1 and text else None
        self.headings[level] = text
        self.section_start = len(self.pieces)

    def _keep_unused_heading(self) -> None:
        """A heading with nothing under it is itself the note, as in "## Never deploy on Fridays"."""
        if self.unused_heading:
            self.pieces.append(self.unused_heading)
            self.unused_heading = None

    def _block(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        if last and (node.type in ("fence", "code_block") or _CONTINUES.match(text) or leads_in(last.body)):
            last.extend("\n\n", text, _line(node))
        else:
            self._add(node, text)

    def _list(self, node: SyntaxTreeNode) -> None:
        text, last = self._source(node), self._last()
        led_in = last if last and leads_in(last.body) else None
        if len(text) <= SHORT_LIST_CHARS and led_in:
            led_in.extend("\n", text, _line(node))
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
        lead_in = self._take_lead_in(last if last and leads_in(last.body) else None)
        header, *rows = (row for part in node.children for row in part.children)
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=True)
            body = "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)
            self._add(row, body, lead_in=lead_in, open_ended=False)

    def _take_lead_in(self, piece: Piece | None) -> str:
        """The sentence that introduces a long list becomes the last heading of each item."""
        if not piece:
            return ""
        *before, lead_in = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n\n", piece.body)
        if not before:
            self.taken_lead_in = self.pieces.pop()
        return lead_in.replace("**", "").rstrip(": ")


def _line(node: SyntaxTreeNode) -> int:
    return (node.map or (0, 0))[0] + 1


def _numbered(text: str, first: int) -> list[int]:
    return list(range(first, first + text.count("\n") + 1))


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _has_sublists(node: SyntaxTreeNode) -> bool:
    return any(block.type.endswith("_list") for item in node.children for block in item.children)


def leads_in(text: str) -> bool:
    return text.rstrip("* ").endswith(":") or re.fullmatch(r"\*\*[^*\n]+[^*.!\n]\*\*", text) is not None
