"""Keeping imported files, so that an export can give them back."""

from collections.abc import Iterable, Iterator

from memconsole.core.vocabulary import State
from memconsole.files.formats.folders import JSON, JSON_LINES, File
from memconsole.files.formats.layouts import is_a_path
from memconsole.files.formats.rows import Parsed, Row
from memconsole.files.writeback.layout import EDITABLE
from memconsole.store.models import Space, Withheld
from memconsole.store.search import unexpired
from memconsole.store.writes import WriteResult, Written
from memconsole.text.screening import secrets

JSON_BYTES = 5 * 2**20  # a larger one is a store's dump, which nobody keeps as a folder of memory


def keep(space: Space, files: Iterable[tuple[File, Parsed]], results: Iterator[Written]) -> None:
    """`results` has one for each note of the files, in their order. What a file marks as deleted is never stored."""
    for file, parsed in files:
        written = [(row, next(results)) for row in parsed.rows if row.note]
        if parsed.format in EDITABLE and is_a_path(file.name):
            content = secrets.mask(_without_withheld(file.content.decode(), written), instructions=False)
            space.originals.update_or_create(name=file.name, defaults={"content": content})
        elif written and not parsed.left_out and _can_be_kept(file, [one for _, one in written]):
            stored = space.memories.filter(unexpired(), state=State.CURRENT, pk__in=[one.id for _, one in written])
            in_force = set(stored.values_list("id", flat=True))
            notes = [(row.line, str(one.id)) for row, one in written if one.id in in_force]
            space.originals.update_or_create(
                name=file.name, defaults={"content": file.content.decode(), "notes": notes}
            )


def _without_withheld(content: str, written: list[tuple[Row, Written]]) -> str:
    """What the classifier found may be an ordinary word elsewhere, so it is masked only on its note's lines."""
    rows, lines = {one.id: row for row, one in written if one.outcome == WriteResult.QUARANTINED}, content.split("\n")
    for withheld in Withheld.objects.filter(pk__in=rows):
        if told := withheld.original.get("secrets"):
            own = rows[withheld.pk].lines
            at = slice(own[0] - 1, own[-1])
            masked = secrets.mask("\n".join(lines[at]), told, instructions=False).split("\n")
            lines[at] = masked + [""] * (len(lines[at]) - len(masked))
    return "\n".join(lines)


def _can_be_kept(file: File, written: list[Written]) -> bool:
    """Masking could break the JSON, and escapes could hide a secret from it, so a file with one is not kept."""
    if not is_a_path(file.name, JSON + JSON_LINES):
        return False
    if len(file.content) > JSON_BYTES or any(one.outcome == WriteResult.QUARANTINED for one in written):
        return False
    plain = file.content.decode().replace("\\n", "\n").replace("\\", "")
    return secrets.mask(plain, instructions=False) == plain
