"""The one function that changes memories, and writes the ledger as it does."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Q

from memconsole.core.notes import Citation
from memconsole.core.vocabulary import Actor, Reason, State
from memconsole.store import bulk, clock, embedding, entities
from memconsole.store.change import Addition, Amendment, Change
from memconsole.store.models import (
    Changeset,
    Entry,
    Evidence,
    ExceptionLink,
    IndexEntry,
    Memory,
    Mention,
    Source,
    Space,
    Succession,
    Withheld,
)
from memconsole.store.models.ledger import EntryKind

# Reasons whose changesets only add. They land at once and do not void an audit.
PLAIN = (Reason.WRITE, Reason.IMPORT)
_MAY_LEAVE: dict[Reason, list[State]] = {
    Reason.RELEASE: [State.QUARANTINED],
    Reason.ERASE: [state for state in State if state != State.ERASED],
}
# The ledger says that these changed but not how, since their values are the writer's own words.
UNLOGGED = ("tags", "key", "replaces", "metadata")


class Stale(Exception):
    """The space has changed in a way that the audit did not see."""


@dataclass(frozen=True)
class Audited:
    """The state of a space that a change was tested against."""

    revision: int
    epoch: int


def check_unchanged(space: Space, change: Change, audited: Audited) -> None:
    since = Entry.objects.filter(changeset__space=space, changeset__revision__gt=audited.revision)
    entering = {addition.memory.digest for addition in change.additions}
    entering.update(Memory.objects.filter(pk__in=[d.id for d in change.restorations]).values_list("digest", flat=True))
    if (
        space.epoch != audited.epoch
        or since.filter(memory__in=[leaving.memory_id for leaving in change.exits]).exists()
        or since.filter(memory__digest__in=entering).exists()
    ):
        raise Stale


def commit(space: Space, change: Change, *, actor: Actor, reason: Reason, **details: Any) -> Changeset | None:
    """Call it with the space that `spaces.locked` yields. A change that alters nothing leaves no changeset."""
    assert connection.in_atomic_block
    details.setdefault("at", clock.now())
    changeset = Changeset(space=space, revision=space.revision + 1, actor=str(actor), reason=reason, **details)
    touched = [a.memory_id for a in change.amendments] + [e.memory_id for e in change.exits]
    touched += [document.id for document in change.restorations]
    stored = Memory.objects.filter(space=space).in_bulk(touched)
    before = {memory_id: copy(memory) for memory_id, memory in stored.items()}

    evidence = _new_evidence(changeset, [*change.additions, *change.amendments])
    entries = _alter(change, stored, reason, cited={link.memory_id for link in evidence})
    entries += [
        Entry(memory=addition.memory, kind=EntryKind.ADD, reason=addition.reason, state=addition.memory.state)
        for addition in change.additions
    ]
    link_exceptions(change)
    if not entries:
        return None

    _count(changeset, entries, before)
    changeset.save(force_insert=True)
    _save(stored, before)
    _add(changeset, change.additions)
    _link(changeset, change, evidence)
    _destroy(change)
    for entry in entries:
        entry.changeset = changeset
    bulk.insert(entries)

    space.revision, space.size, space.chars = changeset.revision, changeset.size, changeset.chars
    space.epoch += reason not in PLAIN
    space.save(update_fields=["revision", "epoch", "size", "chars"])
    return changeset


def _save(stored: dict[UUID, Memory], before: dict[UUID, Memory]) -> None:
    """Writes only the changed values, in one statement for all the memories that change alike."""
    alike = defaultdict(list)
    for memory in stored.values():
        old = vars(before[memory.id])
        changed = {name: value for name, value in vars(memory).items() if name[0] != "_" and value != old[name]}
        alike[memory.is_current, repr(changed)].append((memory.id, changed))
    for key in sorted(alike):  # those that leave go first, so that a twin can take their place
        if changed := alike[key][0][1]:
            Memory.objects.filter(pk__in=[memory_id for memory_id, _ in alike[key]]).update(**changed)


def _alter(change: Change, stored: dict[UUID, Memory], why: Reason, cited: set[UUID]) -> list[Entry]:
    """Applies the change to the stored memories, in memory, and returns its entries."""
    entries = []

    def move(memory: Memory, kind: EntryKind, reason: Reason, state: str, **details: Any) -> None:
        was, memory.state = memory.state, state
        entries.append(Entry(memory=memory, kind=kind, reason=reason, previous_state=was, state=state, **details))

    for document in change.restorations:
        stored[document.id].valid_until = None
        move(stored[document.id], EntryKind.ADD, why, State.CURRENT)
    for amendment in change.amendments:
        memory = stored[amendment.memory_id]
        amended = _amend(memory, amendment)
        if amended or amendment.withdraws or memory.id in cited:
            cited.discard(memory.id)
            move(memory, EntryKind.UPDATE, amendment.reason, memory.state, amended=amended)
    for leaving in change.exits:
        memory = stored[leaving.memory_id]
        if memory.state not in _MAY_LEAVE.get(leaving.reason, [State.CURRENT]):
            raise Stale
        if leaving.state == State.ERASED:
            memory.text, memory.digest, memory.key, memory.tags, memory.metadata = "", "", "", [], {}
        memory.valid_until = leaving.valid_until
        kind = EntryKind.UPDATE if leaving.successors else EntryKind.DELETE
        move(memory, kind, leaving.reason, leaving.state, successors=leaving.successors)
    return entries


def _amend(memory: Memory, amendment: Amendment) -> dict[str, list[Any]]:
    amended = {}
    for name in {*amendment.absorbs, *amendment.sets}:
        old, new = getattr(memory, name), amendment.value(name, getattr(memory, name))
        if old != new:
            setattr(memory, name, new)
            values = [value.isoformat() if isinstance(value, datetime) else value for value in (old, new)]
            amended[name] = [] if name in UNLOGGED else values
    return amended


def _count(changeset: Changeset, entries: list[Entry], before: dict[UUID, Memory]) -> None:
    entered = [e.memory for e in entries if e.state == State.CURRENT != e.previous_state]
    left = [before[e.memory_id] for e in entries if e.previous_state == State.CURRENT != e.state]  # not yet erased
    changeset.entered, changeset.left = len(entered), len(left)
    changeset.size = changeset.space.size + len(entered) - len(left)
    changeset.chars = changeset.space.chars + sum(len(m.text) for m in entered) - sum(len(m.text) for m in left)


def _add(changeset: Changeset, additions: list[Addition]) -> None:
    for addition in additions:
        addition.memory.revision, addition.memory.created_at = changeset.revision, changeset.at
    bulk.insert(addition.memory for addition in additions)
    if indexed := {addition.memory: addition.vector for addition in additions if addition.vector is not None}:
        embedding.require_current(changeset.space)
        bulk.insert(IndexEntry.of(one.id, changeset.space, one.text, vector) for one, vector in indexed.items())
        entities.record(changeset.space, list(indexed))
    Withheld.objects.bulk_create(addition.withheld for addition in additions if addition.withheld)


def _destroy(change: Change) -> None:
    """What is kept beside a memory: a withheld original goes when quarantine ends, and the rest on erasure."""
    Withheld.objects.filter(memory__in=[e.memory_id for e in change.exits if e.reason in _MAY_LEAVE]).delete()
    erased = [leaving.memory_id for leaving in change.exits if leaving.state == State.ERASED]
    IndexEntry.objects.filter(memory__in=erased).delete()
    Mention.objects.filter(memory__in=erased).delete()
    links = Evidence.objects.filter(memory__in=erased)
    sources = list(links.values_list("source", flat=True))
    links.delete()
    Source.objects.filter(pk__in=sources, evidence=None).exclude(pk__in=change.spared_sources).delete()


def _link(changeset: Changeset, change: Change, evidence: list[Evidence]) -> None:
    for amendment in change.amendments:
        if amendment.withdraws:
            Evidence.objects.filter(memory=amendment.memory_id, source__in=amendment.withdraws).delete()
    bulk.insert(evidence)
    Succession.objects.filter(predecessor__in=[document.id for document in change.restorations]).delete()
    Succession.objects.bulk_create(
        Succession(predecessor_id=leaving.memory_id, successor_id=successor, reason=leaving.reason, changeset=changeset)
        for leaving in change.exits
        for successor in leaving.successors
    )


def link_exceptions(change: Change) -> None:
    """Saves the new links, and hands those of the memories that leave on to their successors."""
    leaving = [one.memory_id for one in change.exits]
    old = ExceptionLink.objects.filter(Q(rule__in=leaving) | Q(exception__in=leaving)).values_list("rule", "exception")
    links = [ExceptionLink(rule_id=a, exception_id=b) for a, b in change.handed_on([*change.exceptions, *old])]
    ExceptionLink.objects.bulk_create(links, ignore_conflicts=True)


def _new_evidence(changeset: Changeset, parts: list[Addition | Amendment]) -> list[Evidence]:
    """The links from memories to sources that the change asks for and that do not exist yet."""
    sources = source_ids(changeset.space, [citation for part in parts for citation in part.citations])
    targets = [part.memory.id if isinstance(part, Addition) else part.memory_id for part in parts]
    known = defaultdict(set)
    involved = [*targets, *(ancestor for part in parts for ancestor in part.inherits)]
    for memory_id, source_id in Evidence.objects.filter(memory__in=involved).values_list("memory", "source"):
        known[memory_id].add(source_id)
    links = []
    for target, part in zip(targets, parts, strict=True):
        wanted = {sources[citation.digest] for citation in part.citations}.union(*(known[a] for a in part.inherits))
        links += [Evidence(memory_id=target, source_id=s, changeset=changeset) for s in sorted(wanted - known[target])]
        known[target] |= wanted
    return links


def source_ids(space: Space, citations: list[Citation]) -> dict[str, int]:
    """Returns the sources' ids by their digests, and stores those that are new."""
    wanted = {citation.digest: citation for citation in reversed(citations)}
    ids = dict(Source.objects.filter(space=space, digest__in=wanted).values_list("digest", "id"))
    new = (Source(space=space, digest=key, **vars(citation)) for key, citation in wanted.items() if key not in ids)
    return ids | {source.digest: source.pk for source in Source.objects.bulk_create(new)}
