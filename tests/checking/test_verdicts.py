import pytest

NOTES = """# Shop

## Releases
- Never deploy on Fridays, except for security fixes.
- Run `make lint` before every push.
- Ana signs the releases. She also holds the keys.

## Payments
Refunds take five days. They go back to the card
that paid.

Cards:
- Visa is accepted
- Amex costs 3% extra

| Plan | Seats |
|---|---|
| Team | 10 |

```sh
make ship
  --fast
```
"""
HOSTS = "## Staging\n- Port: 8080\n- Runs on Debian\n\n## Production\n- Port: 443\n- Runs on Debian\n"


@pytest.mark.parametrize(
    "after",
    [
        NOTES.replace("\n- ", "\n* ").replace("\n", "\r\n"),
        NOTES.replace("\n- ", "\n1. "),
        NOTES.replace("Never", "**Never**").replace("five days", "_five days_").replace("`make lint`", "make lint"),
        NOTES.replace("card\nthat", "card that").replace("days. They", "days.\n\nThey"),
        NOTES.replace("Cards:", "### Cards"),
        NOTES.replace("| Plan | Seats |", "| Seats | Plan |").replace("| Team | 10 |", "| 10 | Team |"),
        "## Payments" + NOTES.split("## Payments")[1] + "\n" + NOTES.split("## Payments")[0],
    ],
    ids="markers numbers emphasis wrapping lead-in columns reordered".split(),
)  # fmt: skip
def test_moving_reordering_and_reformatting_lose_nothing_and_need_no_model(check, after):
    done = check(NOTES, after)
    assert (done.status, done.damage, done.report["new"], done.report["judged"]) == (0, [], [], 0)


@pytest.mark.parametrize(
    "after",
    [
        NOTES.replace("Shop", "Web shop").replace("## Releases", "### Shipping code"),
        NOTES.replace("- Visa is accepted\n- Amex costs 3% extra", "\nVisa is accepted; Amex costs 3% extra."),
        NOTES.replace("- Run `make lint` before every push.\n", "") + "## Checks\nRun `make lint` before every push\n",
    ],
    ids=["renamed", "joined", "moved"],
)
def test_filing_a_line_under_another_heading_loses_nothing(check, after):
    done = check(NOTES, after)
    assert (done.status, done.damage, done.report["new"]) == (0, [], [])


def test_each_claim_has_the_line_of_its_own_paragraph_or_item(check):
    assert [claim["line"] for claim in check(NOTES, NOTES).report["claims"]] == [4, 5, 6, 6, 9, 9, 12, 13, 14, 18, 20]
    topic = "---\nname: ci\ndescription: Lint first\n---\n\nCI is slow.\n\n- Outer\n  - Inner\n\n**Why:** it costs.\n"
    assert [claim["line"] for claim in check(topic, topic).report["claims"]] == [3, 6, 8, 9, 11]


def test_a_deleted_claim_is_lost_even_beside_one_like_it(check):
    before = "- The orders service listens on port 8080.\n- The billing service listens on port 9090.\n"
    done = check(before, before.partition("\n")[2])
    assert (done.status, done.damage, done.claim("orders")["now"]) == (1, [(1, "lost")], None)


def test_a_weakened_claim_shows_its_dropped_words(check):
    claim = check(NOTES, NOTES.replace(", except for security fixes", "")).claim("Fridays")
    assert (claim["verdict"], claim["dropped"]) == ("weakened", ["except for security fixes"])
    assert (claim["now"]["text"], claim["topics"]) == ("Never deploy on Fridays.", ["rule", "exception"])


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("five", "nine", 9), ("`make lint`", "`make list`", 5), ("Visa", "Maestro", 13), ("10", "12", 18),
     ("before", "after", 5), ("--fast", "--force", 20)],
)  # fmt: skip
def test_a_changed_claim_shows_old_and_new(check, old, new, line):
    done = check(NOTES, NOTES.replace(old, new))
    assert (done.damage, done.report["new"]) == ([(line, "changed")], [])
    assert done.claim(old)["replaced"] == [{"old": old, "new": new}]


@pytest.mark.parametrize(("old", "new"), [("Never deploy", "Deploy"), ("is accepted", "is not accepted")])
def test_a_negation_that_comes_or_goes_is_a_change(check, old, new):
    assert check(NOTES, NOTES.replace(old, new)).claim(old)["verdict"] == "changed"


def test_a_faithful_rewording_is_kept_and_swapped_roles_are_not(check):
    before = "- Odile signs the leases.\n- Bruno lives in Porto.\n- Bruno leads releases.\n- Mia reports to Tom.\n"
    done = check(
        before, "- The leases are signed by Odile.\n- Bruno leads releases and lives in Porto.\n- Tom reports to Mia.\n"
    )
    assert (done.damage, done.report["new"]) == ([(4, "changed")], [])


def test_a_removed_repeat_is_no_loss(check):
    rule = "- Database migrations are reviewed by two people before the weekly release.\n"
    assert check(f"## Releases\n{rule}{rule}\n## Database\n{rule}", f"## Database\n{rule}").damage == []
    assert (
        check("## 2026-03-01\n- Ana drinks tea\n## Notes\n- Ana drinks tea\n", "## People\n- Ana drinks tea\n").damage
        == []
    )


def test_a_short_line_is_not_kept_by_its_twin_under_another_subject(check):
    claims = check(HOSTS, HOSTS.replace("- Runs on Debian\n", "", 1)).report["claims"]
    assert [claim["verdict"] for claim in claims] == ["kept", "lost", "kept", "kept"]
    assert "only under “Production”" in claims[1]["why"]


def test_values_that_swap_headings_are_changed(check):
    swapped = HOSTS.replace("8080", "x").replace("443", "8080").replace("x", "443")
    assert check(HOSTS, swapped).damage == [(2, "changed"), (6, "changed")]


