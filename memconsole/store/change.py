"""A change to a space, as data. The gate previews the very object that `commit` then writes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from memconsole.core.decay import Life
from memconsole.core.notes import Citation
from memconsole.core.vectors import Embedding
from memconsole.core.vocabulary import Protection, Reason, State
from memconsole.engine.ask.ranking import Document
from memconsole.engine.ask.searcher import Searcher
from memconsole.store.models import Memory, Withheld
from memconsole.store.models.memories import LIFE
from memconsole.text.keywords import index_terms

_STRICTNESS = ["", *Protection]

# What a memory takes over from those that it absorbs: their age, strictest protection and lowest authority.
INHERITED: dict[str, Callable[[Any, Any], Any]] = {
    "observed_at": min,
    "last_observed_at": max,
    "written_at": max,
    "last_recalled_at": lambda ours, theirs: max(ours or theirs, theirs or ours) if ours or theirs else None,
    "recalls": max,
    "restatements": max,
    "expires_at": lambda ours, theirs: ours and theirs and max(ours, theirs),
    "protection": lambda ours, theirs: max(ours, theirs, key=_STRICTNESS.index),
    "priority": max,
    "tier": max,
    "inferred": max,
    "authority": min,
    "confidence": min,
    "tags": lambda ours, theirs: sorted({*ours, *theirs}),
    "key": lambda ours, theirs: ours or theirs,
    "replaces": lambda ours, theirs: list(dict.fromkeys([*ours, *theirs])),
}


def traits(memory: Memory, *names: str) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in names or INHERITED}


def absorb(memory: Memory, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        setattr(memory, name, INHERITED[name](getattr(memory, name), value))


@dataclass
class Addition:
    memory: Memory  # not yet saved
    vector: Embedding | None  # a quarantined memory has none
    reason: Reason
    citations: list[Citation] = field(default_factory=list)
    inherits: list[UUID] = field(default_factory=list)  # memories whose sources it takes over
    withheld: Withheld | None = None

    @property
    def document(self) -> Document:
        assert self.vector is not None
        memory = self.memory
        terms, times = index_terms(memory.text), (memory.observed_at, memory.last_observed_at)
        whole, sentences = self.vector
        key = memory.scope.key
        return Document(memory.id, memory.text, key, terms, whole, *times, life=memory.life, sentences=sentences)


@dataclass
class Amendment:
    """Changes what is known about a memory, and never its text."""

    memory_id: UUID
    reason: Reason
    absorbs: dict[str, Any] = field(default_factory=dict)  # merged by INHERITED
    sets: dict[str, Any] = field(default_factory=dict)
    citations: list[Citation] = field(default_factory=list)
    inherits: list[UUID] = field(default_factory=list)
    withdraws: list[int] = field(default_factory=list)  # ids of sources that no longer count for it

    def value(self, name: str, present: Any) -> Any:
        merged = INHERITED[name](present, self.absorbs[name]) if name in self.absorbs else present
        return self.sets.get(name, merged)


@dataclass
class Exit:
    memory_id: UUID
    reason: Reason
    successors: list[UUID] = field(default_factory=list)
    valid_until: datetime | None = None

    @property
    def state(self) -> State:
        return State.ERASED if self.reason == Reason.ERASE else State.SUPERSEDED if self.successors else State.RETIRED


@dataclass
class Change:
    additions: list[Addition] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    restorations: list[Document] = field(default_factory=list)
    exceptions: list[tuple[UUID, UUID]] = field(default_factory=list)  # each a rule and an exception to it
    spared_sources: list[int] = field(default_factory=list)  # they stay, though only erased memories cite them

    @classmethod
    def union(cls, changes: Iterable["Change"]) -> "Change":
        parts = list(changes)
        whole = cls(**{name: [one for part in parts for one in getattr(part, name)] for name in vars(cls())})
        whole.additions = list({addition.memory.id: addition for addition in whole.additions}.values())
        return whole

    def preview(self, searcher: Searcher) -> Searcher:
        """The space as it would be."""
        documents = dict(searcher.documents)
        documents |= {addition.memory.id: addition.document for addition in self.additions if not addition.withheld}
        documents |= {document.id: replace(document, valid_until=None) for document in self.restorations}
        for amendment in self.amendments:
            if document := documents.get(amendment.memory_id):
                documents[document.id] = replace(
                    document,
                    observed_at=amendment.value("observed_at", document.observed_at),
                    last_observed_at=amendment.value("last_observed_at", document.last_observed_at),
                    life=document.life and Life(*(amendment.value(n, getattr(document.life, n)) for n in LIFE)),
                )
        for leaving in self.exits:
            document = documents.pop(leaving.memory_id)
            if leaving.valid_until:
                documents[document.id] = replace(document, valid_until=leaving.valid_until)
        after = Searcher(documents.values())
        known = [(rule.id, exception) for rule in searcher.documents.values() for exception in rule.exceptions]
        after.link([], self.handed_on([*self.exceptions, *known]))
        return after

    def handed_on(self, links: Iterable[tuple[UUID, UUID]]) -> list[tuple[UUID, UUID]]:
        """Links from rules to their exceptions, with the successors in the place of the memories that leave."""
        heirs = {e.memory_id: e.successors for e in self.exits if e.reason != Reason.OVERRULE}
        return [
            (rule, exception)
            for was_rule, was_exception in links
            for rule in heirs.get(was_rule, [was_rule])
            for exception in heirs.get(was_exception, [was_exception])
            if rule != exception
        ]
