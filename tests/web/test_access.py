import re
import uuid
from datetime import timedelta

import time_machine
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from memconsole.access import keys, people
from memconsole.access.models import KeyRole, Membership
from memconsole.web import urls

FILLERS = {"path": "a.md", "uuid": str(uuid.uuid4()), "int": "1", "str": "x", "slug": "new"}
SPACE_PAGES = [
    "/spaces/main/" + re.sub(r"<(\w+):\w+>", lambda found: FILLERS[found[1]], str(page.pattern))
    for page in urls.of_a_space
]


def member(client, space, role):
    user = User.objects.create_user(role)
    Membership.objects.create(user=user, space=space, role=role)
    client.force_login(user)
    return client


def test_every_page_needs_sign_in(client, space):
    for path in ["/", "/new/", *SPACE_PAGES]:
        for response in (client.get(path), client.post(path)):
            assert response.status_code == 302 and response.url.startswith("/login/"), path
    assert client.get("/healthz").status_code == 200


def test_without_a_role_a_space_does_not_exist(client, space):
    client.force_login(User.objects.create_user("stranger"))
    for path in SPACE_PAGES:
        assert client.post(path).status_code == 404, path
    assert "/spaces/main" not in client.get("/").text


def test_a_viewer_changes_nothing_and_a_reviewer_no_settings(client, space):
    member(client, space, "viewer")
    for path in SPACE_PAGES:
        assert client.post(path).status_code == 403, path
    assert member(client, space, "reviewer").post("/spaces/main/settings/").status_code == 403


def test_a_link_signs_in_once_and_the_owner_has_no_password(client, space):
    link = reverse("login-link", args=[people.create_login_token()])
    assert client.get(link, follow=True).context["user"].username == "owner"
    assert not User.objects.get().has_usable_password()
    client.logout()
    assert client.get(link).status_code == 403


def test_a_link_expires(client, space):
    link = reverse("login-link", args=[people.create_login_token()])
    with time_machine.travel(timezone.now() + timedelta(hours=13)):
        assert client.get(link).status_code == 403


def test_passwords_work_and_guessing_is_limited(client, space):
    User.objects.create_user("ana", password="a long enough one")
    assert client.post("/login/", {"username": "ana", "password": "a long enough one"}).status_code == 302
    assert 429 in [client.post("/login/", {"username": "ana", "password": "no"}).status_code for _ in range(22)]


def test_an_admin_s_keys_go_with_their_role(owner, space):
    ana = User.objects.create_user("ana")
    role = Membership.objects.create(user=ana, space=space, role="admin")
    hers, others = keys.create(KeyRole.ADMIN, space, made_by=ana), keys.create(KeyRole.ADMIN, space)
    owner.post(reverse("person", args=["main", role.pk]), {"remove": ""})
    refused, let_in = (
        owner.get("/api/v1/spaces/main", headers={"Authorization": f"Bearer {key}"}) for key in (hers, others)
    )
    assert (refused.status_code, let_in.status_code) == (401, 200) and "revoked" in refused.text


def test_adding_a_person_again_leaves_their_role(owner, space):
    role = Membership.objects.create(user=User.objects.create_user("ana"), space=space, role="admin")
    assert (
        "have a role here" in owner.post(reverse("people", args=["main"]), {"username": "Ana", "role": "viewer"}).text
    )
    assert Membership.objects.get(pk=role.pk).role == "admin"


def test_a_new_password_ends_the_links_that_are_still_out(client, space):
    used, spare = (reverse("login-link", args=[people.create_login_token()]) for _ in range(2))
    client.get(used)
    client.post(reverse("password"), dict.fromkeys(["new_password1", "new_password2"], "a long enough one"))
    client.logout()
    assert client.get(spare).status_code == 403
