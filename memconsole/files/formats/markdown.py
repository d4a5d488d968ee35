"""Markdown memory files, with what agents add: front matter, dated names, importance comments, § between entries."""

import re
from bisect import bisect_right
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, check_time
from memconsole.core.vocabulary import MemoryType, Priority
from memconsole.files.formats import front_matter, hidden, passages, separators, stamps, topics
from memconsole.files.formats.dates import read_time
from memconsole.files.formats.dating import Dater
from memconsole.files.formats.folders import CURSOR_RULE, File
from memconsole.files.formats.mapping import FieldMap, first_of
from memconsole.files.formats.pieces import Piece
from memconsole.files.formats.records import cite
from memconsole.files.formats.rows import Format, Parsed, Row
from memconsole.files.formats.scopes import Scopes
from memconsole.text.filing import INDEX_LINE

# File names that say nothing about what is in the file.
PLAIN_NAMES = {"memory", "memories", "readme", "index", "notes", "claude", "agents"}
# Front matter that dates a file, the latest change first.
TIME_FIELDS = ("observed_at", "updated_at", "updated", "modified", "date", "created_at", "created")
# Claude Code's types. Its feedback says how the agent is to work, and the others are plain facts.
CLAUDE_CODE_TYPES = {
    "feedback": MemoryType.RULE,
    "user": MemoryType.FACT,
    "project": MemoryType.FACT,
    "reference": MemoryType.FACT,
}
# OpenClaw rates importance from 1 to 10. Each end of that scale has three steps.
LOW_IMPORTANCE, HIGH_IMPORTANCE = 3, 8

IMPORTANCE = "importance"

_WORD, _ITEM_NUMBER = r"[^\W_]+", re.compile(r"^\s*\d+[.)]")
_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:-.+)?")


def read(name: str, content: str, mapping: FieldMap) -> Parsed:
    parsed, file = Parsed(name, Format.MARKDOWN), File(name, b"")
    stem = PurePosixPath(name).stem
    content = content.replace("\xa0", " ")  # pasted text has no-break spaces after its bullets
    shown, scopes = hidden.visible(content), Scopes(content)
    front, opening, content = front_matter.without_front_matter(shown.content)
    title, is_separated = stand_in_title(stem, front), bool(separators.entries(content))
    try:
        found = topics.separated(content, title) if is_separated else passages.cut(content, title)
    except InvalidInput as error:
        return parsed.refuse(1, str(error))
    pieces = [piece for topic in found for piece in topic.parts]
    unread = [(line, "Some of this line is in no note, and was skipped.") for line in _unread_lines(content, pieces)]
    for line, remark in sorted([*shown.skipped, *unread]):
        parsed.remark(line, remark)
    importance, dater = _importance(shown.ratings, pieces, content), Dater(parsed, content, mapping)
    times: dict[Piece, datetime | None] = {}
    for run in [topic.parts for topic in found] if is_separated else [pieces]:  # no entry dates the next
        times.update(zip(run, dater.of_pieces(run, title), strict=True))
    if description := front.get("description"):
        above = re.split(r"(?im)^[ \t]*description:", opening)[0]
        summary = Piece([title, ""], description, [above.count("\n") + 1])
        days = set(filter(None, map(_day_of, pieces)))
        found = [summary, *found]
        if len(content.strip()) <= passages.TOPIC_CHARS and len(days) <= 1 and not is_separated:
            found = [Piece(summary.headings, f"{description}\n\n{content.strip()}".strip(), [1], held=found)]

    kind, dated = front.get("type", "").casefold(), _DATED_NAME.fullmatch(stem)
    file_time = _time(parsed, front, dated[1] if dated else "", mapping) or dater.of_heading([title], 1)
    if is_separated:
        parsed.format = Format.SEPARATED
    elif file.suffix == CURSOR_RULE:
        parsed.format = Format.CURSOR
    elif kind in CLAUDE_CODE_TYPES or any(INDEX_LINE.match(piece.body) for piece in pieces):
        parsed.format = Format.CLAUDE_CODE
    elif shown.ratings or dated:
        parsed.format = Format.OPENCLAW
    usual_type = MemoryType.RULE if file.suffix == CURSOR_RULE else CLAUDE_CODE_TYPES.get(kind, MemoryType.FACT)
    fields = front_matter.as_metadata(front, opening) | ({separators.FIELD: separators.SIGN} if is_separated else {})
    for piece in found:
        line, rating = piece.lines[0], max(importance.get(part.lines[0], 0) for part in piece.parts)
        with parsed.refusing(line):
            note = Note(
                piece.text,
                sources=[cite(name, line, piece.body)],
                observed_at=max(filter(None, map(times.get, piece.parts)), default=file_time),
                type=MemoryType.__members__.get(kind.upper()) or usual_type,
                priority=_priority(rating),
                tags=_tags(front),
                metadata=_metadata(piece, fields, rating),
            )
            parsed.rows.append(Row(name, line, scopes.applied(note, line), passages=piece.passages))
    return parsed


