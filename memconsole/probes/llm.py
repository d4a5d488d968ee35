"""With an LLM: answering probes from the recalled context alone."""

from uuid import UUID

from django.db.models import Q

from memconsole.engine.ask.grading import Result
from memconsole.probes.from_llm import author
from memconsole.probes.models import Probe, ProbeKind
from memconsole.probes.running import Runner
from memconsole.store import search, spaces
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.llm import Llm, ReplySchema, Task
from memconsole.text.keywords import keywords

# An answer that is much longer than the expected one has only repeated its context.
SPARE_WORDS = 25


class Answer(ReplySchema):
    answer: str | None


ANSWER = Task(
    "Answering probes",
    "Answer the question in a few words, from the `recalled` memories alone. If they do not say, the answer is null.",
    Answer,
    60,
)


def answer(llm: Llm, models: Models) -> None:
    """Has the LLM answer behaviour probes and those that a person approved. It informs people, and never gates."""
    wanted = Q(kind=ProbeKind.BEHAVIOUR) | ~Q(approved_by="") | Q(author=str(author(llm)))
    revision = llm.space.changesets.order_by("-revision").values_list("revision", flat=True).first() or 0
    probes = list(
        llm.space.probes.filter(wanted, active=True).exclude(answer="").select_related("scope").order_by("id")
    )
    results = Runner(models).run(probes, Stored(models.space))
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
