"""Notes as a folder of Markdown files: each in the file that it was imported from, under that file's front matter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from memconsole.core.notes import ScopeKey
from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading
from memconsole.files.formats import front_matter, markdown, separators, writers
from memconsole.files.formats.folders import JSON, JSON_LINES, MARKDOWN

KEPT_AS_FILES = (*MARKDOWN, *JSON, *JSON_LINES)
FOR_THE_REST, ADDED = "MEMORY.md", "Added"
NAME_BYTES = 255

# Anyone who writes a memory names its source. No part of a path may lead upwards or be a file's name, and only
# the folder of Cursor's rules may be hidden.
_PART = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_PATH = re.compile(rf"(?:(?:{_PART}|\.cursor/rules)/)*{_PART}")


@dataclass(frozen=True)
class Filed:
    scope: ScopeKey
    text: str
    metadata: dict[str, Any]
    places: Sequence[tuple[str, int]]  # the file and line of each source, the earliest first


def as_files(notes: Iterable[Filed], existing: Mapping[str, str] | None = None) -> Iterator[tuple[str, str]]:
    """Each file's path inside the folder, and its content. An `existing` file gets its notes at its end."""
    imported, rest = defaultdict(list), []
    for note in notes:
        if place := next((place for place in note.places if is_a_path(place[0])), None):
            imported[place[0]].append(replace(note, places=[place]))
        else:
            rest.append(note)
    for name in sorted({*imported, *[FOR_THE_REST] * bool(rest)}):
        own = sorted(imported[name], key=lambda note: note.places[0])
        others = rest if name == FOR_THE_REST else []
        if existing and name in existing:
            yield name, _extended(existing[name], [(note.scope, note.text) for note in (*own, *others)])
        else:
            yield name, _content(name, own, others)


def _extended(content: str, notes: list[tuple[ScopeKey, str]]) -> str:
    """Under a heading of their own, since the file's last is not theirs."""
    if separators.entries(content):
        return content.rstrip("\n") + separators.BETWEEN + writers.as_entries(notes, top=2)
    added = f"\n# {ADDED}\n\n{''.join(writers.as_markdown(notes, top=2))}".rstrip() + "\n"
    return content + "\n" * (not content.endswith("\n")) + added.replace("\n", "\r\n" if "\r\n" in content else "\n")


def is_a_path(name: str, suffixes: tuple[str, ...] = MARKDOWN) -> bool:
    *above, last = parts = name.lower().split("/")
    is_plain = bool(_PATH.fullmatch(name)) and all(len(part.encode()) <= NAME_BYTES for part in parts)
    return is_plain and last.endswith(suffixes) and not any(part.endswith(KEPT_AS_FILES) for part in above)


def _content(name: str, own: list[Filed], others: list[Filed]) -> str:
    fields, opening = _front_matter(own)
    title, description = markdown.stand_in_title(PurePosixPath(name).stem, fields), fields.get("description")
    paths = [split_heading(note.text)[0].split(HEADING_SEPARATOR) for note in own]
    has_stand_in = bool(title) and all(path[0] == title for path in paths)
    prose, items = "", []
    for note, path in zip(own, paths, strict=True):
        body = split_heading(note.text)[1]
        if description and not path[1:] and body.partition("\n\n")[0] == description:  # it is the whole file
            prose += f"{body.removeprefix(description).strip()}\n\n".lstrip()
        else:
            rating = note.metadata.get(markdown.IMPORTANCE)
            body += f"\n<!-- importance: {rating} -->" if isinstance(rating, int) else ""
            items.append((note.scope, with_heading(HEADING_SEPARATOR.join(path[has_stand_in:]), body)))
    items += [(note.scope, note.text) for note in others]
    if any(separators.FIELD in note.metadata for note in own):
        return f"{opening}{prose}{writers.as_entries(items, top=1 + has_stand_in)}"
    listed = writers.as_markdown(items, top=1 + has_stand_in)
    return f"{opening}\n{prose}{''.join(listed)}".strip() + "\n"


def _front_matter(notes: list[Filed]) -> tuple[dict[str, str], str]:
    """Its fields and its lines. A description that no memory says any more does not come back with it."""
    known = (note.metadata for note in notes)
    metadata = next((one for one in known if front_matter.fields_in(one) or front_matter.LINES in one), {})
    fields = front_matter.fields_in(metadata)
    description = fields.get("description")
    if description and not any(description in note.text for note in notes):
        del fields["description"]
    return fields, front_matter.as_written(fields, metadata)
