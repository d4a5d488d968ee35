"""From a file to its rows."""

import io
import re

from memconsole.files.formats import archive, documents, front_matter, markdown, pasted, separators, table
from memconsole.files.formats.folders import JSON, JSON_LINES, MARKDOWN, TABLES, File
from memconsole.files.formats.mapping import FieldMap
from memconsole.files.formats.rows import Parsed

_MARKDOWN_SIGN = re.compile(r"\A---\n|^#{1,6} |^\|.*\|$", re.M)
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def parse(file: File, mapping: FieldMap | None = None) -> Parsed:
    """Reads a file in whichever format its suffix and its content show."""
    parsed = _parse(file, mapping or FieldMap())
    if not (parsed.rows or parsed.remarks or parsed.left_out):  # as a failed export leaves it
        parsed.remark(1, "The file holds no note.")
    return parsed


def _parse(file: File, mapping: FieldMap) -> Parsed:
    name, suffix = file.name, file.suffix
    if archive.is_archive(file.content):
        return Parsed(name, None).refuse(1, "This is the export of a whole space. Import it as a file on its own.")
    if suffix in WORKBOOKS:
        return Parsed(name, None).refuse(1, f"{name} is a workbook, which cannot be read. Save its sheet as CSV.")
    try:
        content = io.TextIOWrapper(io.BytesIO(file.content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = file.content.count(b"\n", 0, error.start) + 1
        return Parsed(name, None).refuse(line, "The file is not UTF-8, so none of it was read. Save it as UTF-8.")
    if "\x00" in content:
        return Parsed(name, None).refuse(1, "The file has NUL bytes, so none of it was read. Save it as UTF-8 text.")
    if suffix in TABLES:
        return table.read(name, content, mapping)
    if suffix in JSON + JSON_LINES or (suffix not in MARKDOWN and documents.is_json(content)):
        return documents.read(name, content, mapping, by_lines=suffix in JSON_LINES)
    if suffix not in MARKDOWN and table.has_header(content, mapping):
        return table.read(name, content, mapping)
    if separators.entries(content) or front_matter.without_front_matter(content)[1]:
        return markdown.read(name, content, mapping)
    is_a_list = pasted.is_dated(content) or (suffix not in MARKDOWN and not _MARKDOWN_SIGN.search(content))
    return (pasted.read if is_a_list else markdown.read)(name, content, mapping)
