from dataclasses import asdict

import pytest

from memconsole.core.errors import Conflict, Forbidden, InvalidInput
from memconsole.probes import editing, suite
from memconsole.probes.editing import Content
from memconsole.probes.models import Probe, ProbeKind
from memconsole.store.models import CachedJudgement
from memconsole.text.split import Claim
from tests.helpers import AGENT, PERSON, fresh, propose, rewrite, write


def edited(space, memory, content):
    probe = memory.probes.first()
    editing.revise(probe, content, shown=probe.number, person=PERSON)
    suite.run_all(space)
    return fresh(probe)


def test_a_pass_names_what_was_retrieved_and_the_supporting_sentence(space):
    (memory,) = write(space, "The van is blue. Its insurance ends in May 2028.")
    suite.run_all(space)
    probe = memory.probes.get(answer="May 2028")
    assert (probe.status, probe.result["retrieved"]) == ("passing", [str(memory.id)])
    assert probe.result["why"] == "Supported by “Its insurance ends in May 2028.”"
    assert fresh(memory).recalls == 0


def test_a_failure_says_what_is_missing(space):
    (memory,) = write(space, "The van is insured with Ardent.")
    probe = edited(
        space, memory, Content(["Who insures the van?"], [Claim("The van is insured with Ardent until 2028.")])
    )
    assert probe.status == "failing"
    assert "does not say “until 2028”" in probe.result["why"]
    assert (probe.number, probe.revisions.get().question) == (2, "The van is insured with ____.")


def test_an_answer_that_recall_does_not_hold_fails(space):
    (memory,) = write(space, "The van is insured with Ardent.")
    probe = edited(space, memory, Content(["Who insures the van?"], [Claim(memory.text)], answer="Borealis"))
    assert "Borealis" in probe.result["why"]


def test_every_wording_must_pass(space):
    (memory,) = write(space, "The van is insured with Ardent.")
    probe = edited(space, memory, Content(["Who insures the van?", "Best lasagne recipe?"], [Claim(memory.text)]))
    assert (probe.status, probe.result["question"]) == ("failing", "Best lasagne recipe?")


def test_abstention_and_must_not_return(space):
    van, car = write(space, "The van is insured with Ardent.", "The car is red.")
    assert edited(space, van, Content(["Best lasagne recipe?"], kind=ProbeKind.ABSTENTION)).status == "passing"
    assert edited(space, van, Content(["Who insures the van?"], kind=ProbeKind.ABSTENTION)).status == "failing"
    assert edited(space, car, Content(["What colour is the car?"], fails_if="The car is red.")).status == "failing"


def test_a_note_may_mention_a_situation_s_wrong_answer(space):
    (memory,) = write(space, "The old guide is wrong. The van is insured with Ardent.")
    asked = ["Who insures the van?"], [Claim("The van is insured with Ardent.")], "", "The old guide is wrong."
    kinds = (ProbeKind.SITUATION, ProbeKind.BEHAVIOUR)
    assert [edited(space, memory, Content(*asked, kind)).status for kind in kinds] == ["passing", "failing"]


def test_a_probe_that_passes_without_its_evidence_is_weak_and_protects_nothing(space):
    memory, _ = write(space, "The user owns a pet.", "The user has a pet dog.")
    probe = edited(space, memory, Content(["What does the user own?"], [Claim("The user owns a pet.")]))
    assert (probe.status, probe.weak) == ("passing", True)
    assert propose(space, rewrite([memory], "A pet is owned by the user.")).gate == "unverified"


def test_a_twin_that_states_the_claim_does_not_make_a_probe_weak(space):
    write(space, "The backup starts at 02:00.", "The backup begins at 02:00.")
    assert [probe.weak for probe in suite.run_all(space)] == [False, False]


def test_a_decision_binds_to_the_revision_shown_and_needs_a_person(space):
    (memory,) = write(space, "The van is insured with Ardent.")
    probe = edited(space, memory, Content(["Who insures the van?"], [Claim(memory.text)]))
    with pytest.raises(Conflict, match="reviewer edited"):
        editing.approve(probe, shown=1, person=PERSON)
    with pytest.raises(Forbidden):
        editing.approve(probe, shown=2, person=AGENT)


def test_a_question_may_not_give_away_its_answer():
    with pytest.raises(InvalidInput, match="gives away"):
        Content(["Is it ardent?"], [Claim("It is Ardent.")], answer="Ardent")


def test_a_probe_whose_identifier_has_gone_fails_without_a_reading(space):
    (memory,) = write(space, "The van's papers are in the shared folder.")
    before = CachedJudgement.objects.count()
    probe = Probe(space=space, scope=memory.scope, questions=["Where are the van's papers?"])
    probe.claims = [asdict(Claim("The van's papers are in the shared folder `fleet/van`."))]
    result, _ = suite.try_out(probe)
    assert (result.passed, result.findings[0].missing) == (False, ["`fleet/van`"])
    assert CachedJudgement.objects.count() == before
