"""Moving finished entries, or the last sections of too large a file, into files that it links to. No word is lost."""

import re
from collections.abc import Callable, Iterator, Set
from datetime import date
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import quote

from memconsole.engine.propose.finished import is_over
from memconsole.files.checking.statements import PlacedClaim
from memconsole.files.writeback import sentences
from memconsole.files.writeback.cutting import Cutter
from memconsole.files.writeback.layout import Layout, Part, PartKind, Splice, spliced

ARCHIVE_ENDING = "-archive.md"
NAME_CHARS = 50


def archive_of(name: str) -> str:
    return f"{PurePosixPath(name).with_suffix('')}{ARCHIVE_ENDING}"


def finished(cutter: Cutter, today: date) -> Iterator[list[PlacedClaim]]:
    """The claims of each entry that is over. A step of an open task stays with it."""
    for part in _entries(cutter):
        if is_over(cutter.layout.text_of(part), today) and (own := cutter.claims_in(part)):
            yield own


def archived(name: str, cutter: Cutter, going: Set[PlacedClaim], rest: str, archive: str) -> dict[str, str]:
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


def fitted(name: str, content: str, fits: Callable[[str], bool], exists: Callable[[str], bool]) -> dict[str, str]:
    """The file and those that are made beside it, or nothing if it fits already or cannot be made to."""
    layout, made, splices = Layout(content), dict[str, str](), list[Splice]()
    for section in reversed(_sections(layout.root)):
        if fits(spliced(content, splices)):
            break
        title, stop = section.text.splitlines()[0][sentences.body_start(section.text) :].strip(), section.last.stop
        stem = re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:NAME_CHARS] or "notes"
        names = (PurePosixPath(name).with_name(f"{stem}{f'-{n}' * (n > 1)}.md") for n in count(1))
        path = next(one for one in names if str(one) not in made and not exists(str(one)))
        link = f"{section.text}{layout.newline}- [{re.sub(r'[][]', '', title)}]({path.name}){layout.newline}"
        if len(link) < stop - section.start:
            above = "".join(part.text + layout.newline for part in reversed(list(section.ancestors())) if part.text)
            made[str(path)] = above + content[section.start : stop]
            splices.append(Splice(section.start, stop, link))
    return {name: spliced(content, splices), **made} if made and fits(spliced(content, splices)) else {}


def _sections(part: Part) -> list[Part]:
    """The highest level that has several."""
    found = [child for child in part.children if child.is_heading]
    return _sections(found[0]) if len(found) == 1 else found
