"""Probes as an agent meets them: an LLM answers from only what it would be given, and another call marks the answer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from memconsole.engine.ask.grading import Expectation
from memconsole.engine.llm import ReplySchema, Respondent, Task


class Asked(Expectation, Protocol):
    @property
    def question(self) -> str: ...


Key = TypeVar("Key")
P = TypeVar("P", bound=Asked)
Given = Mapping[Key, tuple[str, ...]]  # the texts from which each probe is to be answered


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
class Broken(Generic[Key]):
    probe: Key
    before: str  # empty if the LLM gave no sound reply
    after: Answered | None

    def __str__(self) -> str:
        if not self.after:
            return f"The LLM answered “{self.before}” before, and could not be asked again."
        return f"The LLM answered “{self.before}” before. Asked twice, it now answers “{self.after.answer}”"


def answered(llm: Respondent, given: Given[P], attempt: int = 1) -> dict[P, Answered]:
    """A probe that got no sound reply is left out. The marker is not told what the answer was given from."""
    asking, said = defaultdict(list), dict[P, str]()
    for probe, texts in given.items():
        asking[texts].append(probe)
    for texts, probes in asking.items():
        replies = llm.ask_each(ANSWER, {probe: probe.question for probe in probes}, attempt=attempt, memory=texts)
        said |= {probe: reply.answer for probe, reply in replies.items()}
    marks = llm.ask_each(MARK, {probe: _case(probe, answer) for probe, answer in said.items()}, attempt=attempt)
    return {probe: Answered(said[probe], mark.passes, mark.why) for probe, mark in marks.items()}


def broken(llm: Respondent, before: Given[P], after: Given[P]) -> list[Broken[P]]:
    """The probes that are answered rightly from `before`, and wrongly twice from `after`."""
    changed = {probe: texts for probe, texts in after.items() if set(texts) != set(before[probe])}
    now = settled(llm, changed)
    failing = [probe for probe in changed if probe not in now or not now[probe].passed]
    then = answered(llm, {probe: before[probe] for probe in failing if probe in now})
    return [
        Broken(probe, then[probe].answer if probe in then else "", now.get(probe))
        for probe in failing
        if probe not in then or then[probe].passed
    ]


def settled(llm: Respondent, given: Given[P]) -> dict[P, Answered]:
    """One wrong answer may be chance, so it is asked for again, with the texts in the other order."""
    first = answered(llm, given)
    wrong = {probe: given[probe][::-1] for probe, found in first.items() if not found.passed}
    return {probe: found for probe, found in first.items() if found.passed} | answered(llm, wrong, attempt=2)


def _case(probe: Asked, answer: str) -> dict[str, str]:
    source = " ".join(map(str, probe.expected))
    wanted = {"must_say": probe.answer or source, "must_not_say": probe.fails_if}
    return {"question": probe.question, **wanted, "source": source, "answer": answer}
