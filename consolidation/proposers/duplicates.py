"""Repeats: a memory that another says in full, and a sentence that two longer notes share."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from consolidation.proposers.nominees import Likeness
from consolidation.proposers.settled import Settled
from memconsole.core.operations import Op, Operation
from memconsole.core.vocabulary import MemoryType, Protection
from memconsole.engine.propose import repeats
from memconsole.engine.relate import updates
from memconsole.store.cache import Models
from memconsole.store.models import Memory
from memconsole.text.split import Claim, facts


def folds(alike: list[Likeness], models: Models, settled: Settled, *, staying: set[UUID]) -> list[Operation]:
    """Each memory is compared with its keeper itself, since saying the same is not quite transitive."""
    memories = {memory.id: memory for one in alike for memory in (one.older, one.newer)}
    said_by = _said_in_full(alike, models)
    reach = {keeper: _reachable(keeper, said_by) for keeper in said_by}

    def preference(memory_id: UUID) -> tuple[object, ...]:
        m = memories[memory_id]
        return m.id not in staying, -len(reach[m.id]), not m.protection, m.inferred, -m.tier, m.observed_at, m.id

    operations, taken = [], set[UUID]()
    for keeper in (memories[memory_id] for memory_id in sorted(reach, key=preference)):
        if keeper.id in taken:
            continue
        others = [memories[memory_id] for memory_id in sorted(reach[keeper.id] - taken - staying)]
        others = [other for other in others if _may_fold(other, into=keeper)]
        folded = [keeper.id]
        for other, is_said in zip(
            others, repeats.in_full([(o.text, keeper.text) for o in others], models), strict=True
        ):
            if is_said and not any(settled.keeps_apart(other.id, one) for one in folded):
                folded.append(other.id)
        operations += [Operation(Op.REWRITE, [memory_id], into=keeper.id) for memory_id in folded[1:]]
        taken.update(folded if folded[1:] else [])
    return operations


def trims(alike: list[Likeness], models: Models, *, staying: set[UUID]) -> Iterator[Operation]:
    """The newer note gives up what an older one says, if the sentence and the rest each make sense alone."""
    shared = [one for one in alike if one.cosine >= repeats.NOMINATED_COSINE and _may_trim(one)]
    is_said = repeats.in_full([(one.new.stated, one.old.stated) for one in shared], models)
    repeated: dict[Memory, dict[Memory, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for one in (one for one, is_so in zip(shared, is_said, strict=True) if is_so):
        repeated[one.newer][one.older].append(one.new)
    holding, trimmed = set(staying), set[UUID]()
    for note in sorted(repeated, key=lambda memory: (memory.last_observed_at, memory.id)):
        holders = {holder: claims for holder, claims in repeated[note].items() if holder.id not in trimmed}
        claims = list(dict.fromkeys(claim for found in holders.values() for claim in found))
        if claims and note.id not in holding and (rest := updates.without(note.text, claims)):
            holding.update(holder.id for holder in holders)
            trimmed.add(note.id)
            yield Operation(Op.REWRITE, [note.id], [rest], into=next(iter(holders)).id)


def _said_in_full(alike: list[Likeness], models: Models) -> dict[UUID, set[UUID]]:
    """For each memory, those that it says all of. The closest sentences of a pair are read first."""
    alike = [one for one in alike if one.cosine >= repeats.NOMINATED_COSINE]
    asked: dict[tuple[Memory, Memory], None] = {}
    for one, (old, new) in zip(alike, repeats.directions([(a.old, a.new) for a in alike], models), strict=True):
        for is_repeated, short, full in ((old, one.older, one.newer), (new, one.newer, one.older)):
            if is_repeated and _may_fold(short, into=full):
                asked[short, full] = None
    said_by = defaultdict(set)
    for (short, full), is_said in zip(
        asked, repeats.in_full([(s.text, f.text) for s, f in asked], models), strict=True
    ):
        if is_said:
            said_by[full.id].add(short.id)
    return dict(said_by)


def _reachable(start: UUID, said_by: dict[UUID, set[UUID]]) -> set[UUID]:
    seen, frontier = {start}, {start}
    while frontier:
        frontier = {short for full in frontier for short in said_by.get(full, ())} - seen
        seen |= frontier
    return seen - {start}


def _may_fold(memory: Memory, *, into: Memory) -> bool:
    if memory.key and into.key and memory.key != into.key:
        return False
    if into.inferred > memory.inferred or (into.type == MemoryType.EPISODE != memory.type and not into.durable):
        return False  # what was stated would become a guess, or would fade with an episode
    if memory.key and len(facts(into.text)) > len(facts(memory.text)):
        return False  # the key's next value would replace all of the longer note
    return not repeats.is_about_its_day(memory.text) or memory.observed_at.date() == into.observed_at.date()


def _may_trim(one: Likeness) -> bool:
    note = one.newer
    is_free = not note.key and note.protection != Protection.PINNED and _may_fold(note, into=one.older)
    return is_free and len(facts(note.text)) > 1 and one.new.stands_alone and not one.new.is_code
