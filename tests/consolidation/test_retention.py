from datetime import timedelta

from consolidation import holds, preview, submit, triggers
from memconsole.core.notes import Citation
from memconsole.core.vocabulary import Authority, Priority, Tier
from memconsole.probes import editing, suite
from memconsole.probes.models import Probe
from memconsole.store import clock, usage
from memconsole.text.split import Claim
from tests.helpers import (
    PERSON,
    configure,
    consolidate,
    current,
    decide,
    finish,
    forget,
    fresh,
    items_in,
    later,
    objections,
    propose,
    recalled,
    rewrite,
    write,
)  # fmt: skip

VISIT = "We toured it. Maren counted 412 pallets in Ostend. It rained. Otto wants the permit by Friday. Lunch was late."
EPISODE = {"type": "episode", "durable": False}


def outcomes(run):
    return sorted((p.report["steps"][0]["reason"], p.outcome) for p in run.proposals.all())


def test_chatter_and_dated_notes_expire_and_can_be_restored_for_good(space):
    write(space, "Thanks, see you!", "The van is blue.")
    (offer,) = write(space, "The spring offer is 20% off.", expires_at=clock.now() + timedelta(hours=5))
    assert not consolidate(space).changeset
    with later(hours=25):
        assert recalled(space, "spring offer") == []  # even before a run
        assert outcomes(consolidate(space)) == [("expire", "landed")] * 2 and current(space) == ["The van is blue."]
        finish(submit.restore(fresh(offer), PERSON))
        assert recalled(space, "spring offer") == [offer.text] and offer.probes.get().active
        assert not consolidate(space).proposals.exists()


def test_an_old_episode_becomes_a_summary_a_gist_and_a_tombstone(space):
    (episode,) = write(space, VISIT, **EPISODE)
    stages = []
    for days in (29, 31, 32, 91, 181):
        with later(days=days):
            consolidate(space)
            stages.append(current(space))
    summary = ["Maren counted 412 pallets in Ostend. Otto wants the permit by Friday. Lunch was late."]
    assert stages == [[VISIT], summary, summary, ["Maren counted 412 pallets in Ostend."], []]
    assert finish(submit.restore(fresh(episode), PERSON)).changeset and current(space) == [VISIT]


def test_a_raw_source_keeps_its_grace_period(space):
    configure(space, summary_days=1, source_grace_days=10)
    write(space, VISIT, sources=[Citation("chat", VISIT)], **EPISODE)
    for days, is_whole in ((9, True), (11, False)):
        with later(days=days):
            consolidate(space)
            assert (current(space) == [VISIT]) == is_whole


def test_importance_reuse_and_authority_promote(space):
    user = [Citation("chat", authority=Authority.USER)]
    (important,) = write(space, "The alarm code changed.", priority=Priority.HIGH, **EPISODE)
    reused, idle = write(space, "The lift stuck twice.", "The roof leaked once.", **EPISODE)
    (said,) = write(space, "Bo wants a window desk.", sources=user, **EPISODE)
    (thanks,) = write(space, "Thanks!")
    for _ in range(3):
        usage.reinforce([reused.id, said.id, thanks.id])
    run = consolidate(space)
    tiers = [fresh(memory).tier_name for memory in (important, reused, idle, said, thanks)]
    assert tiers == ["durable", "candidate", "episodic", "durable", "working"] and said.probes.exists()
    assert not consolidate(space).changeset
    finish(submit.revert(run.changeset, PERSON))
    assert not consolidate(space).changeset and fresh(said).tier == Tier.EPISODIC


def test_the_budget_archives_the_least_used_and_never_the_protected(space):
    _, _, used = write(space, "Ilse is allergic to walnuts.", "The lift is slow.", "The van is blue.")
    usage.reinforce([used.id])
    configure(space, size_budget=2)
    assert outcomes(consolidate(space)) == [("archive", "landed")]
    assert current(space) == ["Ilse is allergic to walnuts.", "The van is blue."]


def test_after_a_year_the_gate_still_keeps_the_only_evidence_for_an_approved_probe(space):
    cited, _ = write(space, "The boiler was serviced by Norden.", "The roof leaked once.", **EPISODE)
    editing.create(
        Probe(space=space, scope=cited.scope),
        editing.Content(["Who serviced the boiler?"], [Claim(cited.text)]),
        PERSON,
    )
    (owned,) = write(space, "The van is insured with Ardent.", expires_at=clock.now() + timedelta(days=9))
    editing.approve(owned.probes.get(), shown=1, person=PERSON)
    with later(days=365):
        assert [probe.has_faded for probe in suite.run_all(space)] == [True, True]
        run = consolidate(space)
        assert outcomes(run) == [("degrade", "landed"), ("degrade", "refused"), ("expire", "held")]
        assert "Who serviced the boiler?" in objections(run) and current(space) == [cited.text, owned.text]


def test_a_faded_memory_that_takes_over_a_strong_one_s_claim_takes_its_strength(space):
    write(space, "The van is blue. The lift is slow.")
    with later(days=700):
        (strong,) = write(space, "The van is blue.")
        suite.run_all(space)
        run = propose(space, rewrite([strong]))
        assert run.changeset and recalled(space, "van colour") == ["The van is blue. The lift is slow."]


def test_past_the_cap_a_person_gets_one_question_and_a_no_is_remembered(space, monkeypatch):
    monkeypatch.setattr(holds, "FORGET_FLOOR", 2)
    write(space, *(f"Draft {number} is open." for number in range(6)), tier=Tier.WORKING)
    with later(days=2):
        assert outcomes(consolidate(space)) == [("expire", "held"), ("expire", "landed"), ("expire", "landed")]
        (item,) = items_in(space, "held")
        decide(space, item, "reject")
    with later(days=4):
        assert not consolidate(space).proposals.exists() and len(current(space)) == 4


def test_an_unchanged_space_gets_a_run_only_when_something_is_due(space):
    configure(space, automatic_runs=True)
    write(space, VISIT, **EPISODE)
    consolidate(space)
    for days, trigger in ((2, None), (31, "retention")):
        with later(days=days):
            assert triggers.due(fresh(space)) == trigger


def test_a_policy_s_preview_names_what_fades_retires_and_fails_and_changes_nothing(space):
    write(space, "The van is blue.", "Ilse is allergic to walnuts.")
    write(space, VISIT, **EPISODE)
    with later(days=20):
        proposed = fresh(space)
        proposed.decay, proposed.tombstone_days = {"fact": {"curve": "step", "days": 10}}, 15
        shown = preview.of_policy(fresh(space), proposed)
        assert [memory.text for memory in shown.fading] == ["The van is blue."] and shown.retiring == 1
        assert [probe.answer for probe in shown.unsurfaced] == ["blue"] and shown.plans[0].can_land
        assert recalled(space, "van colour") == ["The van is blue."] and not space.runs.exists()


def test_the_gate_also_reads_with_decay_on(space):
    """With decay off the faded note still answers, so only the reading that agents get shows the loss."""
    (faded,) = write(space, "The van is blue. The lift is slow.")
    with later(days=700):
        (strong,) = write(space, "The van is blue.")
        asked = editing.Content(["What colour is the van?"], [Claim(strong.text)])
        editing.create(Probe(space=space, scope=faded.scope), asked, PERSON)
        assert "What colour is the van?" in objections(propose(space, forget(strong))) and fresh(strong).is_current
