"""The files that were imported, as the changes to their notes have left them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from memconsole.core.text import split_heading, text_digest
from memconsole.core.vocabulary import CONDENSING, State
from memconsole.files.formats.front_matter import LINKS_TO
from memconsole.files.writeback import json_strings, revising
from memconsole.files.writeback.layout import Layout, PartKind
from memconsole.store.models import Memory, Source, Space
from memconsole.store.writes import heirs_of


@dataclass
class Revised:
    files: dict[str, str] = field(default_factory=dict)
    said: set[UUID] = field(default_factory=set)  # the memories that need no other place in an export


def revised(space: Space, in_force: dict[UUID, Memory]) -> Revised:
    found, homes = Revised(), defaultdict[UUID, set[str]](set)
    filed = {
        one.name: (one.content, list(_followed(space, one.name, one.content, in_force)))
        for one in space.originals.filter(notes__isnull=True)
    }
    for name, (_, notes) in filed.items():
        for heir in (heir for note in notes for heir in note.heirs):
            homes[heir.id].add(name)
    for note in (note for _, notes in filed.values() for note in notes):
        # Each file is read alone, so a merge across files would take from one or add to the other.
        note.stays |= note.is_condensed and any(len(homes[heir.id]) > 1 for heir in note.heirs)
        found.said |= {heir.id for heir in note.heirs if note.stays}
    for name, (content, notes) in filed.items():
        if not notes or any(note.stays or note.heirs for note in notes):
            found.files[name] = _carried_back(name, content, [one for one in notes if not one.stays], found)
    for one in space.originals.filter(notes__isnull=False):
        _add_json(space, one.name, one.content, one.notes or [], in_force, found)
    return found


def _add_json(
    space: Space, name: str, content: str, notes: list[Any], in_force: dict[UUID, Memory], found: Revised
) -> None:
    """A file that cannot take a change is left out, so that it never says what the space no longer does."""
    memories = space.memories.in_bulk([UUID(memory) for _, memory in notes])
    placed = [(line, memories[UUID(memory)]) for line, memory in notes]
    said, changes = {memory.id for _, memory in placed if memory.id in in_force}, []
    for line, memory in ((line, memory) for line, memory in placed if memory.id not in in_force):
        heirs = [heir for heir in heirs_of(memory)[0] if heir.id in in_force and heir.id not in said]
        said.update(heir.id for heir in heirs[:1])
        old, new = (split_heading(text)[1] for text in (memory.text, heirs[0].text if heirs else ""))
        changes.append(json_strings.Changed(line, old, new))
    if said and (after := json_strings.revised(name, content, changes, [line for line, _ in placed])):
        found.files[name] = after
        found.said |= said


@dataclass
class _Followed:
    text: str
    heirs: list[Memory]  # itself, if it is in force
    stays: bool
    is_condensed: bool = False
    is_description: bool = False


def _followed(space: Space, name: str, content: str, in_force: dict[UUID, Memory]) -> Iterator[_Followed]:
    citing = space.memories.filter(sources__ref=name).order_by("id")
    known = {one.digest: one for one in sorted(citing, key=lambda one: one.id in in_force)}
    waiting = Source.objects.filter(space=space, ref=name, memories__state=State.QUARANTINED)
    held, layout = set(waiting.values_list("line", flat=True)), Layout(content)
    for row, text in revising.notes_of(name, content):
        memory = known.get(text_digest(text))
        if memory and memory.id in in_force:
            yield _Followed(text, [memory], stays=True)
        elif row.line in held:
            yield _Followed(text, [], stays=True)
        else:
            heirs, reasons = heirs_of(memory) if memory else ([], set())
            heirs = [heir for heir in heirs if heir.id in in_force]
            is_condensed = bool(heirs) and reasons <= set(CONDENSING)
            is_description = layout.at(row.line).shape == PartKind.FRONT_MATTER and len(row.passages) == 1
            is_structure = is_description or bool(row.note and LINKS_TO in row.note.metadata)
            yield _Followed(text, heirs, is_condensed and is_structure, is_condensed, is_description)


def _carried_back(name: str, content: str, changed: list[_Followed], found: Revised) -> str:
    """A successor takes the place of the first note that it replaces, and the others go."""
    if not changed:
        return content
    taking: dict[str, Memory] = {}
    for note in changed:
        if heir := next((one for one in note.heirs if one.id not in found.said and one not in taking.values()), None):
            taking.setdefault(note.text, heir)
    emptied = {note.text: "" for note in changed if note.is_description}
    content, done = revising.reworded(name, content, emptied | {old: heir.text for old, heir in taking.items()})
    found.said |= {heir.id for old, heir in taking.items() if old in done}
    return revising.without(name, content, {note.text for note in changed})
