"""Generated histories of a space. The gate keeps its promise at every step, and the ledger replays to the store."""

from collections import Counter
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from consolidation import submit
from consolidation.models import Proposal
from memconsole.core.errors import Conflict
from memconsole.core.notes import ScopeKey
from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.ml import embedder, entailment, judge
from memconsole.probes import editing
from memconsole.probes.models import Probe, ProbeMove
from memconsole.probes.running import Runner
from memconsole.store import spaces
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.text.split import Claim
from reviews import decisions
from reviews.items import EDIT
from tests import helpers
from tests.helpers import AGENT, PERSON, configure, consolidate, decide, empty_the_tables, finish, items_in, propose
from tests.ledger import assert_whole

# Few enough to meet each other: repeats, rewordings, and facts that can and cannot both be true.
SENTENCES = ["Ana lives in Oslo.", "Ana lives in Rome.", "Ana owns the van.", "The van is owned by Ana."]
SENTENCES += ["Bo lives in Oslo.", "Bo likes tea.", "Bo likes milk."]
NOTES = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=2, unique=True).map(" ".join)
PLACES = st.integers(0, 11)  # in a list, counted round from its end
NAMES = (f"history-{number}" for number in count())


def pick(rows, place):
    rows = list(rows)
    return rows[-1 - place % len(rows)] if rows else None


def sentences(memory):
    return [f"{part.strip()}." for part in memory.text.split(".") if part]


