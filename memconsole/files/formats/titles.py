"""A record's title, which heads its note, and the lists that a record holds."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from memconsole.core.text import HEADING_SEPARATOR, split_heading, with_heading
from memconsole.files.formats import lead_ins
from memconsole.files.formats.mapping import Fields, first_of, is_blank, spelling, words_of

# The fields that say what a record is about, from the widest.
NAMES = (
    "section",
    "topic",
    "entity",
    "entity_name",
    "subject",
    "name",
    "label",
    "heading",
    "header",
    "headline",
    "title",
    "question",
)
# A name that ends in one of these counts too, as task_name does, unless it names who wrote or keeps the record.
ENDINGS = ("title", "heading", "subject", "topic", "name")
KEEPERS = frozenset(
    "user agent assistant author owner creator by sender speaker role model tool app host file folder path source "
    "project space workspace collection index table database group tenant org organization session".split()
)
# Metadata is free-form, so there only the plainest of them count.
IN_METADATA = ("subject", "heading", "title")
# Where a record with a title keeps its text, if not under one of the usual names.
BODIES = ("body", "description", "details", "detail", "answer", "value", "notes", "summary")
# Lists of strings that label or cite a record, and are no part of what it says.
_LABELS = re.compile(r"(?:tags|labels|categories|keywords|sources|namespace|ids|supersedes|replaces)$")


def fields_of(fields: Iterable[str], names: Sequence[str] = NAMES) -> list[str]:
    """The names of the fields that hold a title, as they are spelled."""
    return list(_title_fields(tuple(fields), tuple(names)))


@lru_cache(maxsize=1_000)  # most rows of a file have the same fields
def _title_fields(present: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    found = [name for wanted in names if (name := first_of([wanted], present))]
    others = filter(_ends_like_a_title, present) if names == NAMES and not found else []
    return tuple(dict.fromkeys([*found, *others]))


def _ends_like_a_title(name: str) -> bool:
    *others, last = words_of(name) or [""]
    return last in ENDINGS and (last == "title" or KEEPERS.isdisjoint(others))


def of(fields: Fields, names: Sequence[str] = NAMES) -> list[str]:
    values = (fields[name] for name in fields_of(fields, names))
    return [value.strip() for value in values if isinstance(value, str) and not is_blank(value)]


def headed(text: str, titles: Sequence[str]) -> str:
    """The text under the titles. One that it opens with, as a title cut from its first words, is left out."""
    if not titles:
        return text
    own, body = split_heading(text)
    path: list[str] = []
    for title in map(lead_ins.as_heading, titles):
        if not any(_opens_with(said, title) for said in (*path, *own.split(HEADING_SEPARATOR), body)):
            path.append(title)
    return with_heading(HEADING_SEPARATOR.join(filter(None, [*path, own])), body) if path else text


def _opens_with(text: str, title: str) -> bool:
    words, wanted = (" ".join(re.findall(r"\w+", one.casefold())) for one in (text, title))
    if title.endswith(("…", "...")):
        return words.startswith(wanted)
    return not wanted or f"{words} ".startswith(f"{wanted} ")


def is_list(value: Any) -> bool:
    """Whether it is a list of texts."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, str) for item in value)


def lists_in(fields: Fields) -> list[str]:
    """The fields that hold a list of texts."""
    return [name for name, value in fields.items() if is_list(unpacked(value)) and not _LABELS.search(spelling(name))]


def unpacked(value: Any) -> Any:
    """A list or an object that a table's cell holds as JSON. Any other value is left as it is."""
    if isinstance(value, str) and re.match(r'\s*[\[{]\s*"', value):
        with suppress(ValueError):
            return json.loads(value)
    return value


def as_bullets(items: Sequence[str]) -> str:
    bullets = (f"- {lead_ins.unmarked(item.strip())}" for item in items if item.strip())
    return "\n".join(bullet.replace("\n", "\n  ") for bullet in bullets)
