"""In a large space the gate ranks only the probes that a change can reach. None of the others may differ."""

import random
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

import numpy as np
import pytest
from django.core.cache import cache

from consolidation.audit import Audit
from memconsole.core.notes import ScopeKey
from memconsole.engine.ask import ranking
from memconsole.engine.ask.asker import Asker
from memconsole.engine.ask.ranking import Document
from memconsole.engine.ask.reach import Reach
from memconsole.engine.ask.searcher import Searcher
from memconsole.ml import classifier
from memconsole.probes import suite
from memconsole.remembering import probing
from memconsole.schemas.inputs import ProbeIn
from memconsole.store.cache import Models
from memconsole.text.keywords import index_terms
from tests.helpers import AGENT, configure, day, fresh, objections, propose, rewrite, write

NAMES = [f"{start}{end}" for start in ("Bel", "Cor", "Dan", "Fen", "Gar", "Hal") for end in "ar ek im ov us".split()]
WORDS = "kiln clay glaze wheel ladder paint harbour ferry orchard cider violin tent loom canoe".split()
SHAPES = ("{0} owns the {2} {3}.", "The manager of {0} is {1}.", "{0} repaired the {2} with {1} near the {3}.")


def vector_of(text):
    """A bag of words, which stands in for the model."""
    total = sum(np.random.default_rng(list(term.encode())).normal(size=32) for term in index_terms(text) or [text])
    return (total / np.linalg.norm(total)).astype(np.float32)


@pytest.mark.parametrize("reranks", [False, True])
def test_a_query_out_of_reach_gets_the_same_results(reranks):
    draw = random.Random(reranks)

    def document():
        text = draw.choice(SHAPES).format(*draw.sample(NAMES, 2), *draw.sample(WORDS, 2))
        said, scope = day(draw.randint(1, 28)), ScopeKey(user=draw.choice(["", "", "other"]))
        return Document(UUID(int=draw.getrandbits(128)), text, scope, index_terms(text), vector_of(text), said, said)

    before = Searcher(document() for _ in range(ranking.LARGE + 30))
    documents = list(before.documents.values())
    texts = [" ".join(known.text.split()[1:]) for known in documents[:30]]
    texts += [f"Which {word} does the manager of {name} own?" for word, name in zip(WORDS[:6], NAMES, strict=False)]
    texts += [f"What did {name} own on 9 March 2026?" for name in NAMES[:4]]
    linked = [(one.id, draw.choice(documents).id) for one in documents[:4]]
    before.link(linked[:2], linked[2:])
    documents = list(before.documents.values())
    reranker = (lambda pairs: [len(text) % 7 for _, text in pairs]) if reranks else None
    asker = Asker(lambda texts: list(map(vector_of, texts)), classifier.score, day(30), reranker=reranker)
    asked = [(text, {"k": 2, "as_of": draw.choice([None, None, day(20)])}) for text in texts]
    queries = asker.queries(asked)
    reach = Reach(before, asker.queries(asked, to_shortlist=True), hop=True)

    def results(searcher):
        return [[(hit.document.id, hit.score) for hit in hits] for hits in asker.ask(searcher, queries)]

    was, spared, differing = results(before), 0, 0
    assert all(n in reach.returning(memory_id) for n, hits in enumerate(was) for memory_id, _ in hits)
    for turn in range(12):
        changed, target = dict(before.documents), draw.choice(documents[:30])
        if turn % 4 == 0:
            del changed[target.id]
        elif turn % 4 == 1:
            changed[UUID(int=turn)] = replace(target, id=UUID(int=turn), last_observed_at=day(29))
        elif turn % 4 == 2:
            changed[target.id] = replace(target, valid_until=target.observed_at + timedelta(days=1))
        else:
            changed |= {new.id: new for new in (document() for _ in range(40 if turn == 11 else 1))}
        after = Searcher(changed.values())
        reached, now = reach.changed_in(after), results(after)
        different = {n for n in range(len(queries)) if was[n] != now[n]}
        assert different <= reached
        spared, differing = spared + len(queries) - len(reached), differing + len(different)
    assert spared > 50 and differing > 12


def test_the_gate_of_a_large_space_still_refuses_a_loss(space, monkeypatch):
    monkeypatch.setattr(ranking, "LARGE", 10)
    configure(space, probe_k=1)
    write(space, *(f"{name} keeps the {WORDS[n % len(WORDS)]}." for n, name in enumerate(NAMES)))
    kept, dropped = write(space, "The launch is on Tuesday.", "The budget is 40 euros.")
    passing = sum(probe.status == "passing" for probe in suite.run_all(space))

    refused = propose(space, rewrite([kept, dropped], "The launch is on Tuesday."))
    assert refused.gate == "failed" and "40 euros" in objections(refused)
    assert refused.proposals.get().report["regressions"] and refused.probes_passing == passing
    assert Audit(Models(space)).passing == 0


def test_after_a_write_only_the_probes_in_its_reach_run_and_all_results_are_those_of_a_full_suite(space, monkeypatch):
    monkeypatch.setattr(ranking, "LARGE", 100)
    configure(space, probe_k=1)
    draw = random.Random(0)
    write(
        space, *(f"{name} keeps the {draw.choice(WORDS)} in shed {n}." for n, name in enumerate(NAMES * 5 + NAMES[:1]))
    )
    write(space, "The launch is on Tuesday.")
    asked = ProbeIn(question="When is the launch?", answer="Tuesday", claims=["The launch is on Tuesday."])
    probe, total = probing.add(space, asked, AGENT), len(suite.run_all(space))

    def results():
        return dict(space.probes.values_list("id", "result"))

    write(space, "When is the launch?")
    ran = suite.run_all(space, only_reached=True)
    assert fresh(probe).status == "failing" and 2 <= len(ran) < total / 2
    after_those = results()
    assert len(suite.run_all(space)) == total + 1 and results() == after_those

    cache.clear()
    write(space, "The van is blue.")
    assert len(suite.run_all(space, only_reached=True)) == total + 2
