import pytest

from consolidation import tasks
from memconsole.core.decay import COUNTED_USES, Curve, Decay
from memconsole.core.notes import Citation, Note
from memconsole.core.vocabulary import Authority, Tier
from memconsole.probes import suite
from memconsole.remembering.remember import pin, remember
from memconsole.store import clock, strength, usage
from tests.helpers import AGENT, PERSON, configure, day, forget, fresh, later, propose, recalled, write

VAN = "The van is insured with Ardent."


def strength_of(memory):
    return strength.fading(memory.space).strength(fresh(memory).life)


@pytest.mark.parametrize(
    ("curve", "at_50_100_200", "fades"),
    [("exponential", [0.71, 0.5, 0.25], 332), ("linear", [0.75, 0.5, 0], 180), ("step", [1, 0, 0], 100)],
)
def test_curves(curve, at_50_100_200, fades):
    decay = Decay(Curve(curve), 100)
    assert [round(decay.strength(age), 2) for age in (50, 100, 200)] == at_50_100_200
    assert int(decay.days_until(0.1)) == fades


def test_the_database_and_the_ranking_agree_on_when_each_memory_fades(space):
    curves = {"fact": "linear", "rule": "step", "procedure": "none"}
    configure(space, decay={kind: {"curve": curve, "days": 7} for kind, curve in curves.items()})
    for kind in (*curves, "episode"):
        for tier in (Tier.WORKING, Tier.DURABLE):
            _, used = write(space, f"A {kind} of tier {tier}.", f"A used {kind} of {tier}.", type=kind, tier=tier)
            usage.reinforce([used.id])
    write(space, "It ends.", expires_at=day(1))
    write(space, "It is pinned.", pinned=True, expires_at=day(1))
    ends = [(memory.fades_at, strength.fading(space).fades_at(memory.life)) for memory in strength.current(space)]
    assert all(ours == theirs for ours, theirs in ends) and [end for end, _ in ends].count(None) == 3


def test_a_faded_memory_leaves_ordinary_recall_stays_findable_and_returns_when_used(space):
    (memory,) = write(space, VAN)
    with later(days=700):
        assert recalled(space, "van insurance") == []
        assert recalled(space, "van insurance", include_faded=True) == [VAN]
        assert recalled(space, "van insurance", as_of=clock.now()) == [VAN]
        assert recalled(space, "van insurance") == [] and fresh(memory).is_current
        recalled(space, "van insurance", include_faded=True, reinforce=True)
        assert recalled(space, "van insurance") == [VAN]


def test_a_restatement_reinforces_and_the_same_evidence_again_does_not(space):
    source = [Citation("notes.md", VAN)]
    (memory,) = write(space, VAN, sources=source, observed_at=day(1, month=1).replace(year=2019))
    assert strength_of(memory) == 1  # an old note does not arrive faded
    with later(days=180):
        write(space, VAN, sources=source)
        assert strength_of(memory) == 0.5
        write(space, VAN)
        assert (strength_of(memory), fresh(memory).restatements) == (1, 1)


def test_use_slows_fading_up_to_a_cap(space):
    idle, used, hammered = write(space, "The lift is slow.", "The door is red.", "The roof is flat.")
    for times, memory in ((COUNTED_USES, used), (3 * COUNTED_USES, hammered)):
        for _ in range(times):
            usage.reinforce([memory.id])
    with later(days=360):
        assert strength_of(idle) == 0.25 < strength_of(used) == strength_of(hammered) < 1


def test_of_two_equal_matches_the_stronger_comes_first(space):
    first, second = write(space, "Ana holds a spare key.", "Ada holds a spare key.")
    loser = recalled(space, "spare key")[1]
    with later(days=400):
        usage.reinforce([memory.id for memory in (first, second) if memory.text == loser])
        assert recalled(space, "spare key")[0] == loser


def test_a_hundred_probe_runs_and_browsing_leave_strength_unchanged(owner, space):
    (memory,) = write(space, VAN)
    with later(days=90):
        before = strength_of(memory)
        for _ in range(100):
            (probe,) = suite.run_all(space)
        for path in ("memories/?q=van", f"memories/{memory.id}/", "recall/?q=van"):
            assert "Ardent" in owner.get(f"/spaces/main/{path}").text
        assert probe.status == "passing" and before == strength_of(memory) < 1
        assert fresh(memory).life == memory.life and not space.recall_log.exists()


def test_probes_are_read_with_decay_on_and_off(space):
    write(space, VAN, "Ilse is allergic to walnuts.")
    with later(days=700):
        assert [(p.status, p.surfaced) for p in suite.run_all(space)] == [("passing", False), ("passing", True)]


def test_the_log_masks_secrets_counts_cache_hits_and_is_trimmed(space):
    write(space, VAN)
    for query in ("Who insures our one van?", "Who insures our one van?", "the password is tulip4tulip"):
        recalled(space, query, reinforce=True, actor=AGENT)
    logged = list(space.recall_log.order_by("id").values_list("query", "cache_hit", "tokens"))
    assert [row[1:] for row in logged[:2]] == [(False, 8), (True, 8)] and logged[2][0] == "the password is [secret]"
    with later(days=91):
        usage.trim_recall_log(space)
    assert not space.recall_log.exists()


def test_a_worker_protects_what_calls_for_it_and_leaves_what_a_person_has_unprotected(space):
    remember(space, [Note("Ana takes warfarin."), Note("Bo is allergic to sesame."), Note("The van is blue.")], AGENT)
    freed = space.memories.get(text__contains="sesame")
    for pinned in (True, False):
        pin(freed, PERSON, pinned=pinned)
    tasks.read_writes(space.pk)
    assert list(space.memories.order_by("id").values_list("protection", flat=True)) == ["safety", "", ""]


def test_the_gate_does_not_wait_for_the_worker_to_protect_a_memory(space):
    remember(space, [Note("Ana takes warfarin.")], AGENT)
    assert propose(space, forget(space.memories.get())).proposals.get().outcome == "held"


def test_protection_and_chatter_are_recognised_on_write(space):
    asked = [Citation("chat", "Remember this: the van is blue.", authority=Authority.USER)]
    (told,) = write(space, "The van is blue.", sources=asked)
    chatter = write(space, "Hi there!", "Thanks, that's perfect.", "The user said good morning.")
    answers = write(space, "# Is the lift safe?\nYes", "Thanks to Ana, the lift works.", "No problem user exists.")
    assert told.protection == "remember this" and {memory.tier for memory in chatter} == {Tier.WORKING}
    assert all(memory.durable for memory in answers)
