"""Attribution: the suite with memory on, off and scrambled. What passes in the last two is its floor."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any
from uuid import UUID

from memconsole.core.errors import Conflict
from memconsole.core.text import digest
from memconsole.engine.ask import answers
from memconsole.engine.ask.grading import grade
from memconsole.engine.ask.ranking import Document
from memconsole.evaluation import progress
from memconsole.evaluation.models import Measurement
from memconsole.probes import suite
from memconsole.probes.models import Probe
from memconsole.probes.running import Runner
from memconsole.store.cache import Models
from memconsole.store.llm import Llm

ON, OFF, SCRAMBLED = ARMS = ("on", "off", "scrambled")
FREE_PASSES_KEPT = 50
ASKED_OF_AN_LLM = 20
# The words of the scrambled memories come from this many real ones.
VOCABULARY = 2_000

_WORD = re.compile(r"\w+")


class Scrambler:
    """Swaps each word for one of its length from other memories, so a text keeps its size and says nothing."""

    def __init__(self, texts: Iterable[str], seed: int) -> None:
        self.seed, self.words = seed, defaultdict(list)
        for word in sorted({word for text in texts for word in _WORD.findall(text) if word.isascii()}):
            self.words[len(word)].append(word)

    def __call__(self, text: str) -> str:
        chance, own = Random(f"{self.seed} {text}"), set(_WORD.findall(text.lower()))

        def other(found: re.Match[str]) -> str:
            pool = self.words[len(found[0])]
            drawn = (word for word in chance.sample(pool, min(len(pool), 5)) if word.lower() not in own)
            return next(drawn, "") or "".join(chance.choices(string.ascii_lowercase, k=len(found[0])))

        return _WORD.sub(other, text)


def measure(measurement: Measurement) -> None:
    space, searcher, probes = suite.load(measurement.space)
    if not probes:
        raise Conflict("This space has no probe to run.")
    runner = Runner(Models(space))
    texts = sorted((document.text for document in searcher.documents.values()), key=digest)
    scramble = cache(Scrambler(texts[:VOCABULARY], measurement.seed))

    def contexts(asked: list[tuple[Probe, str]]) -> dict[str, list[list[Document]]]:
        """Recall itself is left alone in the scrambled arm, so that only the content differs."""
        found = runner.recalled(asked, searcher)
        useless = [[replace(document, text=scramble(document.text)) for document in documents] for documents in found]
        return {ON: found, OFF: [[] for _ in found], SCRAMBLED: useless}

    failing: dict[str, set[UUID]] = {arm: set() for arm in ARMS}
    for batch in progress.batches(measurement, "Running the probes with memory on, off and scrambled", probes):
        asked = [(probe, question) for probe in batch for question in probe.questions]
        for arm, recalled in contexts(asked).items():
            cases = [(*pair, documents) for pair, documents in zip(asked, recalled, strict=True)]
            graded = zip(asked, grade(cases, runner.models), strict=True)
            failing[arm].update(probe.id for (probe, _), result in graded if not result.passed)

    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for probe in probes:
        kinds[probe.kind].update({"total": 1} | {arm: int(probe.id not in failing[arm]) for arm in ARMS})
    free = [str(probe.id) for probe in probes if probe.id not in failing[OFF] & failing[SCRAMBLED]]
    result: dict[str, Any] = {"kinds": kinds, "free": free[:FREE_PASSES_KEPT], "free_count": len(free)}
    if llm := Llm.of(space):
        answerable = (probe for probe in probes if probe.answer)
        sample = sorted(answerable, key=lambda probe: digest(str(measurement.seed), probe.question))[:ASKED_OF_AN_LLM]
        result["llm"] = _answered(measurement, llm, sample, contexts([(probe, probe.question) for probe in sample]))
    progress.finish(measurement, space, result)


def _answered(
    measurement: Measurement, llm: Llm, probes: Sequence[Probe], contexts: dict[str, list[list[Document]]]
) -> dict[str, Any]:
    """A probe counts only if it got a sound reply in all three arms."""
    found = {}
    for arm in progress.steps(measurement, "Asking the LLM", ARMS):
        texts = (tuple(document.text for document in documents) for documents in contexts[arm])
        found[arm] = answers.answered(llm, dict(zip(probes, texts, strict=True)))
    counted = [probe for probe in probes if all(probe in found[arm] for arm in ARMS)]
    counts = {arm: sum(found[arm][probe].passed for probe in counted) for arm in ARMS}
    return llm.report() | {"counts": counts | {"total": len(counted)}}
