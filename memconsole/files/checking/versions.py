"""The memory before and after: its files, read into notes and claims."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, ScopeKey
from memconsole.files.checking.entries import Entries
from memconsole.files.checking.statements import PlacedClaim, Splitter
from memconsole.files.formats import files, folders, outline
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import DateOrder, FieldMap
from memconsole.files.formats.rows import MARKDOWN_FORMATS, Format, Parsed, Row

MOST_CLAIMS = 100_000
_ROW, _LIST_ITEM = re.compile(rb"^\{", re.M), re.compile(rb"^[ \t]*(?:[-*+]|\d+[.)]) ", re.M)
_SENTENCE_END = re.compile(rb"[a-z]{4}[.!?] [A-Z]|\w[.!?]\r?$", re.M)
_FENCED = re.compile(rb"^```.*?(?:^```|\Z)", re.M | re.S)


@dataclass(frozen=True)
class Side:
    label: str  # as the user would name it: a path, or a path at a revision
    files: Sequence[File]

    def with_contents(self, contents: Mapping[str, bytes]) -> "Side":
        now = {file.name: file for file in self.files}
        now |= {name: replace(now.get(name, File(name, b"")), content=one) for name, one in contents.items()}
        return Side(self.label, list(now.values()))


@dataclass
class Version:
    notes: list[Note] = field(default_factory=list)
    statements: list[PlacedClaim] = field(default_factory=list)


def read(
    before: Side, after: Side, text_field: str | None = None, *, with_times: bool = False
) -> tuple[Version, Version, list[str]]:
    """The two versions, and remarks on what was not read."""
    # Times play no part in a verdict, so a date that reads two ways need not stop the check.
    mapping = FieldMap.of(text_field)
    mapping = mapping if with_times else replace(mapping, time="", date_order=DateOrder.DAY_FIRST)
    old, new = (_readable(source) for source in (before, after))
    if not old and not new:
        raise InvalidInput(f"{before.label} has no file to check: none is {folders.FORMATS}.")
    for label, offered in ((before.label, old), (after.label, new)):
        _check_count(label, sum(map(_claims_at_a_glance, offered)))
    # A file with no title is titled by its name, and before.md and after.md are one memory.
    stem = next((PurePosixPath(file.original_name).stem for file in (*new, *old) if file.alone), "")
    parsed = {
        file: files.parse(replace(file, name=stem + file.suffix) if file.alone else file, mapping)
        for file in dict.fromkeys((*old, *new))
    }
    unchanged = {file.content for file in old} & {file.content for file in new}
    has_notes = any(row.note for found in parsed.values() for row in found.rows)
    remarks = [f"Not checked: {file.name} is {file.why_skipped}." for file in after.files if file.is_link]
    skipped = (parsed[file].remarks for file in old if file.content not in unchanged)
    remarks += [f"In {before.label}, {found[0]} ({len(found):,} in that file)" for found in skipped if found]
    for source, offered in ((before, old), (after, new)):
        for file in offered:
            refused = [row for row in parsed[file].rows if not row.note]
            if refused and not (file.content in unchanged and has_notes):  # the loss could be in just those rows
                raise InvalidInput(_refusal(source, file, refused))
            if refused and source is after:
                remarks.append(f"Unchanged, and not checked: {_refusal(source, file, refused)}")
    # Markdown has no users, so against it the other version's users cannot be held apart.
    owners = ((row.note.scope for file in side for row in parsed[file].rows if row.note) for side in (old, new))
    scoped, splitter = all(any(scope.named() for scope in side) for side in owners), Splitter(stem)
    earlier = _version(before.label, [(file, parsed[file]) for file in old], splitter, scoped)
    return earlier, _version(after.label, [(file, parsed[file]) for file in new], splitter, scoped), remarks


def _readable(source: Side) -> list[File]:
    if source.files and source.files[0].alone and (why := source.files[0].why_skipped):
        raise InvalidInput(f"{source.label} is {why}. Its name should end in one of {', '.join(folders.SUFFIXES)}.")
    return [file for file in source.files if not file.why_skipped]


def _claims_at_a_glance(file: File) -> int:
    """Its rows, list items or sentences, so that a file far too long is refused before it is parsed."""
    if file.suffix in folders.JSON_LINES:
        return len(_ROW.findall(file.content))
    if file.suffix not in folders.MARKDOWN:
        return 0
    prose = _FENCED.sub(b"", file.content)
    return max(len(_LIST_ITEM.findall(prose)), len(_SENTENCE_END.findall(prose)))


def _check_count(label: str, claims: int) -> None:
    if claims > MOST_CLAIMS:
        raise InvalidInput(f"{label} has more than {MOST_CLAIMS:,} claims, which is the limit. Check it in parts.")


def _refusal(source: Side, file: File, refused: list[Row]) -> str:
    place = source.label if file.alone else f"{file.name} in {source.label}"
    others = f" Rows that cannot be read: {len(refused):,}." if len(refused) > 1 else ""
    advice = " Use --text-field." if "Name the text field" in refused[0].refusal else ""
    advice += "" if file.alone else " If the file is not memory, leave it out with --exclude."
    return f"{place}, line {refused[0].line}: {refused[0].refusal}{others}{advice}"


def _version(label: str, side: list[tuple[File, Parsed]], splitter: Splitter, scoped: bool) -> Version:
    version, now = Version(), datetime.now(UTC)
    for file, parsed in side:
        entries = Entries(file.name, outline.read(file.content.decode()) if parsed.format in MARKDOWN_FORMATS else None)
        for row in parsed.rows:
            # A fact that its own file marks as no longer true is not recalled, so it is no part of the memory.
            if row.note and (not row.note.valid_until or row.note.valid_until > now):
                version.notes.append(row.note)
                scope = row.note.scope if scoped else ScopeKey()
                bound = parsed.format == Format.MCP
                version.statements += splitter.statements(row, row.note, entries, scope, bound)
            _check_count(label, len(version.statements))
    return version
