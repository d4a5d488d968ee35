"""The gate's two promises, over generated spaces and changes."""

from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from consolidation import gate, submit
from consolidation.audit import Audit
from memconsole.core.notes import ScopeKey
from memconsole.engine.ask.grading import as_query
from memconsole.probes import suite
from memconsole.probes.running import Runner
from memconsole.recalling.recall import recall
from memconsole.store import spaces
from memconsole.store.asking import Stored
from memconsole.store.cache import Models
from memconsole.store.models import Space
from tests.helpers import PERSON, finish, forget, rewrite, update, write

FACTS = [f"{who} {what}." for who in ("Ana", "Bo", "Cy") for what in ("drinks tea", "drives a van", "lives in Oslo")]
NAMES = (f"generated-{number}" for number in count())
OPERATIONS = {
    "split": lambda memory: rewrite([memory], *(f"{part.strip()}." for part in memory.text.split(".") if part)),
    "drop": lambda memory: rewrite([memory]),
    "extend": lambda memory: rewrite([memory], f"{memory.text} {memory.text.split('.')[0]}."),
    "update": lambda memory: update(memory, memory.text.replace("tea", "milk").replace("Oslo", "Rome")),
    "forget": forget,
}


def test_the_preview_is_what_recall_then_returns_and_no_passing_probe_fails(space):
    landed = []

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(
        notes=st.lists(st.lists(st.sampled_from(FACTS), min_size=1, max_size=3, unique=True), min_size=3, max_size=8),
        kinds=st.lists(st.sampled_from(sorted(OPERATIONS)), min_size=1, max_size=2),
        k=st.integers(1, 4),
    )
    def check(notes, kinds, k):
        space = spaces.find_or_create(next(NAMES))
        Space.objects.filter(pk=space.pk).update(probe_k=k, recency_weight=0)
        space.refresh_from_db()
        memories = list(dict.fromkeys(write(space, *map(" ".join, notes))))
        (rival,) = write(space, "Nobody touches hot drinks any more.", exception_to=[memories[0].id])
        space.disputes.create(older=memories[-1], newer=rival)
        write(space, FACTS[0], scope=ScopeKey(user="other"))
        passing = {probe.id for probe in suite.run_all(space) if probe.status == "passing"}
        run = submit.changeset(space, [OPERATIONS[kind](m) for kind, m in zip(kinds, memories, strict=False)], PERSON)
        audit = Audit(Models(space))
        (plan,) = gate.judge(audit, run, list(run.proposals.all()))
        previewed = plan.change.preview(audit.searcher) if plan.can_land else audit.searcher

        landed.append(bool(finish(run).changeset))
        probes = list(space.probes.filter(active=True).select_related("scope"))
        runner, asked = Runner(audit.models), [(probe, probe.question) for probe in probes]
        options = {"k": k, "budget": space.probe_budget}
        recalls = [recall(space, as_query(p.question), scope=p.scope.key, as_of=p.as_of, **options) for p in probes]
        ranked = [
            [[(hit.document.text, hit.score, [one.text for one in hit.exceptions]) for hit in hits] for hits in results]
            for results in (
                recalls,
                *(runner.asker.ask(one, runner.queries(asked)) for one in (previewed, Stored(space))),
            )
        ]
        assert ranked[0] == ranked[1] == ranked[2]
        assert [
            p.question for p in suite.run_all(space) if p.id in passing and not p.as_of and p.status != "passing"
        ] == []

    check()
    assert 5 <= sum(landed) < len(landed)
