"""The notes of a text with § lines. The pieces of a short entry make one note together."""

import re

from memconsole.files.formats import passages, separators
from memconsole.files.formats.passages import TOPIC_CHARS
from memconsole.files.formats.pieces import Piece

_HEADINGS = re.compile(r"(?:\s*^#{1,6} .*$)*", re.M)
_TITLE = re.compile(r"^# (.+)$", re.M)


def separated(content: str, title: str) -> list[Piece]:
    """A heading ends with its entry, unless it is an entry by itself or the title of the file."""
    topics, above = list[Piece](), dict[int, str]()
    if _TITLE.match(content.lstrip()) and len(titles := _TITLE.findall(content)) == 1:
        above = {1: titles[0].strip()}
    entries = [(line, text) for line, text in separators.entries(content) if text.strip()]
    for (line, text), (_, following) in zip(entries, [*entries[1:], (0, "#")], strict=False):
        pieces = passages.cut(text, title, above, first_line=line)
        if _HEADINGS.fullmatch(text.rstrip()) and not following.lstrip().startswith("#"):
            above = passages.headings_after(text, above)
        elif len(pieces) > 1 and len(text.strip()) <= TOPIC_CHARS:
            topics.append(_whole(pieces, text, line, passages.path_of(above, title)))
        else:
            topics += pieces
    return topics


def _whole(pieces: list[Piece], text: str, line: int, outer: list[str]) -> Piece:
    """The headings that open the entry head its note, unless it has more than one section."""
    sections = {tuple(piece.headings[:-1]) for piece in pieces}
    body = _HEADINGS.sub("", text, count=1).lstrip("\n")
    start = line + text.count("\n", 0, len(text) - len(body))
    if len(sections) == 1 and pieces[0].lines[0] >= start:
        return Piece(list(sections.pop()), body.strip(), [start], held=pieces)
    return Piece(outer, text.strip(), [pieces[0].lines[0]], held=pieces)
