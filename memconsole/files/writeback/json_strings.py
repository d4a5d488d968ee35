"""Carrying a change to a note back into the JSON file that holds it, with every other byte left alone."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from memconsole.files.formats.folders import JSON_LINES, File
from memconsole.files.writeback.layout import Splice, spliced

PARAGRAPH = "\n\n"  # it also stands between the fields that one note was made of


class Changed(NamedTuple):
    line: int  # of its record
    old: str
    new: str  # empty if the note is to go


def revised(name: str, content: str, changes: Sequence[Changed], lines: Sequence[int]) -> str | None:
    """`lines` has each note's. None if the words of a change are not in their record exactly once."""
    starts = [0, *(found.end() for found in re.finditer("\n", content)), len(content)]
    by_lines, splices = File(name, b"").suffix in JSON_LINES, list[Splice | None]()
    notes_on, changes_on = Counter(lines), defaultdict(list)
    for change in changes:
        changes_on[change.line].append(change)
    next_record = dict(pairwise(sorted(notes_on)))
    for line, own in changes_on.items():
        end = line + 1 if by_lines else next_record.get(line, len(starts))
        start, stop = starts[line - 1], starts[end - 1]
        if by_lines and len(own) == notes_on[line] and not any(change.new for change in own):
            splices.append(Splice(start, stop, ""))
        else:
            splices += [_splice(content, start, stop, old, new) for change in own for old, new in _differences(change)]
    return None if None in splices else spliced(content, [one for one in splices if one])


def _differences(change: Changed) -> list[tuple[str, str]]:
    old, new = change.old.split(PARAGRAPH), change.new.split(PARAGRAPH)
    pairs = zip(old, new, strict=True) if len(old) == len(new) else [(change.old, change.new)]
    return [(was, now) for was, now in pairs if was != now]


def _splice(content: str, start: int, stop: int, old: str, new: str) -> Splice | None:
    """Some agent files are JSON inside a JSON string, and so escaped twice."""
    for ascii_only in (False, True):
        was, now = old, new
        for _ in range(1 + content.lstrip().startswith('"')):
            was, now = (json.dumps(text, ensure_ascii=ascii_only)[1:-1] for text in (was, now))
        if content.count(was, start, stop) == 1:
            at = content.index(was, start, stop)
            return Splice(at, at + len(was), now)
    return None
