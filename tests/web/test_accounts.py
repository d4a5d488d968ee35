from django.contrib.auth.models import User
from django.test import Client

from memconsole.access import people
from memconsole.access.models import Key, MemberRole

SECRET = "a long enough phrase"


def add(client, name, role="reviewer", password=SECRET):
    return client.post("/spaces/main/people/", {"username": name, "password": password, "role": role})


def test_names_that_differ_only_in_case_are_one_account(owner):
    add(owner, "Tove")
    assert "Tove has an account" in add(owner, "tove").text and User.objects.count() == 2
    assert Client().post("/login/", {"username": "TOVE", "password": SECRET}).status_code == 302


def test_a_sign_in_link_lets_a_forgotten_password_be_set_once(owner):
    add(owner, "tove")
    tove = Client()
    tove.get(f"/login/{people.create_login_token('tove')}")
    tove.post("/password/", {"new_password1": "another long phrase", "new_password2": "another long phrase"})
    assert User.objects.get(username="tove").check_password("another long phrase")
    assert "old_password" in tove.get("/password/").text


def test_the_owner_cannot_be_given_a_lesser_role(owner, space):
    add(owner, "tove", role=MemberRole.ADMIN)
    tove = Client()
    tove.force_login(User.objects.get(username="tove"))
    assert "owns the console" in add(tove, "owner", role="viewer", password="").text
    assert space.memberships.count() == 1


def test_an_ended_sign_in_gives_the_typed_text_back(space):
    reply = Client().post("/spaces/main/memories/new/", {"text": "The van is blue."})
    assert reply.status_code == 401 and "The van is blue.</textarea>" in reply.text


def test_reloading_connect_makes_no_second_key(owner):
    sent = {"role": "agent", "once": owner.get("/spaces/main/connect/").context["once"]}
    for _ in range(2):
        owner.post("/spaces/main/connect/", sent)
    assert Key.objects.count() == 1
