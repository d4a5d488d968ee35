import json

from django.contrib.auth.models import User

from memconsole.erasure.erase import erase
from memconsole.erasure.reach import Target
from memconsole.evaluation.models import Mutant
from memconsole.transfer import tables
from tests.helpers import PERSON, measure, propose, rewrite, tables_holding, write

RULE = "Quillhaven pays within 30 days, except in winter."
PAGE = "/spaces/main/evaluation/"


def stored(space):
    return json.dumps([list(tables.rows_of(table, space).values()) for table in tables.EXPORTED], default=str)


def add_probe(client, survivor):
    return client.post(f"{PAGE}mutants/{survivor['id']}/probe/", headers={"HX-Request": "true"})


def test_the_probes_catch_each_kind_and_the_store_is_left_as_it_was(space):
    write(space, RULE, "The van is green.")
    write(space, "The shed holds 4 bicycles.", durable=False)
    before, report = stored(space), measure(space, "strength")
    assert {kind: (found["caught"], found["total"]) for kind, found in report["kinds"].items()} == {
        "delete": (2, 2),
        "change a number": (1, 1),
        "negate": (2, 2),
        "drop the exception": (1, 1),
        "swap a name": (1, 1),
    }
    assert report["survivors"] == [] and stored(space) == before


def test_without_its_probe_every_mutant_survives_until_the_missing_one_is_added(space, owner):
    (memory,) = write(space, RULE)
    space.probes.update(active=False)  # the gate's coverage check would still refuse each of them
    report = measure(space, "strength")
    assert report["summary"] == "The probes caught 0 of 5 mutants (0%)."
    assert owner.get(PAGE).text.count("Add the missing probe") == 5

    for survivor in report["survivors"]:
        assert "now caught" in add_probe(owner, survivor).text
    added = space.probes.get(active=True)  # the first catches the other four
    assert (added.status, added.approved_by) == ("passing", "person:owner")
    assert measure(space, "strength")["all"]["caught"] == 5
    report = propose(space, rewrite([memory], "Quillhaven pays within 30 days.")).proposals.get().report
    assert [failure["probe_id"] for failure in report["regressions"]] == [str(added.id)]


def test_with_a_twin_only_a_forbidding_probe_helps_and_none_catches_a_deletion(space, owner):
    write(space, "The kiln is fired at 1240 degrees.", "The kiln is fired at 1240 degrees. It is old.")
    survivors = {s["damage"]: s for s in measure(space, "strength")["survivors"] if "old" not in s["before"]}
    probes = space.probes.count()
    assert "in other memories" in survivors["delete"]["obstacle"]
    assert "in other memories" in add_probe(owner, survivors["delete"]).text
    assert space.probes.count() == probes

    assert "now caught" in add_probe(owner, survivors["change a number"]).text
    assert space.probes.latest("id").fails_if == "The kiln is fired at 1241 degrees."


def test_a_probe_that_already_fails_catches_nothing(space):
    write(space, "The van is green.")
    space.probes.update(claims=[{"text": "The van seats nine."}])
    assert measure(space, "strength")["all"]["caught"] == 0


def test_the_sample_is_bounded_and_follows_the_seed(space, owner):
    write(space, *(f"Dock {letter} is open." for letter in "ABCDEFGH"))

    def drawn(seed):
        measure(space, "strength", sample=2, seed=seed)
        return sorted(Mutant.objects.values_list("damage", "memory"))

    assert len(drawn(1)) == 4 and drawn(1) == drawn(1) != drawn(2)
    refused = owner.post(PAGE, {"sample": 101})
    assert refused.status_code == 422 and "sample" in refused.text


def test_a_viewer_only_looks_and_an_erased_survivor_leaves_no_text(space, owner):
    (memory,) = write(space, f"{RULE} <script>alert(1)</script>")
    space.probes.update(active=False)
    survivor = measure(space, "strength")["survivors"][0]
    viewer = User.objects.create_user("viewer")
    space.memberships.create(user=viewer, role="viewer")
    owner.force_login(viewer)
    page = owner.get(PAGE).text
    assert "Quillhaven" in page and "<script>alert" not in page and "Add the missing probe" not in page
    assert (owner.post(PAGE).status_code, add_probe(owner, survivor).status_code) == (403, 403)

    erase(space, Target(memory.id), PERSON)
    owner.force_login(User.objects.get(username="owner"))
    assert tables_holding("Quillhaven") == [] and "no longer current" in owner.get(PAGE).text
    assert add_probe(owner, survivor).status_code == 409
