"""A Markdown file cut into blocks by its lines alone, so that an edit costs no parse of what it leaves as it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_OPENING = re.compile(r"(#{1,6}) |(\s*)(?:[-*+]|\d+[.)]) |\s*[|{]|\s*(```|~~~)")
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n.*?\n---[ \t]*\r?$", re.S | re.M)
# Claude Code writes this anew with every change.
_MODIFIED = re.compile(r"(?m)^[ \t]*modified:.*$")
# What governs a line has a rank: its headings, then a lead-in or a table's header, then list items by indentation.
LEAD_IN = 7


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """A heading, a list item, a table's row, a fence, or the lines of a paragraph up to the end of a sentence."""

    start: int  # its first line, from 0
    lines: list[str]
    above: tuple["Block", ...]
    is_apart: bool  # after an empty line

    @property
    def key(self) -> tuple[str, ...]:
        return *(one.lines[0].strip() for one in self.above), "", *filter(None, map(str.strip, self.lines))


def blocks(content: bytes) -> list[Block]:
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), content.decode("utf-8-sig", "surrogateescape"))
    front = _FRONT_MATTER.match(text)
    found = [Block(0, _MODIFIED.sub("", front[0]).splitlines(), (), is_apart=False)] if front else []
    above: dict[int, Block] = {}
    lines, fence, is_open, is_apart = text.splitlines(), "", False, False
    for number in range(front[0].count("\n") + 1 if front else 0, len(lines)):
        line = lines[number]
        stripped, opening = line.strip(), _OPENING.match(line)
        if fence or (stripped and is_open and not opening):
            found[-1].lines.append(line)
            fence = "" if stripped.startswith(fence) else fence
        elif stripped:
            is_row = stripped[0] == "|"
            is_header = is_row and (is_apart or not found or not found[-1].lines[0].lstrip().startswith("|"))
            rank = _rank(opening, is_row=is_row and not is_header)
            if not line[0].isspace() or (opening and opening[2] is not None):
                above = {higher: one for higher, one in above.items() if higher < rank}
            found.append(Block(number, [line], tuple(above.values()), is_apart))
            if rank < LEAD_IN or is_header or (opening and opening[2] is not None) or _leads_in(line):
                above[rank] = found[-1]
            fence = (opening and opening[3]) or ""
            if is_row and set(stripped) <= set("|-: ") and found[1:]:  # the rule under a header is part of it
                found[-2].lines.append(found.pop().lines[0])
        is_open = bool(stripped) and stripped[0] not in "#|{" and not stripped.endswith((".", "!", "?", "```", "~~~"))
        is_apart = not stripped
    return found


def _rank(opening: re.Match[str] | None, *, is_row: bool) -> int:
    if opening and opening[1]:
        return len(opening[1])
    return LEAD_IN + 1 + len(opening[2]) if opening and opening[2] is not None else LEAD_IN + is_row


def _leads_in(line: str) -> bool:
    return not line[0].isspace() and (line.rstrip().rstrip("*").endswith(":") or line.startswith("**"))


def only_adds(old: bytes, new: bytes) -> bool:
    """Every old line is still there, in order and under the same headings. A finished sentence may gain another."""
    if new.startswith(old) and old.endswith(b"\n"):
        return True
    remaining = _placed(new)
    return all(
        any(place == there and _carries_on(line, now) for there, now in remaining) for place, line in _placed(old)
    )


def _carries_on(line: str, now: str) -> bool:
    return now == line or (line.endswith((".", "!", "?")) and now.startswith(f"{line} "))


def _placed(content: bytes) -> Iterator[tuple[list[str], str]]:
    for block in blocks(content):
        place = [one.lines[0].strip() for one in block.above]
        is_code = block.lines[0].lstrip().startswith(("```", "~~~"))
        yield from (([*place, "code"] if is_code else place, line.strip()) for line in block.lines if line.strip())


@dataclass(frozen=True)
class Excerpt:
    content: bytes
    numbers: list[int]  # for each of its lines, the file's, from 1


def excerpt(chosen: Iterable[Block]) -> Excerpt:
    """These blocks under all that governs them, as a file of its own."""
    lines, numbers = list[str](), list[int]()
    for block in sorted({one for own in chosen for one in (*own.above, own)}, key=lambda one: one.start):
        is_apart = bool(lines) and (block.is_apart or (numbers[-1] != block.start and block.lines[0][:1].isalnum()))
        lines += [""] * is_apart + block.lines
        numbers += range(block.start + 1 - is_apart, block.start + 1 + len(block.lines))
    return Excerpt("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"), numbers)


def differing(old: bytes, new: bytes) -> tuple[Excerpt, Excerpt]:
    """Of each version, the blocks that the other lacks, and their neighbours."""
    sides = blocks(old), blocks(new)
    keys = [[block.key for block in side] for side in sides]
    ours, theirs = map(Counter, keys)
    changed = {key for key in ours.keys() | theirs.keys() if ours[key] != theirs[key]}
    wanted = {
        near for side in keys for at, key in enumerate(side) if key in changed for near in side[max(at - 1, 0) : at + 2]
    }
    before, after = (
        [one for one, key in zip(*side, strict=True) if key in wanted] for side in zip(sides, keys, strict=True)
    )
    return excerpt(before), excerpt(after)
