"""Where the sections and blocks of a Markdown file stand, for code that reports on a file or edits it in place."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from memconsole.files.formats import front_matter, hidden, passages, separators


@dataclass(frozen=True)
class Section:
    """A heading, and the lines from it to the next heading of any level. Lines count from 1."""

    path: tuple[str, ...]  # its heading and those above it. Empty for what precedes every heading.
    level: int
    lines: range
    above: tuple["Section", ...] = field(default=(), compare=False)

    @property
    def title(self) -> str:
        return self.path[-1] if self.path else ""


@dataclass(frozen=True)
class Block:
    """A paragraph, a code block or a table's row. A list item's own text is a block, and its sublist is not in it."""

    lines: range
    depth: int = 0  # how many lists it is in
    header: range = range(0)  # of its table
    is_code: bool = False


@dataclass(frozen=True)
class Outline:
    front: dict[str, str]
    front_lines: range
    sections: list[Section]
    blocks: list[Block]

    def section_at(self, line: int) -> Section:
        return self.sections[max(bisect_right(self.sections, line, key=lambda one: one.lines.start) - 1, 0)]

    def lineage(self, section: Section) -> list[Section]:
        """The headed sections that it is in, from the outermost to itself."""
        return [*section.above, section] if section.path else []


def lines_of(content: str) -> list[str]:
    """The lines with their line ends, split as the readers split them."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content)


def read(content: str) -> Outline:
    content = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff")).replace("\xa0", " ")
    front, opening, body = front_matter.without_front_matter(hidden.visible(content).content)
    tokens = passages.PARSER.parse(separators.as_rules(body))
    headings, blocks, depth, header = list[tuple[str, int, int]](), list[Block](), 0, range(0)
    for position, token in enumerate(tokens):
        lines = range(token.map[0] + 1, token.map[1] + 1) if token.map else range(0)
        depth += token.nesting if token.tag in ("ul", "ol") else 0
        if token.type == "heading_open" and not token.level:
            headings.append((tokens[position + 1].content, int(token.tag[1]), lines.start))
        elif token.type == "thead_open":
            header = range(lines.start, lines.stop + 1)
        elif token.type == "tr_open" and lines.start not in header:
            blocks.append(Block(lines, depth, header))
        elif token.type in ("paragraph_open", "fence", "code_block"):
            blocks.append(Block(lines, depth, is_code=token.type != "paragraph_open"))
    first, *ends = *(start for _, _, start in headings), len(lines_of(content)) + 1
    sections = [Section((), 0, range(1, first))]
    for (title, level, start), end in zip(headings, ends, strict=True):
        above = tuple(one for one in (*sections[-1].above, sections[-1]) if 0 < one.level < level)
        sections.append(Section((*(one.title for one in above), title), level, range(start, end), above))
    return Outline(front, range(1, len(opening.split("\n")) + 1 if opening else 1), sections, blocks)
