"""Moving a file's finished entries, under their headings, into an archive that it links to. No word is lost."""

from collections.abc import Iterator, Set
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import quote

from memconsole.engine.propose.finished import is_over
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.writeback.cutting import Cutter
from memconsole.files.writeback.layout import Part, PartKind

ENDING = "-archive.md"


def archive_of(name: str) -> str:
    return f"{PurePosixPath(name).with_suffix('')}{ENDING}"


def finished(cutter: Cutter, today: date) -> Iterator[list[PlacedClaim]]:
    """The claims of each entry that is over. A step of an open task stays with it."""
    for part in _entries(cutter):
        if is_over(cutter.layout.text_of(part), today) and (own := cutter.claims_in(part)):
            yield own


def moved(name: str, cutter: Cutter, going: Set[PlacedClaim], rest: str, archive: str) -> dict[str, str]:
    """`rest` is the file without them, and `archive` what its archive holds so far."""
    layout, written = cutter.layout, set[Part]()
    newline, link = layout.newline, f"({quote(PurePosixPath(archive_of(name)).name)})"
    for part in (part for part in _entries(cutter) if not going.isdisjoint(cutter.claims_in(part))):
        above = [one for one in part.ancestors() if one.text and one not in written][::-1]
        written.update(above)
        archive += "".join(f"{newline}{one.text.rstrip()}{newline}" for one in above)
        archive += newline * (bool(above) or part.shape != PartKind.ITEM) + layout.text_of(part).rstrip() + newline
    linked = rest if link in rest else f"{rest.rstrip()}{newline * 2}- [Finished and expired]{link}{newline}"
    return {name: linked, archive_of(name): archive.lstrip()}


def _entries(cutter: Cutter) -> Iterator[Part]:
    for part in cutter.layout.parts:
        is_inside = any(one.shape == PartKind.ITEM for one in part.ancestors())
        if not is_inside and (part.shape == PartKind.ITEM or (part.shape == PartKind.PARAGRAPH and not part.children)):
            yield part
