"""One clean-up's use of a writer: its budget, its deadline, and the replies that let a later one resume."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from memconsole.core.text import digest, tokens_in
from memconsole.engine.follow.following import Progress
from memconsole.engine.llm import Respondent, S, Task
from memconsole.ml.llm import Endpoint, Unreachable, as_prompt

MINUTES = 60
AT_ONCE = 4
KEPT_SECONDS = 30 * 24 * 3600


def settled(folder: Path, text: str) -> Path:
    """A writer's own text is marked, and not shortened again: each pass may lose a little that the judge misses."""
    return folder / digest(text)


class Writer(Respondent):
    def __init__(self, endpoint: Endpoint, folder: Path, tokens: int, minutes: float = MINUTES) -> None:
        """`folder` keeps the replies, and is for its owner alone."""
        self.endpoint, self.folder, self._budget = endpoint, folder, tokens
        self._deadline = time.monotonic() + 60 * minutes
        self.calls = self.tokens = 0
        self.why_stopped, self.has_failed = "", False
        for old in (one for one in folder.iterdir() if one.stat().st_mtime < time.time() - KEPT_SECONDS):
            old.unlink(missing_ok=True)

    def replies(self, prompts: Sequence[str], stage: str, progress: Progress) -> list[str | None]:
        """None for each that was not answered, because of `why_stopped`."""
        found: list[str | None] = []
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            for reply in pool.map(self._reply, prompts):
                found.append(reply)
                progress(stage, len(found), len(prompts))
        finally:
            pool.shutdown(cancel_futures=True)
        return found

    def forget(self, prompt: str) -> None:
        self._file(prompt).unlink(missing_ok=True)

    def _ask(self, task: Task[S], asked: str) -> S | None:
        prompt = as_prompt(task.messages(asked))
        if (reply := task.read(self._reply(prompt) or "")) is None:
            self.forget(prompt)
        return reply

    def _reply(self, prompt: str) -> str | None:
        file = self._file(prompt)
        if file.exists():
            return file.read_text(encoding="utf-8")
        if time.monotonic() > self._deadline or self.tokens + tokens_in(prompt) > self._budget:
            self.why_stopped = self.why_stopped or "its time or its tokens ran out"
        if self.why_stopped:
            return None
        self.calls, self.tokens = self.calls + 1, self.tokens + tokens_in(prompt)
        try:
            reply = self.endpoint.say(prompt)
        except Unreachable as error:
            self.why_stopped, self.has_failed = str(error), True
            return None
        self.tokens += tokens_in(reply)
        file.write_text(reply, encoding="utf-8")
        return reply

    def _file(self, prompt: str) -> Path:
        return self.folder / digest(self.endpoint.url, self.endpoint.model, prompt)
