"""A Markdown file cut into blocks by its lines alone, so that an edit costs no parse of what it leaves as it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from memconsole.files.hunks import hunks

_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.S)
_FENCE = re.compile(rb"\n[ \t]*(```|~~~).*?(?:\n[ \t]*\1|\Z)", re.S)
_OPENING = re.compile(r"(#{1,6}) |(\s*)(?:[-*+]|\d+[.)]) |\s*[|{]|\s*(```|~~~)")
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n.*?\n---[ \t]*\r?$", re.S | re.M)
# Claude Code writes this anew with every change.
_MODIFIED = re.compile(r"(?m)^[ \t]*modified:.*$")
# What governs a line has a rank: its headings, then a lead-in or a table's header, then list items by indentation.
LEAD_IN = 7
# This much is read on each side of a change. Of what lies further above, only the headings are.
MARGIN_BYTES = 16_000
# Each place costs a search for its headings. Past this many, reading it all is quicker.
MOST_PLACES = 50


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


@dataclass
class Lines:
    """A file that is read only in places."""

    content: bytes

    def blocks(self, start: int, end: int) -> list[Block]:
        """Those between two offsets, which are widened to whole lines, comments and fences."""
        start, end = self._masked.rfind(b"\n", 0, max(start, 0) + 1), self._masked.find(b"\n", end)
        above, at = dict[int, Block](), 0
        for level in range(1, LEAD_IN):
            if (found := self._masked.rfind(b"\n" + b"#" * level + b" ", at, start)) >= 0:
                at, title = found, self._text(found, self._masked.find(b"\n", found + 1)).splitlines()[:1]
                above[level] = Block(self.content.count(b"\n", 0, at), title, tuple(above.values()), is_apart=True)
        return _blocks(self._text(start, end if end >= 0 else None), self.content.count(b"\n", 0, start), above)

    def _text(self, start: int, end: int | None) -> str:
        uncommented = _COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), self.content[start:end])
        return uncommented.decode("utf-8-sig", "surrogateescape")

    @cached_property
    def _masked(self) -> bytes:
        """It has a newline at each offset where a line starts, but for those within a comment or a fence."""
        masked = b"\n" + self.content
        for hidden in (_COMMENT, _FENCE):
            masked = hidden.sub(lambda found: found[0][:1].ljust(len(found[0]), b"\0"), masked)
        return masked


def _near_the_changes(old: bytes, new: bytes) -> tuple[list[Block], list[Block]]:
    """The blocks of each version, less long stretches that are the same in both and stand under the same."""
    sides, found = (Lines(old), Lines(new)), (list[Block](), list[Block]())
    for count, places in enumerate(hunks(old, new, 2 * MARGIN_BYTES)):
        for side, own, place in zip(sides, found, places, strict=True):
            own += side.blocks(place.start - MARGIN_BYTES, place.stop + MARGIN_BYTES)
        ours, theirs = ([block.key for block in own[-1:]] for own in found)
        # A new heading or an open comment can change what all the lines below it say.
        if count == MOST_PLACES or (ours != theirs and places[0].stop + MARGIN_BYTES < len(old)):
            return sides[0].blocks(0, len(old)), sides[1].blocks(0, len(new))
    return found


def _blocks(text: str, first: int, above: dict[int, Block]) -> list[Block]:
    """`first` is the number of the text's first line, and `above` what governs that, by rank."""
    front = None if first else _FRONT_MATTER.match(text)
    found = [Block(0, _MODIFIED.sub("", front[0]).splitlines(), (), is_apart=False)] if front else []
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
            found.append(Block(first + number, [line], tuple(above.values()), is_apart))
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
    earlier, remaining = map(_placed, _near_the_changes(old, new))
    return all(any(place == there and _carries_on(line, now) for there, now in remaining) for place, line in earlier)


def _carries_on(line: str, now: str) -> bool:
    return now == line or (line.endswith((".", "!", "?")) and now.startswith(f"{line} "))


def _placed(blocks: list[Block]) -> Iterator[tuple[list[str], str]]:
    for block in blocks:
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
    for _, block in sorted({one.start: one for own in chosen for one in (*own.above, own)}.items()):
        is_apart = bool(lines) and (block.is_apart or (numbers[-1] != block.start and block.lines[0][:1].isalnum()))
        lines += [""] * is_apart + block.lines
        numbers += range(block.start + 1 - is_apart, block.start + 1 + len(block.lines))
    return Excerpt("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"), numbers)


def differing(old: bytes, new: bytes) -> tuple[Excerpt, Excerpt]:
    """Of each version, the blocks that the other lacks, and their neighbours."""
    sides = _near_the_changes(old, new)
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
