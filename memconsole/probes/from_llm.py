"""Real questions that an LLM writes, the configured one or the local one."""

from collections.abc import Callable, Iterator
from textwrap import shorten

from memconsole.core import limits
from memconsole.core.thresholds import ANSWER_SHARE
from memconsole.core.vocabulary import Actor, ActorKind, MemoryType
from memconsole.engine.llm import ReplySchema, Task
from memconsole.ml.local_llm import LocalEndpoint
from memconsole.probes import cloze, questions, writing
from memconsole.probes.editing import Content
from memconsole.probes.models import AskedLlm, Probe, ProbeKind
from memconsole.store import spaces
from memconsole.store.cache import Models
from memconsole.store.llm import Llm
from memconsole.store.models import Memory
from memconsole.text.keywords import keywords
from memconsole.text.split import Claim

SHARE = 0.2  # of a run's token budget
AT_ONCE = 100
NOTES_PER_CALL, NOTE_CHARS = 10, 2_000
# The local model's time goes into reading, so it is shown one sentence and the nearest heading.
SHOWN_CHARS, HEADING_CHARS = 300, 120
TRIES = 2


class Question(ReplySchema):
    question: str
    answer: str


class Draft(ReplySchema):
    is_situation: bool
    question: str
    must_say: str
    must_not_say: str


WRITE = Task(
    "Writing probes",
    "Each item is a note. Write the test that would best show whether an agent still knows its point. For a fact, the "
    "`question` is what somebody at work would ask. For a rule, an exception or a lesson it `is_situation`: a new, "
    'concrete case that the note decides, such as "A security fix is ready on a Friday. What do you do?" Use at most '
    f"{questions.LONGEST_WORDS} words, name the subject, copy no phrase, and make sure that somebody without the note "
    "would get it wrong. `must_say` is the few words of the note that a right answer needs. For a situation, "
    "`must_not_say` is the likeliest wrong answer. If nobody would come back for the note, leave all three empty.",
    Draft,
    120,
)
# The local model cannot do that. It is asked about one sentence, and follows examples.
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


def write(llm: Llm, models: Models, *, must_stop: Callable[[], bool] = lambda: False) -> None:
    """Gives the most important memories that lack a real question one each."""
    is_local, untried = isinstance(llm.endpoint, LocalEndpoint), list(questions.untried(llm.space)[:AT_ONCE])
    step = 1 if is_local else NOTES_PER_CALL
    for batch in (untried[start : start + step] for start in range(0, len(untried), step)):
        if must_stop():
            return
        drafts = {} if is_local else llm.ask_each(WRITE, {memory: memory.text[:NOTE_CHARS] for memory in batch})
        for memory in batch:
            offered = _asked(memory, llm, models) if is_local else _drafted(memory, drafts.get(memory))
            probe = next(filter(None, (_probe(memory, *one, llm, models) for one in offered)), None)
            if llm.has_stopped:
                return
            with spaces.locked(llm.space):
                _, is_ours = AskedLlm.objects.get_or_create(memory=memory)
                if is_ours and probe and Memory.objects.get(pk=memory.pk).is_current:
                    probe.save(force_insert=True)
                    spaces.void_audits(llm.space)


def _drafted(memory: Memory, draft: Draft | None) -> Iterator[tuple[Draft, list[Claim]]]:
    if draft and draft.question.strip():
        yield draft, writing.claims_with(draft.must_say, memory.text)


def _asked(memory: Memory, llm: Llm, models: Models) -> Iterator[tuple[Draft, list[Claim]]]:
    """An agent comes back to a note for its point, which is the sentence that is most like the whole.

    A lone sentence is tried again, headed otherwise.
    """
    claims = questions.most_like(memory.text, memory, models)
    tries = [*((claim, claim.topic) for claim in claims), (claims[0], "" if claims[0].topic else memory.type)]
    for claim, about in tries[:TRIES]:
        reply = llm.ask(ASK, about=shorten(about, HEADING_CHARS, placeholder=""), note=claim.text[:SHOWN_CHARS])
        if not reply:
            return
        is_rule = memory.type not in (MemoryType.FACT, MemoryType.EPISODE)
        yield Draft(is_situation=is_rule, question=reply.question, must_say=reply.answer, must_not_say=""), [claim]


def _probe(memory: Memory, draft: Draft, claims: list[Claim], llm: Llm, models: Models) -> Probe | None:
    wanted, stated = keywords(draft.must_say), keywords(" ".join(claim.text for claim in claims))
    answered = wanted - keywords("yes no")
    fault = "" if "?" in draft.question else "it is no question"
    fault = fault or ("its answer is not in the note" if len(answered & stated) < ANSWER_SHARE * len(answered) else "")
    if not (fault := fault or questions.fault(draft.question, claims[0])):
        # With no answer the claims alone are expected.
        is_sound = wanted and wanted <= stated and not cloze.gives_away(draft.question, draft.must_say)
        content = Content([draft.question[: limits.QUERY_CHARS]], claims, draft.must_say[:SHOWN_CHARS] * bool(is_sound))
        content.kind = writing.kind_of(memory, claims[0])
        if draft.is_situation:
            content.kind, content.fails_if = ProbeKind.SITUATION, draft.must_not_say[:SHOWN_CHARS]
        if probe := questions.protecting(memory, content, Actor(ActorKind.SYSTEM, f"LLM {llm.name}"), models):
            return probe
    llm.fault(WRITE, f"a question was dropped because {fault or 'it does not find its note'}", memory.id)
    return None
