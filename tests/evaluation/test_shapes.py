from django.contrib.auth.models import User

from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from tests.helpers import PERSON, measure, recalled, write

NOTES = {
    "The deploy failed on Friday.": "episodic",
    "Odile signs the leases.": "semantic",
    "The van is green.": "semantic",
    "Keep the invoices in order.": "procedural",
}
PAGE = "/spaces/main/evaluation/shape/"


def label_all(client, opinions):
    """Returns the order in which the notes came."""
    seen = []
    while memory := client.get(f"{PAGE}label/").context["memory"]:
        seen.append(memory.text)
        client.post(f"{PAGE}label/", {"memory": memory.id, "shape": opinions[memory.text]})
    return seen


def test_the_mix_is_charted_beside_what_is_recalled(space, owner):
    write(space, *NOTES, "小明喜欢羽毛球。")
    recalled(space, "Who signs the leases?", k=1, reinforce=True)
    assert measure(space, "shape")["unread"] == 1
    notes, recalls = owner.get(PAGE).context["chart"].figure["data"]
    assert (list(notes["y"]), list(recalls["y"])) == ([25, 50, 25], [0, 100, 0])
    behind = owner.get(notes["customdata"][0][0]).text
    assert "The deploy failed" in behind and "The van" not in behind


def test_reviewers_label_blind_and_a_thin_kappa_says_so(space, owner):
    memories = write(space, *NOTES)
    measure(space, "shape")
    order = label_all(owner, NOTES)
    second = User.objects.create_user("second")
    space.memberships.create(user=second, role="reviewer")
    owner.force_login(second)
    page = owner.get(f"{PAGE}label/").text
    assert [page.count(f'value="{shape}"') for shape in sorted(set(NOTES.values()))] == [1, 1, 1]
    assert len({page.lower().count(shape) for shape in NOTES.values()}) == 1  # nothing singles one out
    assert label_all(owner, NOTES | {"The van is green.": "episodic"}) == order

    found = {(p["first"], p["second"]): p["agreement"] for p in measure(space, "shape")["agreement"]}
    assert {sides: (round(a["kappa"], 2), a["pairs"]) for sides, a in found.items()} == {
        ("owner", "the labeller"): (1, 4),
        ("second", "the labeller"): (0.64, 4),
        ("owner", "second"): (0.64, 4),
    }
    assert owner.get(PAGE).text.count("This is thin: it rests on fewer than 50 notes.") == 3

    owner.post(f"{PAGE}label/", {"undo": ""})
    assert owner.get(f"{PAGE}label/").context["memory"].text == order[-1]
    erase(space, Target(memories[0].id), PERSON)
    assert owner.post(f"{PAGE}label/", {"memory": memories[0].id, "shape": "semantic"}).status_code == 422
    assert "n = 3" in owner.get(PAGE).text
    space.memberships.update(role="viewer")
    assert owner.get(f"{PAGE}label/").status_code == 403