class History(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.space, self.seen = spaces.find_or_create(next(NAMES), automatic_runs=False), seen

    def teardown(self):
        empty_the_tables()

    def memory(self, place):
        return pick(self.space.memories.filter(state="current").order_by("id"), place)

    def results(self):
        """Each active probe, asked as an agent would ask: of the database, and not of the gate's snapshot."""
        models = Models(helpers.fresh(self.space))
        probes = list(self.space.probes.filter(active=True).select_related("scope"))
        results = Runner(models).run(probes, Stored(models.space))
        return {probe.id: (probe, results[probe.id].passed) for probe in probes}

    @contextmanager
    def gated(self, step):
        """No probe that passed fails afterwards, unless the step ended it on the record or a person accepted that."""
        passing = [probe for probe, passed in self.results().values() if passed]
        revision, latest = helpers.fresh(self.space).revision, self.space.runs.order_by("id").last()
        yield
        landed = self.space.changesets.filter(revision__gt=revision)
        proposals = Proposal.objects.filter(run__space=self.space, **({"run__gt": latest} if latest else {}))
        self.seen.update(["refused by a probe"] * any(p.report.get("regressions") for p in proposals))
        if not landed:
            return
        self.seen[step] += 1
        approved = proposals.filter(outcome="landed").exclude(run__approved_by="")
        accepted = {failure["probe_id"] for proposal in approved for failure in proposal.report["accepted"]}
        moved = set(ProbeMove.objects.filter(changeset__in=landed).values_list("probe", flat=True))
        after = self.results()
        for probe in passing:
            now, passes = after.get(probe.id, (None, False))
            if now and now.as_of == probe.as_of:
                assert passes or str(probe.id) in accepted, probe.question
            else:
                assert probe.id in moved, probe.question
                assert step in ("review", "undo", "revert") or not probe.belongs_to_a_person, probe.question

    @initialize(notes=st.lists(NOTES, min_size=3, max_size=5, unique=True), k=st.integers(2, 4))
    def begin(self, notes, k):
        configure(self.space, probe_k=k)
        helpers.write(self.space, *notes, *SENTENCES[:2])  # two of one batch that disagree become a dispute
        helpers.write(self.space, "Bo rents a shed.", pinned=True)
        self.ask(1)
        self.consolidate()

    @rule(note=NOTES, options=st.sampled_from([{}, {"pinned": True}, {"key": "a"}, {"scope": ScopeKey(user="cy")}]))
    def write(self, note, options):
        helpers.write(self.space, note, **options)

    @rule(place=PLACES)
    def ask(self, place):
        """A person's probe belongs to no memory, so it gates whatever happens to the one that answers it."""
        if memory := self.memory(place):
            claim = sentences(memory)[0]
            content = editing.Content([f"{claim.rpartition(' ')[0]} what?"], [Claim(claim)])
            decisions.write_probe(Probe(space=self.space, scope=memory.scope), content, PERSON)

    @rule(place=PLACES)
    def update(self, place):
        if memory := self.memory(place):
            text = memory.text.replace("Oslo", "Graz").replace("Rome", "Oslo").replace("tea", "rum")
            with self.gated("update"):
                propose(self.space, helpers.update(memory, text.replace("van", "bus").replace("shed", "barn")))

    @rule(places=st.lists(PLACES, min_size=1, max_size=2), how=st.sampled_from(["join", "split", "trim", "forget"]))
    def change(self, places, how):
        if all(memories := list(dict.fromkeys(map(self.memory, places)))):
            said = list(dict.fromkeys(sentence for memory in memories for sentence in sentences(memory)))
            texts = {"join": [" ".join(said)], "split": said, "trim": said[1:]}.get(how)
            with self.gated("change"):
                propose(self.space, helpers.forget(*memories) if texts is None else helpers.rewrite(memories, *texts))

    @rule()
    def consolidate(self):
        with self.gated("consolidate"):
            assert consolidate(self.space).status == "done"
        assert not consolidate(self.space).changeset

    @rule(place=PLACES, choice=PLACES)
    def review(self, place, choice):
        """Of the queues whose decisions can change a memory. Failing those, a new probe."""
        items = [item for name in ("automatic", "changed", "conflict", "held") for item in items_in(self.space, name)]
        if item := pick(items or items_in(self.space, "probes"), place):
            verdicts = [choice.verdict for choice in reversed(item.queue.choices) if choice.verdict != EDIT]
            with self.gated("review"), suppress(Conflict):  # the gate may refuse a person too
                decide(self.space, item, pick(verdicts, choice))

    @rule()
    def undo(self):
        if decision := decisions.last_of(self.space, PERSON):
            with self.gated("undo"), suppress(Conflict):
                helpers.undo(self.space, decision)

    @rule(place=PLACES)
    def revert(self, place):
        with self.gated("revert"):
            finish(submit.revert(pick(self.space.changesets.order_by("revision"), place), AGENT))

    @precondition(lambda self: helpers.fresh(self.space).size > 3)  # or most histories would end up empty
    @rule(place=PLACES)
    def erase(self, place):
        if memory := pick(self.space.memories.exclude(state="erased").order_by("id"), place):
            erase(self.space, Target(memory.id), PERSON)
            assert not self.space.memories.filter(scope=memory.scope, text=memory.text).exists()
            self.seen["erase"] += 1

    @invariant()
    def the_ledger_replays_and_no_run_has_crashed(self):
        assert_whole()
        assert list(self.space.runs.exclude(error="").values_list("error", flat=True)) == []


@pytest.fixture
def seen(space, monkeypatch):
    """How often each step has landed. The models are the real ones, asked each thing once for all the histories."""
    for module, name in ((embedder, "embed"), (entailment, "read"), (judge, "score")):
        real = getattr(module, name)
        once = cache(lambda item, *how, model=real: model([item], *how)[0])
        monkeypatch.setattr(module, name, lambda items, *how, once=once: [once(item, *how) for item in items])
    return Counter()


def test_a_history_with_every_step(seen):
    """What is generated may leave a step out, or never land one."""
    history = History(seen)
    for step in (
        lambda: history.begin(SENTENCES[2:4] + SENTENCES[5:], k=2),
        lambda: history.update(place=0),  # of the pinned memory, so it is held
        lambda: history.review(place=0, choice=0),
        history.undo,
        lambda: history.change([1], "forget"),  # the answer to the person's probe
        lambda: history.change([3, 4], "join"),
        lambda: history.update(place=4),  # of the van's owner, which nothing protects
        lambda: history.revert(place=0),
        lambda: history.erase(place=1),
    ):
        step()
        history.the_ledger_replays_and_no_run_has_crashed()
    assert set(seen) == {"update", "change", "consolidate", "review", "undo", "revert", "erase", "refused by a probe"}


def test_generated_histories(seen):
    """A failure prints its steps. It is not shrunk, which would take minutes."""
    few = settings(
        max_examples=6, stateful_step_count=15, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(1)(lambda: History(seen)), settings=few)
    assert seen.total() >= 3
