"""Carrying changes that were made to a file's notes back into the file, with every other byte left alone."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher

from memconsole.core.text import split_heading
from memconsole.files.checking.versions import Side
from memconsole.files.formats import files
from memconsole.files.formats.folders import File
from memconsole.files.formats.rows import Row
from memconsole.files.writeback import sentences
from memconsole.files.writeback.layout import Layout, PartKind, Splice, spliced
from memconsole.files.writeback.tidying import Files
from memconsole.text.editing import words_of

_TOKEN = re.compile(r"\w+|\s+|.")


def notes_of(name: str, content: str) -> list[tuple[Row, str]]:
    return [(row, row.note.text) for row in files.parse(File(name, content.encode())).rows if row.note]


def reworded(name: str, content: str, successors: Mapping[str, str]) -> tuple[str, set[str]]:
    """The file with each note turned into its successor, and the notes for which that reads back rightly."""
    layout, rows = Layout(content), {text: row for row, text in reversed(notes_of(name, content))}
    while True:
        splices = [one for old, new in successors.items() for one in _splices(layout, rows[old], old, new)]
        after = spliced(content, splices)
        said = {_wording(text) for _, text in notes_of(name, after)}
        right = {old: new for old, new in successors.items() if not new or _wording(new) in said}
        if right == successors:
            return after, set(right)
        successors = right


def without(name: str, content: str, notes: Collection[str]) -> str:
    """Front matter stays."""
    held = Files(Side(name, [File(name, content.encode())]))
    cutter = held.cutters[name]
    going = {one for one in held.statements if one.note.text in notes}
    return cutter.without({one for one in going if cutter.layout.at(one.line).shape != PartKind.FRONT_MATTER})


def _wording(text: str) -> tuple[str, ...]:
    return tuple(words_of(split_heading(text)[1]))


def _splices(layout: Layout, row: Row, old: str, new: str) -> Iterator[Splice]:
    """A note's text is nearly its lines', so a change to the one is found in the other by aligning them."""
    first, last = layout.at(row.lines[0]), layout.at(row.lines[-1])
    filed = list(_TOKEN.finditer(layout.content, first.start, last.stop))
    was, now = (_TOKEN.findall(split_heading(text)[1]) for text in (old, new))
    blocks = _aligned(was, [token[0] for token in filed]).get_matching_blocks()
    place = {block.a + step: filed[block.b + step] for block in blocks for step in range(block.size)}
    indent = " " * sentences.body_start(first.text) * (first.shape == PartKind.ITEM)
    for kind, start, stop, begin, end in _aligned(was, now).get_opcodes():
        text = re.sub(r"\n(?!\n)", f"\n{indent}", "".join(now[begin:end])).replace("\n", layout.newline)
        if kind == "insert" and (beside := place.get(max(start - 1, 0))):
            at = beside.end() if start else beside.start()
            yield Splice(at, at, text)
        elif kind != "equal" and start in place and stop - 1 in place:
            yield Splice(place[start].start(), place[stop - 1].end(), text)


def _aligned(one: list[str], other: list[str]) -> "SequenceMatcher[str]":
    """One space is as good as another."""
    return SequenceMatcher(None, list(map(str.strip, one)), list(map(str.strip, other)), autojunk=False)