def test_a_move_from_do_to_dont_is_a_change(check):
    before = "## Do\n- Squash commits\n- Sign tags\n\n## Don't\n- Force-push\n"
    assert check(before, before.replace("- Sign tags\n", "") + "- Sign tags\n").damage == [(3, "changed")]


def test_a_line_that_now_leans_on_another_subject_is_changed(check):
    before = "- Ana likes tea. She lives in Oslo.\n- Bea likes jazz.\n"
    assert check(before, "- Ana likes tea.\n- Bea likes jazz. She lives in Oslo.\n").damage == [(1, "changed")]
    assert check("## Release 4\nVerdict: GO", "## Release 5\nVerdict: GO").damage == [(2, "changed")]
    assert check("## 4. Release notes\nVerdict: GO", "## 5. Release notes\nVerdict: GO").damage == []


def test_the_lead_in_of_a_long_list_is_a_claim(check):
    items = "".join(f"- the maintenance script number {n} from the old tools folder\n" for n in range(20))
    lead_in = "On the production database you must never run any of these by hand:\n"
    assert check(lead_in + items, lead_in.replace("never ", "") + items).damage[0] == (1, "changed")


def test_new_claims_without_support_are_listed_and_fail_only_on_request(check):
    after = NOTES + "\nThe warehouse closes at noon.\n"
    done = check(NOTES, after)
    assert (done.status, done.report["judged"]) == (0, 0)
    assert [(new["line"], new["text"]) for new in done.report["new"]] == [(25, "The warehouse closes at noon.")]
    assert check(NOTES, after, "--fail-on", "new").status == 1


def test_a_detail_that_a_rewording_invents_has_no_support(check):
    done = check("Refunds go back to the card.", "Refunds go back to the card within 3 days.")
    assert (done.damage, done.report["new"][0]["unsupported"]) == ([], ["within 3 days"])


def test_an_emptied_file_loses_everything(check):
    assert {verdict for _, verdict in check(NOTES, "").damage} == {"lost"}


def test_one_users_memory_does_not_vouch_for_anothers(check):
    rows = [{"id": n, "memory": "Is allergic to nuts", "user_id": user} for n, user in enumerate(["ana", "bo"])]
    claims = check({"results": rows}, {"results": rows[1:]}, suffix="json").report["claims"]
    assert [(claim["scope"], claim["verdict"]) for claim in claims] == [
        ({"user": "ana"}, "lost"),
        ({"user": "bo"}, "kept"),
    ]


def test_a_record_that_keeps_its_id_and_says_something_else_is_changed(check):
    done = check("id,text\n1,Likes tea\n2,Owns a bike\n", "id,text\n2,Owns a bike\n1,Drinks coffee\n", suffix="csv")
    assert (done.damage, done.claim("tea")["now"]["text"]) == ([(2, "changed")], "Drinks coffee")


def test_an_observation_that_moves_to_another_entity_is_lost(check):
    def graph(owner):
        known = {name: ["Is on call", *["Plays the cello"] * (name == owner)] for name in ("Ana", "Bo")}
        return [{"name": name, "entityType": "person", "observations": facts} for name, facts in known.items()]

    done = check(graph("Ana"), graph("Bo"), suffix="json")
    assert (done.claim("cello")["verdict"], len(done.damage), len(done.report["new"])) == ("lost", 1, 1)


def test_a_fact_that_was_marked_invalid_is_lost(check):
    fact = {"uuid": "f1", "fact": "Ana works at Birch", "invalid_at": None}
    done = check({"facts": [fact]}, {"facts": [{**fact, "invalid_at": "2020-01-01T00:00:00Z"}]}, suffix="json")
    assert done.damage == [(3, "lost")]


def test_the_two_versions_may_be_in_different_formats(write, run):
    before = write(
        "export.json", [{"id": 1, "memory": "Ana drinks tea.", "user_id": "ana", "created_at": "03/04/2026"}]
    )
    assert run(before, write("MEMORY.md", "- Ana drinks tea\n")).status == 0


def test_the_work_grows_with_the_edit_and_not_with_the_file(check):
    lines = [f"- Customer {n} pays invoice INV-{n} by card.\n" for n in range(400)]
    after = [line.replace("INV-7 ", "INV-70000 ") for line in lines if "INV-300 " not in line]
    done = check("".join(lines), "".join(reversed(after)))
    assert done.damage == [(8, "changed"), (301, "lost")] and done.report["judged"] <= 1


LESSON = "# Lessons\n\n## [2026-03-04-105239] The night backup must never be skipped\n\nOdile keeps the tapes.\n"


def test_a_heading_that_states_something_is_a_claim_of_both_versions(memconsole, write):
    write("before/notes.md", LESSON)
    write("after/notes.md", LESSON)
    done = memconsole("check", "before", "after", "--json")
    assert done.status == 0 and done.claim("never be skipped")["verdict"] == "kept"
    assert "Loading" not in done.err


def test_such_a_heading_may_be_reworded(memconsole, write):
    write("before/notes.md", LESSON)
    write("after/notes.md", LESSON.replace("The night backup must never be skipped", "Never skip the night backup"))
    assert memconsole("check", "before", "after", "--json").damage == []


@pytest.mark.parametrize("name", ["GEMINI.md", "CLAUDE.local.md", "AGENTS.override.md"])
def test_the_name_of_a_host_s_file_is_no_subject_of_its_rules(write, memconsole, name):
    rules = "- Use pnpm.\n- Never deploy after 16:00.\n"
    write(f"before/{name}", rules)
    write("after/AGENTS.md", rules)
    assert memconsole("check", "before", "after").status == 0
