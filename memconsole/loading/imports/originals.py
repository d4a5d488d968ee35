"""Keeping imported files, so that an export can give them back."""

from collections.abc import Iterable, Iterator

from memconsole.core.vocabulary import State
from memconsole.files.formats.folders import JSON, JSON_LINES, File
from memconsole.files.formats.layouts import is_a_path
from memconsole.files.formats.rows import Parsed
from memconsole.files.writeback.layout import EDITABLE
from memconsole.store.models import Space
from memconsole.store.search import unexpired
from memconsole.store.writes import WriteResult, Written
from memconsole.text.screening import secrets

JSON_BYTES = 5 * 2**20  # a larger one is a store's dump, which nobody keeps as a folder of memory


def keep(space: Space, files: Iterable[tuple[File, Parsed]], results: Iterator[Written]) -> None:
    """`results` has one for each note of the files, in their order. What a file marks as deleted is never stored."""
    for file, parsed in files:
        written = [(row.line, next(results)) for row in parsed.rows if row.note]
        if parsed.format in EDITABLE and is_a_path(file.name):
            content = secrets.mask(file.content.decode(), instructions=False)
            space.originals.update_or_create(name=file.name, defaults={"content": content})
        elif written and not parsed.left_out and _can_be_kept(file, [one for _, one in written]):
            stored = space.memories.filter(unexpired(), state=State.CURRENT, pk__in=[one.id for _, one in written])
            in_force = set(stored.values_list("id", flat=True))
            notes = [(line, str(one.id)) for line, one in written if one.id in in_force]
            space.originals.update_or_create(
                name=file.name, defaults={"content": file.content.decode(), "notes": notes}
            )


def _can_be_kept(file: File, written: list[Written]) -> bool:
    """Masking could break the JSON, and escapes could hide a secret from it, so a file with one is not kept."""
    if not is_a_path(file.name, JSON + JSON_LINES):
        return False
    if len(file.content) > JSON_BYTES or any(one.outcome == WriteResult.QUARANTINED for one in written):
        return False
    plain = file.content.decode().replace("\\n", "\n").replace("\\", "")
    return secrets.mask(plain, instructions=False) == plain
