"""When each note of a Markdown or text file was observed, by its own date or the nearest one above it."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import check_time
from memconsole.files.formats import stamps
from memconsole.files.formats.dates import order_of, read_time
from memconsole.files.formats.mapping import DateOrder, FieldMap
from memconsole.files.formats.pieces import Piece
from memconsole.files.formats.rows import Parsed
from memconsole.files.formats.stamps import Stamp


class Dater:
    """The notes are worth having without a date, so one that cannot be read is only remarked on, once."""

    def __init__(self, parsed: Parsed, content: str, mapping: FieldMap) -> None:
        self.parsed, self.content, self.mapping = parsed, content, mapping
        self._read: dict[tuple[Stamp, str], datetime | None] = {}

    @cached_property
    def order(self) -> DateOrder | None:
        return self.mapping.date_order or order_of(stamp.day for stamp in stamps.all_in(self.content))

    def of_pieces(self, pieces: Sequence[Piece], title: str) -> list[datetime | None]:
        """A date on a line of its own holds for the rest of its section. `title` only stands in for a heading."""
        if self.mapping.time == "":
            return [None] * len(pieces)
        found, by_section, previous = [], dict[tuple[str, ...], datetime | None](), None
        for piece in pieces:
            section = tuple(piece.headings[:-1])
            by_section = {path: when for path, when in by_section.items() if section[: len(path)] == path}
            if stamp := _dateline(piece, opens_section=section != previous):
                by_section[section] = self._time(stamp, piece.headings, piece.lines[0])
            when = self.of_text(piece.body, piece.headings, piece.lines[0])
            for depth in range(len(piece.headings), 0, -1):
                path = piece.headings[:depth]
                when = when or by_section.get(tuple(path))
                when = when or (self.of_heading(path, piece.lines[0]) if path != [title] else None)
            found.append(when)
            previous = section
        return found

    def of_text(self, text: str, headings: Sequence[str], line: int) -> datetime | None:
        stamp = stamps.of_entry(text)
        return self._time(stamp, headings, line) if stamp else None

    def of_heading(self, path: Sequence[str], line: int) -> datetime | None:
        """The date in the last heading of the path. Of two, as in a range, the later."""
        times = (self._time(stamp, path, line) for stamp in stamps.in_heading(path[-1]))
        return max(filter(None, times), default=None)

    def _time(self, stamp: Stamp, headings: Sequence[str], line: int) -> datetime | None:
        if self.mapping.time == "":
            return None
        year = "" if stamp.has_year else next(filter(None, map(stamps.year_in, reversed(headings))), "")
        if (stamp, year) not in self._read:
            try:
                self._read[stamp, year] = self._parse(stamp, year)
            except InvalidInput as error:
                self._read[stamp, year] = None
                self.parsed.remark(line, f"A date was not used: {error}")
        return self._read[stamp, year]

    def _parse(self, stamp: Stamp, year: str) -> datetime:
        if not (stamp.has_year or year):
            raise InvalidInput(f"{stamp.day!r} has no year, and no heading above it gives one.")
        day = re.sub(r"^(\d{4})\D(\d\d?)\D(\d\d?)日?$", r"\1/\2/\3", stamp.day)
        day = re.sub(r"(?:['’]|(?<=[a-zA-Z]-))(\d\d)$", r"20\1", day) if not day[:4].isdigit() else day
        if stamp.is_month:
            day = f"{day}-01" if day[0].isdigit() else f"1 {day}"
        order = self.order if re.match(r"\d\d?[/.-] ?\d", day) else None
        return check_time(read_time(" ".join([day, year, stamp.clock]), "The date", order), "The date")


def _dateline(piece: Piece, *, opens_section: bool) -> Stamp | None:
    """The date that a piece lends to those after it. One inside a list item, or ending a later piece, is its own."""
    lines = piece.body.split("\n")
    if piece.marker:
        return stamps.alone(piece.body) if len(lines) == 1 else None
    return next(filter(None, map(stamps.alone, lines if opens_section else lines[:1])), None)
