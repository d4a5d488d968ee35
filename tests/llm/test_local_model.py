"""The client against a real server. The model is a bad one, and nothing true may be lost under it."""

from dataclasses import replace

from consolidation.proposers import extraction
from memconsole.actions.events import RawEvent, record
from memconsole.evaluation import admission
from memconsole.probes import suite
from memconsole.store.models import CachedReply
from tests.helpers import AGENT, configure, consolidate, current, day, fresh, items_in, measure, write
from tests.llm import local

TRUE = ["The proxy listens on port 80.", "The proxy listens on port 8443.", "Ilse is allergic to walnuts."]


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
    with local.serve() as url:
        monkeypatch.setenv("MEMCONSOLE_LLM_URL", url)
        monkeypatch.setenv("MEMCONSOLE_LLM_MODEL", "tiny")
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
