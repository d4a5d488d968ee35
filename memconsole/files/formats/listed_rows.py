"""A list that a table or a JSON array spreads over its rows, with the lead-in in a row of its own."""

from dataclasses import replace

from memconsole.core.errors import InvalidInput
from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading
from memconsole.files.formats import lead_ins
from memconsole.files.formats.lead_ins import Line
from memconsole.files.formats.rows import Parsed, Passage, Row


def join(parsed: Parsed) -> None:
    """Puts each lead-in above the notes of its items. It is then no note itself."""
    rows = parsed.rows
    if not any(row.note and lead_ins.ends_in_colon(row.note.text) for row in rows):
        return
    lines = [_line(row, earlier) for earlier, row in zip([None, *rows], rows, strict=False)]
    above = lead_ins.above(lines)
    taken, waiting = {position for path in above for position in path}, list[Passage]()
    parsed.rows = []
    for position, (row, path) in enumerate(zip(rows, above, strict=True)):
        if not row.note or not (path or position in taken):
            parsed.rows.append(row)
            continue
        headings = [split_heading(row.note.text)[0], *(lead_ins.as_heading(lines[outer].body) for outer in path)]
        text = with_heading(HEADING_SEPARATOR.join(filter(None, headings)), lines[position].body)
        waiting.append(Passage(text, (row.line,)))
        if position in taken:
            parsed.remark(row.line, "This row introduces a list, and heads the notes of its items.")
            continue
        try:
            parsed.rows.append(replace(row, note=replace(row.note, text=text), passages=tuple(waiting)))
        except InvalidInput as error:
            parsed.refuse_note(row.line, error)
        waiting = []


def _line(row: Row, earlier: Row | None) -> Line:
    """Rows stand alone unless they show otherwise: by a bullet, or by having nothing but their text, as lines do."""
    if not (row.note and earlier and earlier.note):
        return Line(split_heading(row.note.text)[1] if row.note else "", opens_section=True)
    heading, body = split_heading(row.note.text)
    is_beside = (heading, row.note.scope) == (split_heading(earlier.note.text)[0], earlier.note.scope)
    is_a_line = row.line == earlier.line or not (row.note.metadata or row.note.observed_at)
    return Line(body, opens_section=not (is_beside and (is_a_line or lead_ins.is_item(body))))
