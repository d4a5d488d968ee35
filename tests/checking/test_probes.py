from xml.etree import ElementTree

from memconsole.ml import embedder

MEMORY = "## Team\n- Odile signs the leases.\n- Billing runs on Postgres.\n- Never deploy on Fridays.\n"
PROBES = """
- questions:
    - Who signs the leases?
    - ____ signs the leases.
  claim: Odile signs the leases.
  answer: Odile
- question: What does billing run on?
  fails_if: Billing runs on MySQL.
- question: How tall is Kilimanjaro?
  kind: abstention
"""


def outcomes(done):
    return [(probe["passed"], probe["passed_before"]) for probe in done.report["probes"]]


def test_probes_beside_the_memory_are_run_and_pass_a_faithful_rewrite(check, write):
    write("probes.yaml", PROBES)
    done = check(MEMORY, MEMORY.replace("Odile signs the leases", "The leases are signed by Odile"))
    assert (done.status, outcomes(done)) == (0, [(True, None)] * 3)


def test_a_probe_fails_the_check_even_where_every_loss_is_allowed(check, write):
    write("after.probes.yaml", PROBES + "- question: Who waters the plants?\n  claim: Bo waters the plants.\n")
    after = MEMORY.replace("Odile", "Bruno") + "- Billing runs on MySQL.\n"
    done = check(MEMORY, after, "--fail-on", "probes", "--junit", "r.xml")
    assert (done.status, outcomes(done)) == (1, [(False, True), (False, True), (True, None), (False, False)])
    assert ElementTree.parse("r.xml").find("testsuite[@name='probes']").get("failures") == "3"
    text = check(MEMORY, after, "--fail-on", "none", plain=True)
    assert (
        text.status == 0
        and "1 of 4 probes passed" in text.out
        and "does not say “Odile”. It passed before." in text.out
    )


def test_a_claim_that_is_kept_but_crowded_out_fails_its_probe(check, write):
    write("probes.yaml", "k: 1\nprobes:\n- question: Who signs the leases?\n  claim: Odile signs the leases.\n")
    done = check(MEMORY, MEMORY + "\n# Who signs the leases?\nWho signs the leases is an open question.\n")
    assert (done.status, done.damage, outcomes(done)) == (1, [], [(False, True)])


def test_a_probe_sees_only_its_scope(check, write):
    probe = "- question: What does the user drink?\n  claim: Drinks tea\n  scope: {user: %s}\n"
    rows = "text,user_id\nDrinks tea,ana\nDrinks coffee,bo\n"
    done = check(rows, rows, "--probes", write("p.yaml", probe % "ana" + probe % "bo"), suffix="csv")
    assert [passed for passed, _ in outcomes(done)] == [True, False]


def test_a_note_that_both_versions_have_is_embedded_once(check, write, monkeypatch):
    texts, embed = [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda batch: texts.extend(batch) or embed(batch))
    write("probes.yaml", PROBES)
    assert outcomes(check(MEMORY, MEMORY.replace("- Odile signs the leases.\n", "")))[0] == (False, True)
    assert len(texts) == len(set(texts)) and "# after › Team\nNever deploy on Fridays." in texts


def test_probes_that_are_not_run_are_said_to_be(check, write):
    write("probes.yaml", "- question: Who signed?\n  claim: Bo signs the leases.\n  as_of: 2020-01-01\n")
    assert "No note changed" in check(MEMORY, MEMORY).report["remarks"][0]
    assert "1 probe with as_of" in check(MEMORY, MEMORY, "--probes", "probes.yaml").report["remarks"][0]


def test_a_broken_probes_file_stops_the_check(check, write):
    write("probes.yaml", "- question: Who signs?\n  cliam: Odile signs the leases.\n")
    done = check(MEMORY, MEMORY)
    assert done.status == 2 and "probes.yaml:2: A probe has no field 'cliam'" in done.err
