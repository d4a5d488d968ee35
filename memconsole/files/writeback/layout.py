"""A file as a tree of parts, each a run of whole lines, so that an edit can leave every other byte alone."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from memconsole.files.formats import outline, separators
from memconsole.files.formats.lead_ins import leads_in
from memconsole.files.formats.rows import MARKDOWN_FORMATS, Format

EDITABLE = (*MARKDOWN_FORMATS, Format.SEPARATED)
BOM = "\ufeff"
_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+[.)])\s")


class PartKind(Enum):
    FILE = auto()
    FRONT_MATTER = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    CODE = auto()
    ITEM = auto()  # of a list, or a line of a file that has a note on each
    TABLE_HEADER = auto()
    ROW = auto()


@dataclass(eq=False)
class Part:
    shape: PartKind
    level: int = 0  # of a heading; for a block, how many lists it is in
    line: int = 0
    index: int = -1  # among the file's parts
    start: int = 0
    text: str = ""
    gap: str = ""  # the empty lines, rules, separators and comments above it
    parent: "Part | None" = None
    children: list["Part"] = field(default_factory=list)

    @property
    def stop(self) -> int:
        return self.start + len(self.text)

    @property
    def key(self) -> str:
        return " ".join(self.text.split())

    @property
    def is_heading(self) -> bool:
        return self.shape == PartKind.HEADING

    @property
    def last(self) -> "Part":
        """The last part under it, or else itself."""
        return self.children[-1].last if self.children else self

    def ancestors(self) -> Iterator["Part"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def descendants(self) -> Iterator["Part"]:
        for child in self.children:
            yield child
            yield from child.descendants()


class Splice(NamedTuple):
    start: int
    stop: int
    text: str


class _Span(NamedTuple):
    lines: range
    shape: PartKind
    level: int = 0


class Layout:
    def __init__(self, content: str, *, is_markdown: bool = True) -> None:
        self.content, self.root, self.parts = content, Part(PartKind.FILE), list[Part]()
        self.newline = "\r\n" if "\r\n" in content else "\n"
        lines = outline.lines_of(content.removeprefix(BOM))
        offsets = list(accumulate(map(len, lines), initial=int(content.startswith(BOM))))
        by_line = (_Span(range(n, n + 1), PartKind.ITEM, 1) for n, line in enumerate(lines, start=1) if line.strip())
        spans = _markdown_spans(content, lines) if is_markdown else list(by_line)
        end, above = offsets[0], [self.root]
        for index, span in enumerate(spans):
            start, stop = offsets[span.lines.start - 1], offsets[span.lines.stop - 1]
            part = Part(span.shape, span.level, span.lines.start, index, start, content[start:stop], content[end:start])
            while not _holds(above[-1], part):
                above.pop()
            part.parent, end = above[-1], stop
            above[-1].children.append(part)
            above.append(part)
            self.parts.append(part)
        self.tail = content[end:]

    def at(self, line: int) -> Part:
        return self.parts[max(bisect_right(self.parts, line, key=lambda part: part.line) - 1, 0)]

    def text_of(self, part: Part) -> str:
        """With all that is under it."""
        return self.content[part.start : part.last.stop]

    def gap_before(self, index: int) -> str:
        return self.parts[index].gap if index < len(self.parts) else self.tail


def separates(gap: str) -> bool:
    """Whether one entry ends in the gap and the next begins."""
    return separators.SIGN in gap.split()


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Insertions at one place keep their order."""
    pieces, position = [], 0
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[position : splice.start], splice.text]
        position = max(position, splice.stop)
    return "".join([*pieces, text[position:]])


def _markdown_spans(content: str, lines: list[str]) -> list[_Span]:
    found = outline.read(content)
    spans = {_Span(found.front_lines, PartKind.FRONT_MATTER)} if found.front_lines else set()
    spans |= {
        _Span(range(one.lines.start, one.lines.start + 1), PartKind.HEADING, one.level) for one in found.sections[1:]
    }
    for block in found.blocks:
        first = lines[block.lines.start - 1]
        if block.header:
            spans |= {
                _Span(block.header, PartKind.TABLE_HEADER, block.depth),
                _Span(block.lines, PartKind.ROW, block.depth),
            }
        elif block.depth and _ITEM.match(first):
            spans.add(_Span(block.lines, PartKind.ITEM, block.depth))
        else:
            spans.add(_Span(block.lines, PartKind.CODE if block.is_code else PartKind.PARAGRAPH, block.depth))
    ordered = sorted(spans, key=lambda span: span.lines.start)
    limits = [*(span.lines.start for span in ordered[1:]), len(lines) + 1]
    return [_with_what_hangs_under(span, lines, limit) for span, limit in zip(ordered, limits, strict=False)]


def _with_what_hangs_under(span: _Span, lines: list[str], limit: int) -> _Span:
    """Such as a heading's underline, or a comment that rates a list item."""
    stop = min(span.lines.stop, limit)
    while stop < limit and lines[stop - 1].strip() not in ("", separators.SIGN):
        stop += 1
    return span._replace(lines=range(span.lines.start, stop))


def _holds(outer: Part, part: Part) -> bool:
    if outer.shape == PartKind.FILE:
        return True
    if outer.is_heading or part.is_heading:
        return outer.is_heading and (not part.is_heading or part.level > outer.level)
    if outer.shape == PartKind.TABLE_HEADER:
        return part.shape == PartKind.ROW
    if outer.shape == PartKind.ITEM:
        return part.level > outer.level or (part.level == outer.level and part.shape != PartKind.ITEM)
    is_led_in = part.level > outer.level or part.shape in (PartKind.CODE, PartKind.TABLE_HEADER)
    return outer.shape == PartKind.PARAGRAPH and is_led_in and leads_in(outer.text.strip())