def _day_of(piece: Piece) -> str:
    """The nearest date as it is written, so that a file is cut the same way whether or not its dates are read."""
    above = (stamp for heading in reversed(piece.headings) for stamp in stamps.in_heading(heading))
    stamp = stamps.of_entry(piece.body) or next(above, None)
    return stamp.day if stamp else ""


def _metadata(piece: Piece, fields: dict[str, str], rating: int) -> dict[str, Any]:
    metadata: dict[str, Any] = {**fields, **({IMPORTANCE: rating} if rating else {})}
    if index_line := INDEX_LINE.match(piece.body):
        metadata[front_matter.LINKS_TO] = index_line[1]
    return metadata


def stand_in_title(stem: str, front: dict[str, str]) -> str:
    return front.get("title") or front.get("name") or ("" if stem.casefold() in PLAIN_NAMES else stem)


def _time(parsed: Parsed, front: dict[str, str], in_name: str, mapping: FieldMap) -> datetime | None:
    """The notes are worth having without a date, so one that cannot be read is only remarked on."""
    name = first_of(TIME_FIELDS, front)
    if mapping.time == "" or not (name or in_name):
        return None
    try:
        label = name or "The file's date"
        return check_time(read_time(front[name] if name else in_name, label, mapping.date_order), label)
    except InvalidInput as error:
        parsed.remark(1, f"The notes were read without a date: {error}")
        return None


def _tags(front: dict[str, str]) -> list[str]:
    tags = [tag.strip() for tag in front.get("tags", "").split(",")]
    return [tag for tag in tags if 0 < len(tag) <= limits.NAME_CHARS][: limits.TAGS_PER_MEMORY]


def _priority(rating: int) -> Priority:
    if rating >= HIGH_IMPORTANCE:
        return Priority.HIGH
    return Priority.LOW if 0 < rating <= LOW_IMPORTANCE else Priority.NORMAL


def _importance(ratings: dict[int, int], pieces: list[Piece], content: str) -> dict[int, int]:
    """Returns the ratings, by each piece's first line.

    A comment rates the piece that it is in or hangs under, or else the next one.
    """
    lines, starts = ["", *content.split("\n"), ""], [piece.lines[0] for piece in pieces]
    found: dict[int, int] = {}
    for line, rating in ratings.items():
        index = bisect_right(starts, line) - 1
        last = pieces[index].lines[-1] if index >= 0 else -1
        hangs_under = last == line - 1 and (lines[line].startswith(" ") or not lines[line + 1].strip())
        index += not (line <= last or hangs_under)
        if index < len(starts):
            found[starts[index]] = max(rating, found.get(starts[index], 0))
    return found


def _unread_lines(content: str, pieces: list[Piece]) -> list[int]:
    """The lines with a word that no piece has, such as a cell beyond a table's last column."""
    read = {word for piece in pieces for word in re.findall(_WORD, piece.text.replace("**", ""))}
    lines = (_ITEM_NUMBER.sub("", line).replace("**", "") for line in content.split("\n"))
    return [number for number, line in enumerate(lines, start=1) if not read.issuperset(re.findall(_WORD, line))]
