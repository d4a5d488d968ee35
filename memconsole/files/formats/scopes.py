"""The headings with which a Markdown export says whose notes follow."""

import re
from bisect import bisect_right
from dataclasses import replace
from urllib.parse import parse_qsl

from memconsole.core.notes import Note, ScopeKey
from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading

_HEADING = re.compile(r"^(#{1,6}) (?:(For [^<\n]*) <!-- scope: (\S+) -->)?", re.M)


class Scopes:
    def __init__(self, content: str) -> None:
        self._from: list[tuple[int, str, dict[str, str]]] = [(0, "", {})]  # a line, and the title and scope from there
        level, line, position = 0, 1, 0
        for heading in _HEADING.finditer(content) if "<!-- scope:" in content else ():
            line, position = line + content.count("\n", position, heading.start()), heading.start()
            if heading[3] or len(heading[1]) <= level:
                level = len(heading[1]) if heading[3] else 0
                parts = {part: name for part, name in parse_qsl(heading[3] or "") if part in vars(ScopeKey())}
                self._from.append((line, heading[2] or "", parts))

    def applied(self, note: Note, line: int) -> Note:
        _, title, parts = self._from[bisect_right(self._from, line, key=lambda one: one[0]) - 1]
        if not parts:
            return note
        heading, body = split_heading(note.text)
        inner = heading.partition(" ".join(title.split()))[2].removeprefix(HEADING_SEPARATOR)
        return replace(note, text=with_heading(inner, body), scope=ScopeKey(**parts))
