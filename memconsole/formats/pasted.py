"""Lists pasted from a chat assistant: one memory a line, often as "[date] - text"."""

import re
from dataclasses import dataclass

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.core.text import with_heading
from memconsole.formats.dates import order_of, read_time
from memconsole.formats.mapping import FieldMap
from memconsole.formats.records import cite
from memconsole.formats.rows import Format, Parsed, Row

# A Markdown file is such a list only if nearly all of it is, since its other structure would be lost.
DATED_SHARE = 0.8
# A line at least this long that stops in mid-sentence was wrapped by an editor.
WRAPPED_CHARS = 60

_MARKER = re.compile(r"(?:[-*+•]|\d{1,4}[.)])\s+")
_BRACKETED = re.compile(r"\[\s*(?P<date>[^\[\]]{3,60}?)\s*\]\s*(?:[-–—:]+\s+|[–—:]|(?<=\s))")
_UNKNOWN = re.compile(r"unknown(?: date)?|date unknown|no date|n/a", re.I)
_DAY_AND_MONTH = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}\b|\d\d?/\d\d?/\d\d\b")
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]+?):?\*\*:?")
_FURNITURE = re.compile(r"(```|~~~)\w*|[-*_=]{3,}")


@dataclass
class _Entry:
    line: int
    heading: str
    date: str | None
    text: str


def is_dated(content: str) -> bool:
    entries = [] if "<!--" in content else _entries(content)  # comments are Markdown's to read
    return bool(entries) and sum(entry.date is not None for entry in entries) >= DATED_SHARE * len(entries)


def _entries(content: str) -> list[_Entry]:
    entries: list[_Entry] = []
    heading, above, margin = "", "", 0
    for number, line in enumerate(content.split("\n"), start=1):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        item = text[marker.end() :] if (marker := _MARKER.match(text)) else text
        dated = _dated(item)
        if not text or _FURNITURE.fullmatch(text):
            text = ""
        elif titled := _HEADING.fullmatch(text):
            heading, text = titled[1] or titled[2], ""
        elif above and not dated and (indent > margin or _is_wrapped(above, text)):
            entries[-1].text += f"\n{text}" if marker else f" {text}"
        else:
            margin = indent
            entries.append(_Entry(number, heading, dated and dated["date"], item[dated.end() if dated else 0 :]))
        above = text
    return entries


def _dated(item: str) -> re.Match[str] | None:
    """Anything else in brackets, such as [RFC 9110] or [March 2026], stays in the text."""
    found = _BRACKETED.match(item)
    if not found or _UNKNOWN.fullmatch(found["date"]) or _DAY_AND_MONTH.match(found["date"]):
        return found
    try:
        return found if not found["date"].isdigit() and read_time(found["date"], "The date") else None
    except InvalidInput:
        return None


def _is_wrapped(above: str, line: str) -> bool:
    return len(above) >= WRAPPED_CHARS and above[-1] not in ".!?" and line[0].islower()


def read(name: str, content: str, mapping: FieldMap) -> Parsed:
    entries = _entries(content.replace("\xa0", " "))
    order = mapping.date_order or order_of(entry.date for entry in entries)
    parsed = Parsed(name, Format.PASTED, mapping=FieldMap(date_order=order))
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        if entry.date is None and entry.text.endswith(":") and following and following.date is not None:
            parsed.remark(entry.line, "This line introduces the list, and was not read.")
            continue
        date = entry.date if mapping.time != "" and entry.date and re.search(r"\d", entry.date) else ""
        try:
            note = Note(
                with_heading(entry.heading, entry.text) if entry.text else "",
                sources=[cite(name, entry.line, entry.text)],
                observed_at=read_time(date, "The date", order) if date else None,
            )
        except InvalidInput as error:
            parsed.refuse_note(entry.line, error)
        else:
            parsed.rows.append(Row(name, entry.line, note))
    return parsed
