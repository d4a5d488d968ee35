import pytest
from django.contrib.auth.models import User
from django.test import Client

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Note, OwnProbe
from memconsole.remembering.remember import remember
from tests.helpers import AGENT, items_in, write, write_for_review


def test_a_probe_of_every_kind_can_be_written_by_hand(owner, space):
    boss, zone, _ = write(space, "The user's boss is Ike.", "Ike works on Lisbon time.", "The van is blue.")
    for typed in [
        {
            "kind": "multi-hop",
            "questions": "Which time does the boss work on?\nThe boss Ike's time zone?",
            "claims": f"{boss.text}\n{zone.text}",
        },
        {"kind": "abstention", "questions": "Best lasagne recipe?"},
        {"kind": "update", "questions": "What colour is the van?", "fails_if": "The van is red."},
    ]:
        assert "It passes." in owner.post("/spaces/main/probes/new/", typed, follow=True).text
    assert list(space.decisions.values_list("verdict", "actor")) == [("write", "person:owner")] * 3


def test_a_recall_can_be_saved_as_a_probe(owner, space):
    (memory,) = write(space, "The van is blue. Its insurance ends in May.")
    assert "Must return" in owner.get("/spaces/main/recall/?q=van+insurance").text
    form = owner.get(f"/spaces/main/probes/new/?question=insurance+ends&memory={memory.id}").context["form"]
    assert (form["questions"].value(), form["claims"].value()) == ("insurance ends", "Its insurance ends in May.")


def test_a_trial_saves_nothing_and_warns_of_weakness(owner, space):
    memory, _ = write(space, "The user owns a pet.", "The user has a pet dog.")
    probe = memory.probes.get()
    typed = {"kind": "fact", "questions": "What does the user own?", "claims": memory.text}
    trial = owner.post(f"/spaces/main/probes/try/?probe={probe.id}", typed).text
    assert "Passes." in trial and "would pass without its evidence" in trial
    assert memory.probes.get().questions == probe.questions


def test_bulk_on_a_filtered_list(owner, space):
    write_for_review(space, "The van is blue.", "The van is insured with Ardent.", "The lift is serviced in May.")
    shown = owner.get("/spaces/main/review/new/?q=van").context["items"]
    page = owner.post(
        "/spaces/main/review/new/?q=van", {"bulk": "approve", "selected": [i.token for i in shown], "note": "ok"}
    )
    assert "Decided 2 items" in page.text
    assert [item.cause.answer for item in items_in(space, "new")] == ["May"]
    assert "in bulk" in owner.get("/spaces/main/review/trail/").text


def test_an_admin_adds_changes_and_removes_a_person_but_cannot_take_an_account_over(owner, space):
    added = {"username": "ana", "password": "a long enough one", "role": "viewer"}
    assert "too short" in owner.post("/spaces/main/people/", {**added, "password": "short"}).text
    owner.post("/spaces/main/people/", added)
    assert "only they can change" in owner.post("/spaces/main/people/", {**added, "password": "another long one"}).text
    ana = Client()
    assert ana.login(username="ana", password="a long enough one")
    assert ana.get("/spaces/main/memories/new/").status_code == 403
    path = f"/spaces/main/people/{space.memberships.get().pk}/"
    owner.post(path, {"role": "reviewer"})
    assert ana.get("/spaces/main/memories/new/").status_code == 200
    owner.post(path, {"remove": ""})
    assert ana.get("/spaces/main/").status_code == 404
    ana.post(
        "/password/",
        {"old_password": added["password"], "new_password1": "my very own one", "new_password2": "my very own one"},
    )
    assert User.objects.get(username="ana").check_password("my very own one")


def test_an_agent_s_own_probe_replaces_the_cheap_one(space):
    remember(space, [Note("The van is blue.", probes=[OwnProbe("What colour is the van?", "blue")])], AGENT)
    assert list(space.probes.values_list("questions", "author")) == [(["What colour is the van?"], "key:mc_agent")]
    with pytest.raises(InvalidInput, match="not in the memory's text"):
        remember(space, [Note("The car is red.", probes=[OwnProbe("What colour is the car?", "green")])], AGENT)
