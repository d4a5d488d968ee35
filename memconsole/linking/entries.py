"""A Markdown file as the entries that a person reads and edits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from memconsole.core.errors import InvalidInput
from memconsole.files.formats import files
from memconsole.files.formats.folders import File
from memconsole.files.writeback.layout import EDITABLE, Layout, Part, PartKind
from memconsole.linking.folder import Folder
from memconsole.loading.history import FolderVersion
from memconsole.probes.models import Probe
from memconsole.text.editing import words_of

VERSIONS_SEARCHED = 50  # for when an entry last changed


@dataclass
class ShownEntry:
    part: Part
    text: str
    changed: FolderVersion | None = None  # none if that was before the first that is known
    probes: list[Probe] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return 0 if self.part.is_heading else max(self.part.level - (self.part.shape == PartKind.ITEM), 0)


def layout_of(file: File) -> Layout:
    if file.content.strip() and files.parse(file).format not in EDITABLE:
        raise InvalidInput(f"{file.name} is not Markdown. Its notes are on the Memories page.")
    return Layout(file.content.decode())


def of(layout: Layout) -> Iterator[ShownEntry]:
    """A table is one entry."""
    for part in (part for part in layout.parts if part.shape != PartKind.ROW):
        last = part.last if part.shape == PartKind.TABLE_HEADER else part
        yield ShownEntry(part, layout.content[part.start : last.stop])


def described(folder: Folder, file: File) -> list[ShownEntry]:
    """With when each last changed, and the probes that ask for it."""
    entries, changes = list(of(layout_of(file))), folder.history.changes_of(file.name)[:VERSIONS_SEARCHED]
    undated = entries
    for later, version in zip([None, *changes], changes, strict=False):
        then = folder.history.contents.read(version.files[file.name]) if file.name in version.files else b""
        text = then.decode(errors="replace")
        lines = set(map(str.strip, text.splitlines()))
        is_there = [lines.issuperset(filter(None, map(str.strip, one.text.splitlines()))) for one in undated]
        for entry in (entry for entry, there in zip(undated, is_there, strict=True) if not there):
            entry.changed = later
        undated = [entry for entry, there in zip(undated, is_there, strict=True) if there]
    _add_probes(entries, folder, file)
    return entries


def _add_probes(entries: list[ShownEntry], folder: Folder, file: File) -> None:
    spelled, by_word = [f" {' '.join(words_of(entry.text))} " for entry in entries], defaultdict(set)
    for place, words in enumerate(spelled):
        for word in words.split():
            by_word[word].add(place)
    for probe in folder.space.probes.filter(active=True, as_of=None, memory__sources__ref=file.name).distinct():
        wanted = words_of(probe.expected[0].text) if probe.expected else []
        near = min((by_word[word] for word in wanted), key=len, default=())
        for place in [place for place in sorted(near) if f" {' '.join(wanted)} " in spelled[place]][:1]:
            entries[place].probes.append(probe)
