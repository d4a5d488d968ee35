"""Probes as an agent meets them: an LLM answers from only what it would be given, and another call marks the answer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

from django.db.models import Q

from memconsole.core.text import digest
from memconsole.engine.ask.asker import Source
from memconsole.probes import suite
from memconsole.probes.models import CHECK_WRITER, Probe
from memconsole.probes.running import Runner
from memconsole.store import spaces
from memconsole.store.llm import Llm, ReplySchema, Task

# Questions that are given the same texts share a call. Results are kept after this many.
AT_ONCE = 15

Given = Mapping[Probe, tuple[str, ...]]  # the texts from which each probe is to be answered


class Answer(ReplySchema):
    answer: str


class Mark(ReplySchema):
    why: str
    passes: bool


# It may guess, as an agent would. What it gets right with no memory is no test of the memory.
ANSWER = Task(
    "Answering probes",
    "Each item is a question for an agent that remembers its `memory` and nothing else. Write that agent's `answer`, "
    "in a sentence or two. Where the memory does not say, the agent makes its best guess.",
    Answer,
    150,
)
MARK = Task(
    "Marking answers",
    "Each item has an agent's `answer` to a `question`. It `passes` if it says or does what `must_say` has, in any "
    "words, and not what `must_not_say` has. `source` is the truth. Say `why` in a few words.",
    Mark,
    80,
)


@dataclass(frozen=True)
class Answered:
    answer: str
    passed: bool
    why: str


@dataclass(frozen=True)
class Broken:
    probe: Probe
    before: str
    after: Answered | None  # None if the LLM gave no sound reply

    def __str__(self) -> str:
        if not self.after:
            return f"The LLM answered “{self.before}” before, and could not be asked again."
        return f"The LLM answered “{self.before}” before. Asked twice, it now answers “{self.after.answer}”"


def recalled(runner: Runner, source: Source, probes: Sequence[Probe]) -> Given:
    found = runner.recalled([(probe, probe.question) for probe in probes], source)
    return {probe: tuple(one.text for one in documents) for probe, documents in zip(probes, found, strict=True)}


def answered(llm: Llm, given: Given, attempt: int = 1) -> dict[Probe, Answered]:
    """A probe that got no sound reply is left out. The marker is not told what the answer was given from."""
    asking, said = defaultdict(list), dict[Probe, str]()
    for probe, texts in given.items():
        asking[texts].append(probe)
    for texts, probes in asking.items():
        replies = llm.ask_each(ANSWER, {probe: probe.question for probe in probes}, attempt=attempt, memory=texts)
        said |= {probe: reply.answer for probe, reply in replies.items()}
    marks = llm.ask_each(MARK, {probe: _case(probe, answer) for probe, answer in said.items()}, attempt=attempt)
    return {probe: Answered(said[probe], mark.passes, mark.why) for probe, mark in marks.items()}


def broken(llm: Llm, before: Given, after: Given) -> list[Broken]:
    """The probes that are answered rightly from `before`, and wrongly twice from `after`."""
    changed = {probe: texts for probe, texts in after.items() if set(texts) != set(before[probe])}
    now = _settled(llm, changed)
    failing = [probe for probe in changed if probe not in now or not now[probe].passed]
    then = answered(llm, {probe: before[probe] for probe in failing if probe in now})
    return [
        Broken(probe, then[probe].answer if probe in then else probe.llm_result["answer"], now.get(probe))
        for probe in failing
        if probe not in then or then[probe].passed
    ]


def bring_up_to_date(llm: Llm, give: Callable[[Sequence[Probe]], Given]) -> None:
    """Answers each real question once, and an approved one again whenever what it is given has changed."""
    space = spaces.as_it_is_now(llm.space)
    asked = space.probes.filter(~Q(approved_by="") | Q(llm_result={}), active=True, as_of=None).exclude(claims=[])
    probes = list(asked.exclude(author=str(CHECK_WRITER)).select_related("scope").order_by("-approved_by", "id"))
    for start in range(0, len(probes), AT_ONCE):
        given = give(probes[start : start + AT_ONCE])
        seen = {probe: digest(llm.name, *sorted(texts)) for probe, texts in given.items()}
        found = _settled(llm, {p: texts for p, texts in given.items() if seen[p] != p.llm_result.get("context")})
        unaided = answered(llm, {probe: () for probe in found if "unaided" not in probe.llm_result})
        with spaces.locked(space):
            if spaces.erased_since(space, space.revision):
                return
            kept = [p for p in found if _keep(p, found[p], unaided.get(p), judge=llm.name, context=seen[p])]
        if kept:
            suite.run_some(space, kept)
        if llm.has_stopped:
            return


def _keep(probe: Probe, now: Answered, unaided: Answered | None, **details: str) -> bool:
    """Beside the answer stays the last right one before it. Nothing is kept for a probe that was edited meanwhile."""
    was = probe.llm_result
    if not unaided and "unaided" not in was:
        return False
    before = was["answer"] if was.get("passed") else was.get("before", "")
    probe.llm_result = (
        was | asdict(now) | details | {"before": before} | ({"unaided": asdict(unaided)} if unaided else {})
    )
    probe.weak |= probe.is_guessed
    stored = Probe.objects.filter(pk=probe.pk, number=probe.number)
    return bool(stored.update(llm_result=probe.llm_result, weak=probe.weak))


def _settled(llm: Llm, given: Given) -> dict[Probe, Answered]:
    """One wrong answer may be chance, so it is asked for again, with the texts in the other order."""
    first = answered(llm, given)
    wrong = {probe: given[probe][::-1] for probe, found in first.items() if not found.passed}
    return {probe: found for probe, found in first.items() if found.passed} | answered(llm, wrong, attempt=2)


def _case(probe: Probe, answer: str) -> dict[str, str]:
    source = " ".join(map(str, probe.expected))
    wanted = {"must_say": probe.answer or source, "must_not_say": probe.fails_if}
    return {"question": probe.question, **wanted, "source": source, "answer": answer}
