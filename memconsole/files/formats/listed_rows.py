"""A list that a table or a JSON array spreads over its rows, with the lead-in in a row of its own."""

from dataclasses import replace

from memconsole.core.text import split_heading
from memconsole.files.formats import lead_ins
from memconsole.files.formats.pieces import Piece
from memconsole.files.formats.rows import Parsed, Row


def join(parsed: Parsed) -> None:
    """Puts each lead-in above the notes of its items. It is then no note itself."""
    rows = parsed.rows
    if not any(row.note and lead_ins.ends_in_colon(row.note.text) for row in rows):
        return
    pieces = {_piece(row, earlier): row for earlier, row in zip([None, *rows], rows, strict=False)}
    parsed.rows = []
    for piece in lead_ins.among_lines(list(pieces)):
        row = pieces[piece]
        for lead_in in piece.taken:
            parsed.remark(lead_in.lines[0], "This row introduces a list, and heads the notes of its items.")
        with parsed.refusing(row.line):
            if row.note and piece.above:
                row = replace(row, note=replace(row.note, text=piece.text), passages=piece.passages)
            parsed.rows.append(row)


def _piece(row: Row, earlier: Row | None) -> Piece:
    """Rows stand alone unless they show otherwise: by a bullet, or by having nothing but their text, as lines do."""
    heading, body = split_heading(row.note.text if row.note else "")
    piece = Piece([heading, ""], lead_ins.unmarked(body), [row.line], lead_ins.marker_of(body), opens_section=True)
    if row.note and earlier and earlier.note:
        is_beside = (heading, row.note.scope) == (split_heading(earlier.note.text)[0], earlier.note.scope)
        is_a_line = row.line == earlier.line or not (row.note.metadata or row.note.observed_at)
        piece.opens_section = not (is_beside and (is_a_line or piece.marker))
    return piece
