"""The probes that a memory is stored with: its writer's own, or automatic checks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from uuid import UUID

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.core.vocabulary import Actor, MemoryType, State
from memconsole.probes import cloze
from memconsole.probes.editing import Content
from memconsole.probes.models import CHECK_WRITER, Probe, ProbeKind
from memconsole.store import bulk, quarantine
from memconsole.store.models import Memory
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, split
from memconsole.text.tokens import Kind, tokenize

PROBES_PER_MEMORY = 3
CHECKS_PER_MEMORY = 2

_KINDS: dict[str, ProbeKind] = {
    MemoryType.PREFERENCE: ProbeKind.PREFERENCE,
    MemoryType.RULE: ProbeKind.PATTERN,
    MemoryType.PROCEDURE: ProbeKind.PATTERN,
    MemoryType.EXCEPTION: ProbeKind.EXCEPTION,
}


def write_checks(memories: Sequence[Memory]) -> None:
    """Gives each durable memory its first probes, beside any that it inherited. Needs no model."""
    memories = [memory for memory in memories if memory.durable and memory.is_current]
    inherited = defaultdict(list)
    for probe in Probe.objects.filter(memory__in=memories, active=True):
        inherited[probe.memory_id].append(probe)
    probes = []
    for memory in memories:
        tested = {claim.text for probe in inherited[memory.id] for claim in probe.expected}
        drafts = [draft for draft in cloze.write(memory.text, PROBES_PER_MEMORY) if draft.claim.text not in tested]
        room = max(CHECKS_PER_MEMORY - len(inherited[memory.id]), 0)
        probes += [_check(memory, draft) for draft in drafts[:room]]
    bulk.insert(probes)


def check_on(memory: Memory, claim: Claim) -> list[Probe]:
    """Gives a durable memory one more check, on this claim."""
    return bulk.insert([_check(memory, cloze.on(claim))]) if memory.durable else []


def own_contents(note: Note) -> list[Content]:
    """The probes that the writer attached, each on the claim that holds its answer."""
    if not note.probes or quarantine.kinds(note):
        return []
    contents = []
    for own in note.probes:
        claim = claims_with(own.answer, note.text)[0]
        if not keywords(own.answer) <= keywords(note.text):
            raise InvalidInput(f"probes.answer {own.answer[:60]!r} is not in the memory's text.")
        contents.append(Content([own.question], [claim], own.answer, kind=_KINDS.get(note.type, ProbeKind.FACT)))
    return contents


def claims_with(words: str, text: str) -> list[Claim]:
    """The claim that has most of the words, and then any that is needed for the rest."""
    wanted, found = keywords(words), list[Claim]()
    while len(found) < PROBES_PER_MEMORY:
        best = max(split(text), key=lambda claim: len(wanted & keywords(claim.text)))
        if found and not wanted & keywords(best.text):
            break
        wanted, found = wanted - keywords(best.text), [*found, best]
    return found


def attach(contents: Mapping[UUID, list[Content]], author: Actor) -> None:
    probes = []
    for memory in Memory.objects.filter(pk__in=contents, state=State.CURRENT).order_by("id"):
        asked = list(memory.probes.filter(active=True).values_list("questions", flat=True))
        new = [content for content in contents[memory.id] if content.questions not in asked]
        place = {"space_id": memory.space_id, "scope_id": memory.scope_id, "memory": memory}
        probes += [content.fill(Probe(**place), author) for content in new[: max(PROBES_PER_MEMORY - len(asked), 0)]]
    Probe.objects.bulk_create(probes)


def kind_of(memory: Memory, claim: Claim) -> ProbeKind:
    qualifiers = {token.text.lower() for token in tokenize(claim.text) if token.kind == Kind.QUALIFIER}
    return ProbeKind.EXCEPTION if qualifiers & {"except", "unless"} else _KINDS.get(memory.type, ProbeKind.FACT)


def _check(memory: Memory, draft: cloze.Draft) -> Probe:
    return Probe(
        space_id=memory.space_id,
        scope=memory.scope,
        memory=memory,
        kind=kind_of(memory, draft.claim),
        questions=[draft.question],
        claims=[dict(asdict(draft.claim))],
        answer=draft.answer,
        author=str(CHECK_WRITER),
    )
