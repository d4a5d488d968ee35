"""Real questions that an LLM writes, the configured one or the local one."""

from collections.abc import Callable
from textwrap import shorten

from memconsole.core.vocabulary import Actor, ActorKind, MemoryType
from memconsole.probes import cloze, questions
from memconsole.probes.editing import Content
from memconsole.probes.models import AskedLlm, Probe, ProbeKind
from memconsole.probes.writing import kind_of
from memconsole.store import spaces
from memconsole.store.cache import Models
from memconsole.store.llm import Llm, ReplySchema, Task
from memconsole.store.models import Memory
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim, facts

AT_ONCE = 100
# The local model's time goes into reading, so it is shown one sentence and the nearest heading.
SHOWN_CHARS, HEADING_CHARS = 300, 120
TRIES = 2
ANSWER_SHARE = 0.5  # of its words. With fewer in the sentence, the question is about something else.


class Question(ReplySchema):
    question: str
    answer: str


ASK = Task(
    "Writing probes",
    "Write the short `question` that an agent would type when it needs this note and has forgotten it. Use other "
    "words than the note, name its subject, and do not hint at the answer. For a rule or an exception, describe the "
    "situation and ask what to do. The `answer` is a few words copied from the note.",
    Question,
    90,
    examples=(
        (
            {"about": "Kiln", "note": "Glaze firings peak at 1,240 °C."},
            {"question": "How hot does the kiln get for glazing?", "answer": "1,240 °C"},
        ),
        (
            {"about": "", "note": "Never run `make reset` on staging, unless Oda has taken a snapshot."},
            {"question": "When may I wipe the staging data?", "answer": "Oda has taken a snapshot"},
        ),
        (
            {"about": "Uploads", "note": "A 413 from the proxy means the file must be sent in chunks."},
            {"question": "What should I do when an upload fails with 413?", "answer": "sent in chunks"},
        ),
        (
            {"about": "", "note": "Tove prefers short replies without emoji."},
            {"question": "How should I write to Tove?", "answer": "short replies without emoji"},
        ),
    ),
)


def author(llm: Llm) -> Actor:
    return Actor(ActorKind.SYSTEM, f"LLM {llm.name}")


def write(llm: Llm, models: Models, *, must_stop: Callable[[], bool] = lambda: False) -> None:
    for memory in questions.untried(llm.space)[:AT_ONCE]:
        if must_stop():
            return
        probe = _probe(memory, llm, models)
        if llm.has_stopped:
            return
        with spaces.locked(llm.space):
            _, is_ours = AskedLlm.objects.get_or_create(memory=memory)
            if is_ours and probe and Memory.objects.get(pk=memory.pk).is_current:
                probe.save(force_insert=True)
                spaces.void_audits(llm.space)


def _probe(memory: Memory, llm: Llm, models: Models) -> Probe | None:
    for claim, about in _tries(memory, models):
        reply = llm.ask(ASK, about=shorten(about, HEADING_CHARS, placeholder=""), note=claim.text[:SHOWN_CHARS])
        if not reply:
            return None
        if fault := _fault(reply, claim):
            llm.fault(ASK, f"a question was dropped because {fault}", memory.id)
            continue
        is_behaviour = memory.type not in (MemoryType.FACT, MemoryType.EPISODE)
        kind = ProbeKind.BEHAVIOUR if is_behaviour else kind_of(memory, claim)
        content = Content([reply.question], [claim], _answer(reply, claim), kind=kind)
        probe = content.fill(Probe(space=llm.space, scope=memory.scope, memory=memory), author(llm))
        if questions.protects(probe, models):
            return probe
    return None


def _tries(memory: Memory, models: Models) -> list[tuple[Claim, str]]:
    """The claims to ask about, each with what it is about. A lone one is tried again, headed otherwise."""
    claims = _gist_first(memory, models)
    tries = [(claim, claim.topic) for claim in claims]
    return [*tries, (claims[0], "" if claims[0].topic else memory.type)][:TRIES]


def _gist_first(memory: Memory, models: Models) -> list[Claim]:
    """An agent comes back to a note for its point, which is the sentence that is most like the whole."""
    claims = facts(memory.text)
    prose = [claim for claim in claims if not claim.is_code and not claim.text.endswith(":")] or list(claims)
    whole, *vectors = models.embed([memory.text, *(claim.text for claim in prose)])
    likeness = {claim: float(whole @ vector) for claim, vector in zip(prose, vectors, strict=True)}
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def _fault(reply: Question, claim: Claim) -> str:
    if not reply.question.strip().endswith("?"):
        return "it is no question"
    answered = keywords(reply.answer) - keywords("yes no")
    if len(answered & keywords(claim.text)) < ANSWER_SHARE * len(answered):
        return "its answer is not in the note"
    return questions.fault(reply.question, claim)


def _answer(reply: Question, claim: Claim) -> str:
    """Empty, so that the claim alone is expected, unless it is the claim's own words and the question lacks them."""
    wanted = keywords(reply.answer)
    is_sound = wanted and wanted <= keywords(claim.text) and not cloze.gives_away(reply.question, reply.answer)
    return reply.answer if is_sound else ""
