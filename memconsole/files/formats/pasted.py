"""Lists pasted from a chat assistant: one memory a line, often as "[date] - text"."""

import re
from datetime import datetime

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.files.formats import lead_ins, stamps
from memconsole.files.formats.dates import read_time
from memconsole.files.formats.dating import Dater
from memconsole.files.formats.mapping import FieldMap
from memconsole.files.formats.pieces import Piece
from memconsole.files.formats.records import cite
from memconsole.files.formats.rows import Format, Parsed, Row

# A Markdown file is such a list only if nearly all of it is, since its other structure would be lost.
DATED_SHARE = 0.8
# A line at least this long that stops in mid-sentence was wrapped by an editor.
WRAPPED_CHARS = 60

_BRACKETED = re.compile(r"\[\s*(?P<date>[^\[\]]{3,60}?)\s*\]\s*(?:[-–—:]+\s+|[–—:]|(?<=\s))")
_UNKNOWN = re.compile(r"unknown(?: date)?|date unknown|no date|n/a", re.I)
_DAY_AND_MONTH = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}\b|\d\d?/\d\d?/\d\d\b")
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]*[^*:])\*\*")
_FURNITURE = re.compile(r"(```|~~~)\w*|[-*_=]{3,}")


def is_dated(content: str) -> bool:
    entries = [] if "<!--" in content else _entries(content)  # comments are Markdown's to read
    entries = [one for one in entries if not (one.body.startswith("**") and lead_ins.ends_in_colon(one.body))]
    return bool(entries) and sum(entry.date is not None for entry in entries) >= DATED_SHARE * len(entries)


def _entries(content: str) -> list[Piece]:
    entries: list[Piece] = []
    heading, day, above, passed = "", "", "", list[str]()
    for number, line in enumerate(content.split("\n"), start=1):
        text, indent = line.strip(), len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        item = lead_ins.unmarked(text)
        dated = _dated(item)
        if not text or _FURNITURE.fullmatch(text):
            passed.append(text)
            text = ""
        elif not lead_ins.is_item(text) and stamps.alone(text) and not (above and indent > entries[-1].indent):
            day, text = text.strip("#*_:=- "), ""
        elif titled := _HEADING.fullmatch(text):
            heading, text = titled[1] or titled[2], ""
        elif above and not dated and not _is_logged(text) and _continues(entries[-1], above, text, indent):
            is_listed = lead_ins.is_item(text) or lead_ins.ends_in_colon(entries[-1].body.partition("\n")[0])
            entries[-1].body += f"\n{text}" if is_listed else f" {text}"
        else:
            headings, body = [day, heading, ""], item[dated.end() if dated else 0 :]
            is_ruled_off = any(not one.startswith(("`", "~")) for one in filter(None, passed)) and len(passed) > 1
            is_apart = not entries or entries[-1].headings != headings or is_ruled_off
            marker = lead_ins.marker_of(text) or ("date" if dated or stamps.opening(text) else "")
            date = dated and dated["date"]
            entries.append(Piece(headings, body, [number], marker, indent, "" in passed, is_apart, date=date))
            passed = []
        above = text
    return entries


def _is_logged(line: str) -> bool:
    return bool(stamps.opening(line)) and not stamps.alone(line)


def _continues(entry: Piece, above: str, line: str, indent: int) -> bool:
    """Whether the line is indented, or goes on in lower case from a long line or an unfinished item."""
    if indent > entry.indent:
        return True
    is_wrapped = len(above) >= WRAPPED_CHARS or (lead_ins.is_item(above) and not lead_ins.ends_in_colon(line))
    return is_wrapped and above[-1] not in ".!?:" and line[0].islower() and not lead_ins.is_item(line)


def _dated(item: str) -> re.Match[str] | None:
    """Anything else in brackets, such as [RFC 9110] or [March 2026], stays in the text."""
    found = _BRACKETED.match(item)
    if not found or _UNKNOWN.fullmatch(found["date"]) or _DAY_AND_MONTH.match(found["date"]):
        return found
    try:
        return found if not found["date"].isdigit() and read_time(found["date"], "The date") else None
    except InvalidInput:
        return None


def read(name: str, content: str, mapping: FieldMap) -> Parsed:
    parsed, content = Parsed(name, Format.PASTED), content.replace("\xa0", " ")
    entries, dater = _entries(content), Dater(parsed, content, mapping)
    parsed.mapping = FieldMap(date_order=dater.order)
    if len(entries) > 1 and _is_a_preamble(entries[0], entries[1], content):
        parsed.remark(entries.pop(0).lines[0], "This line introduces the list, and was not read.")
    _remark_on_idle_headings(parsed, content, entries)
    for entry in lead_ins.among_lines(entries):
        (line,) = entry.lines
        with parsed.refusing(line):
            observed_at = _time(entry, dater) if mapping.time != "" else None
            note = Note(entry.body and entry.text, sources=[cite(name, line, entry.body)], observed_at=observed_at)
            parsed.rows.append(Row(name, line, note, passages=entry.passages if entry.taken else ()))
    return parsed


def _remark_on_idle_headings(parsed: Parsed, content: str, entries: list[Piece]) -> None:
    used = {heading for entry in entries for heading in entry.headings}
    for number, line in enumerate(content.split("\n"), start=1):
        titled = _HEADING.fullmatch(line.strip())
        if titled and (titled[1] or titled[2]) not in used and not stamps.alone(line):
            parsed.remark(number, "This heading has no note straight under it, and was skipped.")


def _is_a_preamble(first: Piece, second: Piece, content: str) -> bool:
    """An assistant that is asked for its memory says a line of its own, and gives the dated list in a code block."""
    between = content.split("\n")[first.lines[0] : second.lines[0] - 1]
    opens_code = any(line.lstrip().startswith(("```", "~~~")) for line in between)
    return first.date is None and first.body.endswith(":") and second.date is not None and opens_code


def _time(entry: Piece, dater: Dater) -> datetime | None:
    """A date in brackets is in no note's text, so a note is refused rather than read without it."""
    for one in (entry, *reversed(entry.above)):
        if one.date and re.search(r"\d", one.date):
            return read_time(one.date, "The date", dater.order)
        if found := dater.of_text(one.body, entry.headings, one.lines[0]):
            return found
    paths = (entry.headings[:depth] for depth in range(len(entry.headings), 0, -1))
    return next(filter(None, (dater.of_heading(path, entry.lines[0]) for path in paths)), None)
