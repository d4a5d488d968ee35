"""One run's use of the LLM: its budget, its cache, and what went wrong."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memconsole.core.text import digest, tokens_in
from memconsole.engine.llm import Respondent, S, Task
from memconsole.ml import local_llm
from memconsole.ml.llm import Endpoint, LlmReply, Unreachable
from memconsole.store import spaces
from memconsole.store.models import CachedReply, Space

# What a reply may take beyond its own length, once the model has been seen to think first.
THOUGHT_TOKENS = 8_000


class Llm(Respondent):
    def __init__(self, space: Space, endpoint: Endpoint) -> None:
        self.space, self.endpoint, self.name = space, endpoint, endpoint.model
        self.limit = space.llm_tokens
        self.tokens = self.calls = 0
        self.is_down = self.is_spent = self.has_more_to_do = False
        self._thought = 0
        self.outage = ""  # why it is down
        self._faults: dict[object, str] = {}

    @classmethod
    def of(cls, space: Space) -> "Llm | None":
        endpoint = Endpoint.configured() if space.use_llm else None
        return cls(space, endpoint) if endpoint else None

    def close(self) -> None:
        self.endpoint.close()

    @property
    def has_stopped(self) -> bool:
        """What was asked last got no reply, and a later run should ask it again."""
        return self.is_down or self.is_spent

    def _ask(self, task: Task[S], asked: str) -> S | None:
        """The run's report says why there was no sound reply."""
        key = digest(self.endpoint.url, self.name, task.instructions, asked)
        text = CachedReply.objects.filter(space=self.space, key=key).values_list("text", flat=True).first()
        if text is None and (text := self._call(task, asked, key)) is None:
            return None
        if (reply := task.read(text)) is None:
            self.fault(task, "the reply did not fit the schema", key)
            return None
        with spaces.locked(self.space):
            if not spaces.erased_since(self.space, self.space.revision):
                CachedReply.objects.get_or_create(space=self.space, key=key, defaults={"text": text})
        return reply

    @contextmanager
    def within(self, share: float, *, of_the_rest: bool = False) -> Iterator[None]:
        """It stops when this share of the budget has gone, so that some is left for what comes after."""
        whole, start = self.limit, self.tokens if of_the_rest else 0
        self.limit, self.is_spent = start + int(share * (whole - start)), False
        try:
            yield
        finally:
            self.has_more_to_do |= self.is_spent
            self.limit, self.is_spent = whole, False

    def fault(self, task: Task[Any], what: str, about: object) -> None:
        """Counted once for each thing that it is about, however often an audit repeats."""
        self._faults[task.name, what, about] = f"{task.name}: {what}"

    def report(self) -> dict[str, Any]:
        used = {"model": self.name, "calls": self.calls, "tokens": self.tokens, "budget": self.space.llm_tokens}
        unfinished = self.has_stopped or self.has_more_to_do
        return used | {"faults": dict(Counter(self._faults.values())), "unfinished": unfinished}

    def _call(self, task: Task[Any], asked: str, key: str) -> str | None:
        reply = self._send(task, asked)
        if reply and not reply.is_whole and reply.was_thinking and not self._thought:
            self._thought = THOUGHT_TOKENS
            reply = self._send(task, asked)
        if reply and not reply.is_whole and reply.was_thinking:
            # It would do the same with every question, and each would then count as asked.
            self._give_up(task, "it spent its whole reply on thought")
        elif reply and not reply.is_whole:
            self.fault(task, "the reply was cut off", key)
        return reply.text if reply and reply.is_whole else None

    def _send(self, task: Task[Any], asked: str) -> LlmReply | None:
        messages, room = task.messages(asked), task.max_tokens + self._thought
        most = sum(tokens_in(message["content"]) for message in messages) + room
        self.is_spent = self.tokens + most > self.limit
        if self.is_spent:
            self.fault(task, "the token budget ran out, and the rest waits for the next run", None)
        if self.has_stopped:
            return None
        self.calls += 1
        try:
            reply = self.endpoint.ask(messages, task.shape.model_json_schema(), room)
        except Unreachable as error:
            self._give_up(task, str(error))
            return None
        self.tokens += reply.tokens or most
        return reply

    def _give_up(self, task: Task[Any], why: str) -> None:
        self.is_down, self.outage = True, why
        self.fault(task, f"{why}, so the run went on without it", None)


def writes_locally(space: Space) -> bool:
    return local_llm.is_on_by_default() if space.local_llm is None else space.local_llm
