from unittest import mock

import pytest

from memconsole.access import keys
from memconsole.access.models import KeyRole
from memconsole.api.mem0 import scores
from memconsole.core.notes import ScopeKey
from memconsole.core.vocabulary import Priority
from memconsole.recalling.recall import recall
from memconsole.store import resident
from tests.helpers import current, decide, fresh, items_in, propose, rewrite, tables_holding, write


def add(client, text, **options):
    return client.add(text, infer=False, **options)["results"][0]["id"]


def listed(client, **options):
    return sorted(row["memory"] for row in client.get_all(**options)["results"])


def refusal(call, *arguments, **options):
    from mem0.exceptions import MemoryError as Mem0Error

    with pytest.raises(Mem0Error) as raised:
        call(*arguments, **options)
    return f"{raised.value.debug_info['status_code']} {raised.value.message}"


def test_an_id_lasts_from_add_to_delete(mem0):
    client, ines = mem0(), {"user_id": "ines"}
    first = add(client, "The studio is in Ghent.", **ines, metadata={"topic": "work"}, timestamp=1_700_000_000)
    add(client, "The studio is in Lille.", filters={"user_id": "omar"})
    client.update(first, text="The studio is in Bruges.")
    row = client.update(first, text="The studio is in Leuven.", metadata={"checked": True})
    assert (row["id"], row["metadata"]) == (first, {"topic": "work", "checked": True})
    assert row == client.get(first) and row["created_at"] == "2023-11-14T22:13:20Z"
    (found,) = client.search("Where is the studio?", filters=ines)["results"]
    assert (found["id"], found["memory"]) == (first, "The studio is in Leuven.") and found["score"] > 0
    assert listed(client, end_date="2023-11-14") == listed(client, filters={"memory_ids": [first]}) == [row["memory"]]

    client.delete(first)
    assert refusal(client.get, first).startswith("404") and listed(client, filters=ines) == []
    assert [(step["event"], step["new_memory"]) for step in client.history(first)] == [
        ("ADD", "The studio is in Ghent."),
        ("UPDATE", "The studio is in Bruges."),
        ("UPDATE", "The studio is in Leuven."),
        ("DELETE", None),
    ]
    assert client.get(add(client, "The studio is in Leuven.", **ines))["user_id"] == "ines"


def test_an_id_outlives_a_fold_and_an_update_may_drop_sentences(mem0, space):
    client = mem0()
    short, long = add(client, "The oven is new."), add(client, "The oven is new. The mixer is broken.")
    assert propose(space, rewrite(space.memories.filter(pk=short))).changeset
    assert client.get(short)["memory"] == "The oven is new. The mixer is broken."
    assert [row["id"] for row in client.get_all()["results"]] == [long]
    assert client.update(short, text="The oven is new.")["memory"] == "The oven is new."
    assert current(space) == ["The oven is new."]


@pytest.mark.parametrize("text", ["The oven is old.", "The lobby has a new sofa. It is green."])
def test_an_update_cannot_lose_what_it_does_not_correct(mem0, space, text):
    client = mem0()
    with pytest.raises(Exception, match="The mixer is broken"):
        client.update(add(client, "The oven is new. The mixer is broken."), text=text)
    assert current(space) == ["The oven is new. The mixer is broken."]


def test_a_conversation_becomes_episodes_and_its_event_can_be_polled(mem0, space):
    client = mem0()
    said = [
        {"role": "system", "content": "You plan trips for Acme."},
        {"role": "user", "content": "Thanks! My sister moved to Oslo in May."},
    ]
    added = client.add(said, user_id="ines", run_id="chat-7")
    (row,) = client.get_all(filters={"run_id": "chat-7"})["results"]
    assert (row["memory"], row["run_id"], row["metadata"]) == ("My sister moved to Oslo in May.", "chat-7", None)
    polled = client.client.get(f"/v1/event/{added['event_id']}/").json()
    assert (polled["status"], polled["results"]) == ("SUCCEEDED", added["results"])
    assert (space.memories.get().type, space.events.count()) == ("episode", 1)


def test_filters_select_and_what_is_not_supported_is_refused_by_name(mem0, space):
    client = mem0()
    one = add(client, "A is red.", user_id="ines", app_id="shop", metadata={"size": 1})
    add(client, "B is red.", user_id="ines", agent_id="bot", app_id="shop", run_id="r1")
    add(client, "C is red.", user_id="omar", run_id="shop", metadata={"size": 2})
    add(client, "D is red.", agent_id="bot", expiration_date="2020-01-01")
    for filters, wanted in [
        ({"app_id": "shop"}, "AB"),
        ({"run_id": "*"}, "BC"),
        ({"app_id": "*", "user_id": {"ne": "omar"}}, "AB"),
        ({"AND": [{"user_id": {"in": ["ines", "omar"]}}, {"NOT": {"metadata": {"size": 1}}}]}, "BC"),
        ({"OR": [{"agent_id": "bot"}, {"keywords": {"icontains": "c is"}}]}, "BC"),
        ({"created_at": {"lt": "2020-01-01"}}, ""),
    ]:
        found = sorted(row["memory"] for row in client.search("red", filters=filters)["results"])
        assert listed(client, filters=filters) == found == [f"{letter} is red." for letter in wanted], filters
    assert len(listed(client, show_expired=True)) == 4 and client.search("red", threshold=1)["results"] == []
    assert client.search("red", metadata={"size": 1}, fields=["memory"])["results"] == [
        {"id": one, "memory": "A is red."}
    ]

    for named, refused in {
        "custom_instructions": refusal(client.add, "E is red.", custom_instructions="Be brief."),
        "reference_date": refusal(client.search, "red", reference_date="2026-01-01"),
        "latest_only": refusal(client.get_all, latest_only=False),
        "filters.mood": refusal(client.get_all, filters={"mood": "glad"}),
        "filters.user_id": refusal(client.get_all, filters={"user_id": None}),
        "expiration_date": refusal(client.update, one, expiration_date="2030-01-01"),
        "delete_linked": refusal(client.delete, one, delete_linked=True),
    }.items():
        assert refused.startswith("400") and named in refused
    assert "does not support Mem0's POST /v1/summary/" in refusal(client.get_summary) and len(current(space)) == 4
    with pytest.raises(ValueError, match="not limited to one space"):
        mem0(key=keys.create(KeyRole.ADMIN))


