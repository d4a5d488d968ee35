"""The gate's two promises, over generated spaces and changes."""

from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from consolidation import gate, submit
from consolidation.audit import Audit
from memconsole.core.notes import ScopeKey
from memconsole.probes import suite
from memconsole.probes.running import Runner, live
from memconsole.store import resident, spaces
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


def test_the_preview_is_the_published_result_and_no_passing_probe_fails(space):
    landed = []

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(
        notes=st.lists(st.lists(st.sampled_from(FACTS), min_size=1, max_size=3, unique=True), min_size=3, max_size=8),
        kinds=st.lists(st.sampled_from(sorted(OPERATIONS)), min_size=1, max_size=2),
        k=st.integers(1, 4),
    )
    def check(notes, kinds, k):
        space = spaces.find_or_create(next(NAMES))
        Space.objects.filter(pk=space.pk).update(probe_k=k)
        memories = list(dict.fromkeys(write(space, *map(" ".join, notes))))
        write(space, FACTS[0], scope=ScopeKey(user="other"))
        passing = {probe.id for probe in suite.run_all(space) if probe.status == "passing"}
        run = submit.changeset(space, [OPERATIONS[kind](m) for kind, m in zip(kinds, memories, strict=False)], PERSON)
        audit = Audit(Models(space))
        (plan,) = gate.judge(audit, run, list(run.proposals.all()))
        previewed = plan.change.preview(audit.searcher) if plan.can_land else audit.searcher

        landed.append(bool(finish(run).changeset))
        probes = list(space.probes.filter(active=True).select_related("scope"))
        queries = Runner(audit.models).queries([(probe, probe.question) for probe in probes])
        ranked = [
            [[(hit.document.text, hit.score) for hit in hits] for hits in find(queries)]
            for find in (previewed.search, live(audit.models), lambda asked: [resident.find(space, q) for q in asked])
        ]
        assert ranked[0] == ranked[1] == ranked[2]
        assert [
            p.question for p in suite.run_all(space) if p.id in passing and not p.as_of and p.status != "passing"
        ] == []

    check()
    assert 5 <= sum(landed) < len(landed)
