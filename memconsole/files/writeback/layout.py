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

    def holds(self, part: "Part") -> bool:
        """Whether a part that follows it falls under it."""
        if self.shape == PartKind.FILE:
            return True
        if self.is_heading or part.is_heading:
            return self.is_heading and (not part.is_heading or part.level > self.level)
        if self.shape == PartKind.TABLE_HEADER:
            return part.shape == PartKind.ROW
        if self.shape == PartKind.ITEM:
            return part.level > self.level or (part.level == self.level and part.shape != PartKind.ITEM)
        is_led_in = part.level > self.level or part.shape in (PartKind.CODE, PartKind.TABLE_HEADER)
        return self.shape == PartKind.PARAGRAPH and is_led_in and leads_in(self.text.strip())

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


class Layout:
    def __init__(self, content: str, *, is_markdown: bool = True) -> None:
        self.content, self.root, self.parts = content, Part(PartKind.FILE), list[Part]()
        self.newline = "\r\n" if "\r\n" in content else "\n"
        lines = outline.lines_of(content.removeprefix(BOM))
        offsets = list(accumulate(map(len, lines), initial=int(content.startswith(BOM))))
        by_line = ((range(n, n + 1), PartKind.ITEM, 1) for n, line in enumerate(lines, start=1) if line.strip())
        spans = _markdown_spans(content, lines) if is_markdown else by_line
        end, above = offsets[0], [self.root]
        for index, (numbers, shape, level) in enumerate(spans):
            start, stop = offsets[numbers.start - 1], offsets[numbers.stop - 1]
            part = Part(shape, level, numbers.start, index, start, content[start:stop], content[end:start])
            while not above[-1].holds(part):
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


def _markdown_spans(content: str, lines: list[str]) -> Iterator[tuple[range, PartKind, int]]:
    """The lines, shape and level of each part."""
    found = outline.read(content)
    spans = {(found.front_lines, PartKind.FRONT_MATTER, 0)} if found.front_lines else set()
    spans |= {(range(one.lines.start, one.lines.start + 1), PartKind.HEADING, one.level) for one in found.sections[1:]}
    for block in found.blocks:
        if block.header:
            spans |= {(block.header, PartKind.TABLE_HEADER, block.depth), (block.lines, PartKind.ROW, block.depth)}
        elif block.depth and _ITEM.match(lines[block.lines.start - 1]):
            spans.add((block.lines, PartKind.ITEM, block.depth))
        else:
            spans.add((block.lines, PartKind.CODE if block.is_code else PartKind.PARAGRAPH, block.depth))
    ordered = sorted(spans, key=lambda span: span[0].start)
    limits = [*(numbers.start for numbers, _, _ in ordered[1:]), len(lines) + 1]
    for (numbers, shape, level), limit in zip(ordered, limits, strict=False):
        stop = min(numbers.stop, limit)
        # It takes what hangs under it, such as a heading's underline, or a comment that rates a list item.
        while stop < limit and lines[stop - 1].strip() not in ("", separators.SIGN):
            stop += 1
        yield range(numbers.start, stop), shape, level
