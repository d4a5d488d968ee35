"""Machine-written probes: the writer's own or cheap ones with the memory, and a better-worded one later."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.db.models import QuerySet

from memconsole.claims.keywords import keywords
from memconsole.claims.split import split
from memconsole.claims.tokens import Kind, tokenize
from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note
from memconsole.core.vocabulary import Actor, ActorKind, MemoryType, State
from memconsole.ml.embedder import EMBEDDER
from memconsole.probes import cloze, wording
from memconsole.probes.editing import Content
from memconsole.probes.models import AwaitingQuestion, Probe, ProbeKind
from memconsole.probes.running import Runner, live
from memconsole.store import bulk, screening, spaces
from memconsole.store.cache import Models
from memconsole.store.models import Memory

CLOZE_WRITER = Actor(ActorKind.SYSTEM, "cloze")
QUESTION_WRITER = Actor(ActorKind.SYSTEM, "question model")
PROBES_PER_MEMORY = 3
CHEAP_PROBES = PROBES_PER_MEMORY - 1  # leaves room for the better-worded one
PROTECTION_IMPORTANCE = 100  # above any priority

_KINDS: dict[str, ProbeKind] = {
    MemoryType.PREFERENCE: ProbeKind.PREFERENCE,
    MemoryType.RULE: ProbeKind.PATTERN,
    MemoryType.PROCEDURE: ProbeKind.PATTERN,
    MemoryType.EXCEPTION: ProbeKind.EXCEPTION,
}


def write_cheap(memories: Sequence[Memory]) -> list[Probe]:
    """Gives each durable memory its first probes, beside any that it inherited. Needs no model."""
    memories = [memory for memory in memories if memory.durable and memory.is_current]
    inherited = defaultdict(list)
    for probe in Probe.objects.filter(memory__in=memories, active=True):
        inherited[probe.memory_id].append(probe)
    probes = []
    for memory in memories:
        tested = {claim.text for probe in inherited[memory.id] for claim in probe.expected}
        drafts = [draft for draft in cloze.write(memory.text, PROBES_PER_MEMORY) if draft.claim.text not in tested]
        room = max(CHEAP_PROBES - len(inherited[memory.id]), 0)
        probes += [_probe(memory, draft, CLOZE_WRITER) for draft in drafts[:room]]
    waiting = [AwaitingQuestion(memory=memory, importance=importance(memory)) for memory in memories]
    AwaitingQuestion.objects.bulk_create(waiting, ignore_conflicts=True)
    return bulk.insert(probes)


def own_contents(note: Note) -> list[Content]:
    """The probes that the writer attached, each on the claim that holds its answer."""
    if not note.probes or screening.kinds(note):
        return []
    contents = []
    for own in note.probes:
        claim = max(split(note.text), key=lambda claim: len(keywords(claim.text) & keywords(own.answer)))
        if not keywords(own.answer) <= keywords(note.text):
            raise InvalidInput(f"probes.answer {own.answer[:60]!r} is not in the memory's text.")
        contents.append(Content([own.question], [claim], own.answer, kind=_KINDS.get(note.type, ProbeKind.FACT)))
    return contents


def attach(contents: dict[UUID, list[Content]], author: Actor) -> None:
    probes = []
    for memory in Memory.objects.filter(pk__in=contents, state=State.CURRENT).order_by("id"):
        asked = list(memory.probes.filter(active=True).values_list("questions", flat=True))
        new = [content for content in contents[memory.id] if content.questions not in asked]
        for content in new[: max(PROBES_PER_MEMORY - len(asked), 0)]:
            probes.append(
                content.fill(Probe(space_id=memory.space_id, scope_id=memory.scope_id, memory=memory), author)
            )
    Probe.objects.bulk_create(probes)


def importance(memory: Memory) -> int:
    return memory.priority + (PROTECTION_IMPORTANCE if memory.protection else 0)


def awaiting_questions() -> QuerySet[AwaitingQuestion]:
    return (
        AwaitingQuestion.objects.filter(memory__space__embedder=EMBEDDER.name)
        .select_related("memory__space", "memory__scope")
        .order_by("-importance", "-memory")
    )


def write_question(waiting: AwaitingQuestion) -> Probe | None:
    """Adds a worded question if the model writes a sound one that finds the memory. It is a new probe, not an edit."""
    memory, probe = waiting.memory, None
    if _has_room(memory) and (draft := wording.word(memory.text)):
        models = Models(memory.space)
        probe = _probe(memory, draft, QUESTION_WRITER)
        probe = probe if Runner(models).retrieves_own_memory(probe, live(models)) else None
    with spaces.locked(memory.space):
        is_ours, _ = AwaitingQuestion.objects.filter(pk=waiting.pk).delete()
        memory.refresh_from_db(fields=["state"])
        if not (probe and is_ours and _has_room(memory)):
            return None
        probe.save(force_insert=True)
        spaces.void_audits(memory.space)
    return probe


def _has_room(memory: Memory) -> bool:
    return memory.is_current and memory.probes.filter(active=True).count() < PROBES_PER_MEMORY


def _probe(memory: Memory, draft: cloze.Draft, author: Actor) -> Probe:
    has_exception = any(
        t.kind == Kind.QUALIFIER and t.text.lower() in ("except", "unless") for t in tokenize(draft.claim.text)
    )
    return Probe(
        space_id=memory.space_id,
        scope=memory.scope,
        memory=memory,
        kind=ProbeKind.EXCEPTION if has_exception else _KINDS.get(memory.type, ProbeKind.FACT),
        questions=[draft.question],
        claims=[dict(asdict(draft.claim))],
        answer=draft.answer,
        author=str(author),
    )
