"""Entries: the units in which a person thinks of a memory file. Each is a lesson, a section, a note or a whole file."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from memconsole.core.text import HEADING_SEPARATOR, split_heading
from memconsole.files.formats.outline import Outline, Section
from memconsole.files.formats.rows import Row
from memconsole.text.filing import unstamped
from memconsole.text.split import plain

TITLE_CHARS = 100  # of a note, which has only its own first words for a title


class FileEntryKind(StrEnum):
    RULE = "rule"
    EXCEPTION = "exception"
    LESSON = "lesson"
    DECISION = "decision"
    FILE = "file"
    SECTION = "section"
    NOTE = "note"


# What headings and front matter call each kind: "Lesson 12: Pin the driver", after any date.
_ONE = re.compile(
    r"[\W\d]*(?:(?P<rule>rule|convention|policy|constraint|preference|guideline|feedback)|(?P<decision>decision)"
    r"|(?P<exception>exception|caveat)|(?P<lesson>lesson|learning|insight|takeaway|gotcha))"
    r"(?: learned)?(?: #?\d+)?(?: \(.*?\))?(?:$|:| [—–-] )",
    re.I,
)
# "Lessons learned" heads many.
_MANY = re.compile(
    r"\W*(?:\w+[ _-]){0,2}(?:(?P<rule>rules|conventions|policies|constraints|preferences|guidelines|don['’]ts)"
    r"|(?P<exception>exceptions|caveats)|(?P<lesson>lessons|learnings|insights|takeaways|gotchas)"
    r"|(?P<decision>decisions))(?:[ _-]learn(?:ed|t))?\W*",
    re.I,
)


@dataclass(frozen=True)
class FileEntry:
    file: str
    line: int
    title: str
    kind: FileEntryKind
    heading: str = ""  # its own, if it has one

    @property
    def is_named(self) -> bool:
        """Whether the entry's heading or front matter gives its kind."""
        return self.kind in _ONE.groupindex


def listed_under(label: str) -> FileEntryKind | None:
    """The kind of what stands under a heading or a lead-in such as "Conventions"."""
    return FileEntryKind(str(found.lastgroup)) if (found := _MANY.fullmatch(label)) else None


def named_by(title: str) -> FileEntryKind | None:
    return FileEntryKind(str(found.lastgroup)) if (found := _ONE.match(title)) else None


class Entries:
    """The entries of one file. Only Markdown has an outline, and in any other file each row is a note."""

    def __init__(self, file: str, outline: Outline | None) -> None:
        self.file, self.outline = file, outline
        sections = outline.sections[1:] if outline else []
        tops = [section for section in sections if len(section.path) == 1]
        self._title = tops[0] if len(tops) == 1 and tops[0].level == 1 else None
        # "Context" and "Why" under lesson after lesson are parts of those lessons.
        below = {section.path for section in sections if len(section.path) > 1 + bool(self._title)}
        self._parts = {title for title, count in Counter(path[-1] for path in below).items() if count > 1}

    def heading_line(self, line: int, label: str) -> int | None:
        """Where the heading with this text stands, if the line is under one."""
        lineage = self.outline.lineage(self.outline.section_at(line)) if self.outline else []
        return next((one.lines.start for one in lineage if _words(unstamped(one.title)) == _words(label)), None)

    def at(self, line: int, row: Row) -> FileEntry:
        if not self.outline:
            return self._note(row, None)
        front = self.outline.front
        lineage = self.outline.lineage(self.outline.section_at(line))
        labels = [PurePosixPath(self.file).stem, *(plain(section.title) for section in lineage)]
        inherited = next(filter(None, map(listed_under, reversed(labels))), None) or named_by(front.get("type", ""))
        if name := front.get("description") and (front.get("title") or front.get("name")):
            return FileEntry(self.file, 1, name, named_by(name) or inherited or FileEntryKind.FILE)
        owner = self._owner(lineage)
        if not owner:
            return self._note(row, inherited)
        title = plain(owner.title)
        kind = named_by(title) or inherited or FileEntryKind.SECTION
        return FileEntry(self.file, owner.lines.start, title, kind, title)

    def _owner(self, lineage: list[Section]) -> Section | None:
        """The section that is the entry. None directly under the file's title, or a heading such as "Rules"."""
        for section in lineage:
            if named_by(plain(section.title)) and section.title not in self._parts:
                return section
        lineage = [section for section in lineage if section != self._title]
        while len(lineage) > 1 and lineage[-1].title in self._parts and not listed_under(plain(lineage[-2].title)):
            lineage.pop()
        return lineage[-1] if lineage and not listed_under(plain(lineage[-1].title)) else None

    def _note(self, row: Row, kind: FileEntryKind | None) -> FileEntry:
        heading, body = split_heading(row.note.text if row.note else "")
        words = plain(body[: 4 * TITLE_CHARS])
        title = words if len(words) <= TITLE_CHARS else f"{words[: TITLE_CHARS - 1].rsplit(' ', 1)[0]}…"
        label = plain(heading).rpartition(HEADING_SEPARATOR)[2]
        kind = named_by(words) or kind or listed_under(label) or FileEntryKind.NOTE
        is_telling = label and (not self.outline or listed_under(label))
        return FileEntry(self.file, row.line, f"{label}{HEADING_SEPARATOR}{title}" if is_telling else title, kind)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
