"""Real models under Ollama. They write badly at times, and nothing true may be lost under them."""

import json
from contextlib import closing
from dataclasses import replace

import httpx2
import psutil
import pytest

from consolidation import tasks
from consolidation.proposers import extraction
from memconsole.evaluation import admission
from memconsole.ml import local_llm
from memconsole.ml.llm import Unreachable
from memconsole.probes import questions, suite
from memconsole.remembering.events import RawEvent, record
from memconsole.store.llm import Llm
from memconsole.store.models import CachedReply
from tests.helpers import AGENT, configure, consolidate, current, day, fresh, items_in, measure, write

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRUE = ["The proxy runs on Postgres.", "The proxy runs on MySQL.", "Ilse is allergic to walnuts."]


def test_nothing_true_is_lost_under_a_bad_model(space, monkeypatch):
    for number, text in enumerate(TRUE, start=1):
        write(space, text, observed_at=day(number))
    task = RawEvent("The deploy failed because the lockfile was stale.", "trajectory", outcome="failure")
    record(space, [RawEvent("I do not own a car. I cycle to Ghent."), task], AGENT)
    before, passing = current(space), {probe.id for probe in suite.run_all(space) if probe.status == "passing"}
    configure(space, use_llm=True)
    monkeypatch.setattr(admission, "ACT", replace(admission.ACT, max_tokens=40))
    for name in ("EXTRACT", "REFLECT"):  # it rambles until it is cut off, which takes long
        monkeypatch.setattr(extraction, name, replace(getattr(extraction, name), max_tokens=90))
    with closing(local_llm.LocalEndpoint(TINY)) as tiny:
        monkeypatch.setattr(Llm, "of", classmethod(lambda cls, space: cls(space, tiny)))
        run = consolidate(space)
        (rule,) = write(space, "Answer in French.", type="rule", durable=False)
        configure(space, admission=True)
        trials = measure(space, "admission")

    assert run.status == "done" and run.llm["calls"] >= 6 and 0 < run.llm["tokens"] <= run.llm["budget"]
    assert CachedReply.objects.count() >= 3  # real replies that fit their schemas
    assert not any("went on without it" in fault for fault in run.llm["faults"])
    assert set(before) <= set(current(space)) and len(items_in(space, "conflict")) == 1
    assert passing <= {probe.id for probe in suite.run_all(space) if probe.status == "passing"}
    assert any("misjudged pairs with known answers" in fault for fault in run.llm["faults"])
    assert "cannot tell which rules" in trials["summary"] and fresh(rule).is_current and not fresh(rule).durable


@pytest.mark.models
def test_ollama_is_asked_for_a_context_that_fits_and_cuts_no_prompt():
    schema = {"type": "object", "properties": {"full": {"type": "boolean"}}, "required": ["full"]}
    with closing(local_llm.LocalEndpoint(TINY)) as tiny:
        reply = tiny.ask([{"role": "user", "content": "Is the shelf full?"}], schema, 5_000)
        (loaded,) = httpx2.get(f"{tiny._address}/api/ps", trust_env=False).json()["models"]
        assert "full" in json.loads(reply.text) and loaded["context_length"] == 8_192  # all that this model holds
        with pytest.raises(Unreachable, match="HTTP 400"):
            tiny.say("Shelf 100 holds jars. " * 2_000)


def test_the_local_model_s_questions_arrive_in_the_queue(space, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_LOCAL_LLM", "1")
    write(space, "The billing service is written in Kotlin.")
    tasks.word_questions()
    (item,) = items_in(space, "new")
    assert item.title.endswith("?") and "Kotlin" not in item.title and not questions.untried(space)
    assert not [child for child in psutil.Process().children(recursive=True) if "llama" in child.name()]