def test_delete_all_takes_all_of_one_user_or_says_that_it_has_not(mem0, space):
    notes = [f"Parcel {number} has arrived." for number in range(249)]
    write(space, *notes, scope=ScopeKey(user="ines"), durable=False)
    write(space, "Ines is allergic to peanuts.", scope=ScopeKey(user="ines"))
    write(space, notes[0], scope=ScopeKey(user="omar"))
    agent, admin = mem0(), mem0(KeyRole.ADMIN)
    last = agent.get_all(filters={"user_id": "ines"}, page=3, page_size=100)
    assert (last["count"], len(last["results"]), last["next"]) == (250, 50, None)

    for unclear in ({}, {"filters": {}}, {"filters": "{'user_id': "}, {"filters": {"AND": []}}, {"user": "ines"}):
        assert refusal(admin.delete_all, **unclear).startswith("400"), unclear
    assert refusal(admin.delete_all, user_id="").startswith("400")
    assert refusal(mem0(KeyRole.READ).delete_all, user_id="ines").startswith("403")
    assert "409 The change waits for a person" in refusal(agent.delete_all, user_id="ines")
    assert len(current(space)) == 251
    assert admin.delete_all(filters={"AND": [{"user_id": "ines"}]})["deleted"] == 250
    assert [row["user_id"] for row in admin.get_all()["results"]] == ["omar"]


def test_a_pin_holds_even_an_admin_keys_delete_until_a_person_approves(mem0, space):
    write(space, "The safe is in the cellar.", scope=ScopeKey(user="ines"), pinned=True)
    assert "Nothing has changed yet" in refusal(mem0(KeyRole.ADMIN).delete_all, user_id="ines") and current(space)
    decide(space, *items_in(space, "held"), "approve")
    assert current(space) == []


def test_what_a_threshold_drops_is_neither_reinforced_nor_logged(mem0, space):
    near, far = write(space, "The studio is in Ghent.", "The studio has a kettle.")
    _, second = recall(space, "Is the studio in Ghent?")
    (found,) = mem0().search("Is the studio in Ghent?", threshold=scores.shown(second.score) + 0.001)["results"]
    assert found["id"] == str(near.id) and space.recall_log.get().memory_ids == [near.id]
    assert fresh(near).last_recalled_at and not fresh(far).last_recalled_at


def test_scores_stay_below_one_and_each_admits_its_memory_as_a_threshold(mem0, space):
    write(space, "Ghent studio", "The studio in Ghent has a kettle.", "The studio is cold.", priority=Priority.HIGH)
    client = mem0()
    shown = [row["score"] for row in client.search("Ghent studio")["results"]]
    assert recall(space, "Ghent studio")[0].score > 1 > shown[0] > shown[1] > shown[2] > 0
    assert [len(client.search("Ghent studio", threshold=score)["results"]) for score in shown] == [1, 2, 3]


def test_a_search_by_user_and_agent_alone_uses_the_resident_index(mem0, space):
    for letter, scope in zip("ABC", (ScopeKey("ines"), ScopeKey("ines", "bot"), ScopeKey("omar", "bot")), strict=True):
        write(space, f"{letter} is red.", scope=scope)
    client = mem0()
    for filters, wanted, is_resident in [
        ({"user_id": "ines"}, "AB", True),
        ({"AND": [{"user_id": {"eq": "ines"}}, {"agent_id": "bot"}]}, "B", True),
        ({"AND": [{"user_id": "ines"}, {"user_id": "omar"}]}, "", False),
        ({"user_id": "ines", "agent_id": "*"}, "B", False),
        ({"user_id": "ines", "keywords": "a is"}, "A", False),
        ({"user_id": "x" * 201}, "", False),
    ]:
        with mock.patch.object(resident, "find", wraps=resident.find) as find:
            found = "".join(sorted(row["memory"][0] for row in client.search("red", filters=filters)["results"]))
        assert (found, find.called) == (wanted, is_resident), filters
    assert client.search("red", filters={"user_id": "ines"}, metadata={"size": 1})["results"] == []


def test_delete_all_erases_the_users_quarantined_writes_or_says_that_the_key_cannot(mem0, space):
    agent = mem0()
    add(agent, "The van is blue.", user_id="ines")
    add(agent, "The password is tulip4tulip", user_id="ines")
    agent.add("My password is aster5aster", user_id="ines")
    add(agent, "The password is daisy6daisy", user_id="omar")
    reply = agent.delete_all(user_id="ines")
    assert reply["message"].startswith("Deleted 1 memory, but not 2 in quarantine") and reply["quarantined"] == 2
    assert current(space) == []
    assert len(items_in(space, "quarantine")) == 3
    assert mem0(KeyRole.ADMIN).delete_all(user_id="ines")["deleted"] == 2
    assert [item.cause.memory.scope.user for item in items_in(space, "quarantine")] == ["omar"]
    assert tables_holding("tulip4tulip") == tables_holding("aster5aster") == []
