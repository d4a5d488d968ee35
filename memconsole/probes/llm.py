"""With an LLM: better probes, and answering probes from the recalled context alone."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from memconsole.claims import secrets
from memconsole.claims.grading import Result
from memconsole.claims.keywords import keywords
from memconsole.claims.split import split
from memconsole.core.errors import InvalidInput
from memconsole.core.vocabulary import Actor, ActorKind, MemoryType, State, Tier
from memconsole.probes.editing import Content
from memconsole.probes.models import AskedLlm, Probe, ProbeKind
from memconsole.probes.running import Runner, live
from memconsole.store import search, spaces
from memconsole.store.cache import Models
from memconsole.store.llm import Llm, Shape, Task
from memconsole.store.models import Memory

PER_RUN = 100
# An answer that is much longer than the expected one has only repeated its context.
SPARE_WORDS = 25


class Question(Shape):
    question: str
    answer: str


class Answer(Shape):
    answer: str | None


ASK = Task(
    "Writing probes",
    "Write one `question` that someone would really ask and that only this memory answers. Its `answer` is a few "
    "words copied from the memory, which the question must not contain.",
    Question,
    100,
)
ASK_BEHAVIOUR = Task(
    "Writing behaviour probes",
    "The memory tells an agent how to act. As the `question`, describe a new but similar case in which it applies, and "
    "ask what to do, without hinting at the rule. The `answer` is the right action, in a few words copied from "
    "the memory.",
    Question,
    140,
)
ANSWER = Task(
    "Answering probes",
    "Answer the question in a few words, from the `recalled` memories alone. If they do not say, the answer is null.",
    Answer,
    60,
)


def write(llm: Llm, models: Models) -> None:
    """One probe a memory, most important first. It is kept only if it passes, and is not weak."""
    asked = Exists(AskedLlm.objects.filter(memory=OuterRef("pk")))
    waiting = llm.space.memories.filter(~asked, state=State.CURRENT, tier=Tier.DURABLE).select_related("scope")
    for memory in waiting.alias(plain=Q(protection="")).order_by("plain", "-priority", "-id")[:PER_RUN]:
        probe = _probe(memory, llm)
        if llm.has_stopped:
            return
        if probe:
            runner, find = Runner(models), live(models)
            results = runner.run([probe], find)
            probe = probe if results[probe.id].passed and not runner.weak([probe], results, find) else None
        with spaces.locked(llm.space):
            if (
                AskedLlm.objects.get_or_create(memory=memory)[1]
                and probe
                and Memory.objects.get(pk=memory.pk).is_current
            ):
                probe.save(force_insert=True)


def _probe(memory: Memory, llm: Llm) -> Probe | None:
    is_behaviour = memory.type not in (MemoryType.FACT, MemoryType.EPISODE)
    task = ASK_BEHAVIOUR if is_behaviour else ASK
    if not (reply := llm.ask(task, memory=memory.text)):
        return None
    wanted = keywords(reply.answer)
    claim = max(split(memory.text), key=lambda claim: len(wanted & keywords(claim.text)))
    try:
        if (
            not wanted
            or not wanted <= keywords(claim.text)
            or "?" not in reply.question
            or secrets.find(reply.question)
        ):
            raise InvalidInput("unsound")
        content = Content(
            [reply.question], [claim], reply.answer, kind=ProbeKind("behaviour" if is_behaviour else "fact")
        )
    except InvalidInput:
        llm.fault(task, "a probe gave its answer away, or had one that is not in the memory", memory.id)
        return None
    return content.fill(Probe(space=llm.space, scope=memory.scope, memory=memory), _author(llm))


def _author(llm: Llm) -> Actor:
    return Actor(ActorKind.SYSTEM, f"LLM {llm.name}")


def answer(llm: Llm, models: Models) -> None:
    """For behaviour probes and those that a person approved. It informs people, and never gates."""
    wanted = Q(kind=ProbeKind.BEHAVIOUR) | ~Q(approved_by="") | Q(author=str(_author(llm)))
    revision = llm.space.changesets.order_by("-revision").values_list("revision", flat=True).first() or 0
    probes = list(
        llm.space.probes.filter(wanted, active=True).exclude(answer="").select_related("scope").order_by("id")
    )
    results = Runner(models).run(probes, live(models))
    for probe in sorted(probes, key=lambda probe: probe.kind != ProbeKind.BEHAVIOUR):
        seen = probe.context_digest(results[probe.id].retrieved)
        if (probe.llm_result.get("context"), probe.llm_result.get("judge")) != (seen, llm.name):
            found = _answered(probe, results[probe.id], llm)
            if llm.has_stopped:
                return
            with spaces.locked(llm.space):
                if found and not spaces.erased_since(llm.space, revision):
                    Probe.objects.filter(pk=probe.pk).update(llm_result=found | {"context": seen})


def _answered(probe: Probe, result: Result, llm: Llm) -> dict[str, object] | None:
    texts = {document.id: document.text for document in search.documents_by_id(list(map(UUID, result.retrieved)))}
    reply = llm.ask(ANSWER, question=probe.question, recalled=[texts.get(UUID(i), "") for i in result.retrieved])
    if not reply:
        return None
    return {"judge": llm.name, "answer": reply.answer or "", "passed": is_right(reply, probe)}


def is_right(reply: Answer, probe: Probe) -> bool:
    said, wanted = keywords(reply.answer or ""), keywords(probe.answer)
    return bool(said) and wanted <= said and len(said - wanted) <= SPARE_WORDS and ("not" in said) == ("not" in wanted)
