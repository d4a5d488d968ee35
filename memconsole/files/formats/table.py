"""CSV and its kin, as spreadsheets save them: any delimiter, a title above the header, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from memconsole.files.formats import dialects, records, titles
from memconsole.files.formats.mapping import FieldMap, first_of, spelling
from memconsole.files.formats.records import NAMES, Record
from memconsole.files.formats.rows import Format, Parsed

DELIMITERS = ",;\t|"
# The header is looked for among this many rows.
TOP_ROWS = 30

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.I)
# The apostrophe by which an export stops a spreadsheet from running a cell as a formula.
_DEFUSED = re.compile(r"^'(?=[=+@-])")

_Line = tuple[int, list[str]]


def has_header(content: str, mapping: FieldMap) -> bool:
    """Whether the first line names columns, with the text among them. It is asked of a file whose name does not say."""
    first = content.lstrip().partition("\n")[0]
    ways = ([cell.strip(' "') for cell in first.split(delimiter)] for delimiter in DELIMITERS)
    return any(len(cells) > 1 and all(cells) and _names_text(cells, mapping) for cells in ways)


def _names_text(header: list[str], mapping: FieldMap) -> bool:
    is_titled = not mapping.text and titles.fields_of(header) and first_of(titles.BODIES, header)
    return bool(is_titled or first_of(mapping.text or NAMES["text"], header))


def read(name: str, content: str, mapping: FieldMap) -> Parsed:
    parsed, delimiters = Parsed(name, Format.CSV), DELIMITERS
    if hint := _EXCEL_HINT.match(content):
        content, delimiters = "\n" + content[hint.end() :], hint[1].replace('"', ",")
    elif name.lower().endswith(".tsv"):
        delimiters = f"\t{DELIMITERS}"
    headers = {delimiter: _header(content, delimiter, mapping) for delimiter in delimiters}
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    _, (start, header) = headers[delimiter]
    if repeated := [name for name, count in Counter(map(spelling, header)).items() if name and count > 1]:
        return parsed.refuse(start, f"Two columns are named {repeated[0][:40]!r}, so no row was read. Rename one.")
    found = []
    for line, cells in _lines(content, delimiter):
        if line < start:
            parsed.remark(line, "This line is above the header, and was not read.")
        elif isinstance(cells, str):
            found.append(Record(line, refusal=cells))
        elif list(map(spelling, cells)) != list(map(spelling, header)):  # files that were joined repeat it
            found.append(_record(line, header, cells))
    if header and not found and not _names_text(header, mapping):
        return parsed.refuse(start, "The table has no header. Put a row of column names above it.")
    return records.read(parsed, found, mapping, dialects.recognise(found))


def _lines(content: str, delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """The rows that are not empty, each as its cells or as the reason that it has none."""
    reader = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            span = f"Lines {line} to {reader.line_num} are" if reader.line_num > line else "The row is"
            yield line, f"{span} not CSV ({error}). Close each quote, and double a quote inside a cell."
        else:
            if any(cells):
                yield line, cells


def _header(content: str, delimiter: str, mapping: FieldMap) -> tuple[tuple[bool, bool, int], _Line]:
    """The row that is most like a header with this delimiter, and how like one it is."""
    top = [(line, cells) for line, cells in islice(_lines(content, delimiter), TOP_ROWS) if isinstance(cells, list)]
    if not top:
        return (False, False, 0), (1, [])
    usual = {spelling(name) for names in (*NAMES.values(), mapping.text) for name in names}
    width = Counter(len(cells) for _, cells in reversed(top)).most_common(1)[0][0]

    def likeness(row: _Line) -> tuple[bool, bool, int]:
        names = [cell for cell in row[1] if cell]
        has_text = _names_text(names, mapping)
        # A title fills one cell, even where a spreadsheet pads it to the table's width.
        is_wide = len(names) > 1 and len(row[1]) >= width
        return has_text, is_wide, sum(spelling(name) in usual for name in names) if has_text else 0

    best = max(top, key=likeness)
    return likeness(best), best


def _record(line: int, header: list[str], cells: list[str]) -> Record:
    named = max(position for position, name in enumerate(header, start=1) if name)
    if len(cells) < named or any(cells[len(header) :]):
        advice = " Put quotes around a cell that holds the delimiter." if len(cells) > named else ""
        return Record(line, refusal=f"The header has {named} columns, and this row has {len(cells)}.{advice}")
    pairs = enumerate(zip(header, cells, strict=False), start=1)
    fields = {name or f"column {position}": _DEFUSED.sub("", cell) for position, (name, cell) in pairs if name or cell}
    return Record(line, fields)
