import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from memconsole.cli import common
from memconsole.core import limits
from memconsole.core.errors import InvalidInput
from memconsole.files.checking import versions
from memconsole.files.formats.folders import File

RULE = "- Never deploy on Fridays.\n"
CHORES = "## Scratch\n- The lift was slow today.\n- Lunch arrived late.\n"
KEPT = "## Team\n- Ana signs the leases.\n"
BEFORE = KEPT + RULE + CHORES


def refusal(done):
    assert (done.status, done.out) == (2, "")
    return done.err


def test_an_unchanged_file_imports_neither_a_model_nor_django(write):
    write("probes.yaml", "- question: Who signs?\n  claim: Ana signs the leases.\n")
    arguments = ["check", write("a.md", BEFORE), write("b.md", BEFORE)]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "memconsole", *arguments], capture_output=True, text=True
    )
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Passed: 4 of 4 claims kept.")
    assert "memconsole" in imported and not imported & {"torch", "django", "transformers"}


def test_the_summary_leads_then_what_matters_most_and_the_rest_is_grouped(check):
    log = "".join(f"## Day {day}\n" + "".join(f"- Looked at ticket {day}{n}.\n" for n in range(15)) for day in (1, 2))
    before = (
        KEPT + log + "## Setup\n- The token is in `DEPLOY_ENV`.\n- We chose Postgres because it is boring.\n" + RULE
    )
    lines = check(before, KEPT, plain=True).out.splitlines()
    assert lines[:2] == ["FAILED: 3 sections gone.", "1 of 34 claims kept; 33 lost (1 rule, 1 decision)."]
    assert lines[3].startswith("section gone  Setup  before.md:35  3 claims  id ")
    assert [line.split()[1] for line in lines if line.startswith("  - ")] == ["Never", "We", "The"]
    assert "15 lost  Day 2  before.md:20" in lines
    assert check(before, KEPT, "--all", plain=True).out.count("Looked at") == 30


def test_a_rule_that_is_gone_leads_one_that_was_trimmed(check):
    log = "".join(f"- Looked at ticket {n}.\n" for n in range(12))
    before = KEPT + log + "- Never commit passwords or database dumps.\n- Never email a customer at night.\n"
    done = check(before, "- The leases are signed by Ana.\n- Never commit passwords.\n")
    assert done.report["leading"][0] == done.claim("customer")["id"]


@pytest.mark.parametrize(
    ("flags", "without_chores", "without_rule"),
    [
        ([], 1, 1),
        (["--fail-on", "none"], 0, 0),
        (["--fail-on", "changed, weakened"], 0, 0),
        (["--topics", "rule,exception"], 0, 1),
        (["--topics", "decision"], 0, 0),
        (["--topics", "any"], 0, 1),
        (["--tolerate", "1"], 1, 0),
        (["--tolerate", "50%"], 0, 0),
        (["--tolerate", "2", "--topics", "rule"], 0, 1),
    ],
    ids=str,
)
def test_users_set_what_fails(check, flags, without_chores, without_rule):
    assert check(BEFORE, KEPT + RULE, *flags).status == without_chores
    assert check(BEFORE, KEPT + CHORES, *flags).status == without_rule


def test_an_accepted_loss_fails_no_more_and_others_still_do(check):
    lift = check(BEFORE, KEPT + RULE).claim("lift")["id"]
    done = check(BEFORE, KEPT + RULE, "--accept", lift)
    assert (done.status, done.claim("lift")["accepted"], done.claim("Lunch")["fails"]) == (1, True, True)
    known = Path("after.accepted.yaml")
    known.write_text(known.read_text() + "  reason: it was fixed  # by Bo\n")
    assert check(BEFORE, KEPT + RULE, "--accept", "all").status == 0
    assert "# by Bo" in known.read_text()
    assert check("\n\n" + BEFORE, KEPT + RULE).status == 0
    assert check(BEFORE, KEPT).status == 1


def test_accepting_a_weakening_does_not_accept_the_loss(check):
    before = KEPT + "- Never deploy on Fridays, except for hotfixes.\n"
    assert check(before, KEPT + RULE, "--accept", "all").status == 0
    assert check(before, KEPT).status == 1


def test_an_accepted_loss_covers_a_weakening_of_the_same_claim(check):
    before = KEPT + "- Never deploy on Fridays, except for hotfixes.\n"
    assert check(before, KEPT, "--accept", "all").status == 0
    assert check(before, KEPT + RULE).status == 0


def test_losses_can_be_accepted_by_heading_or_by_claim(check, write):
    write("known.yaml", "- heading: scr*\n- claim: never deploy on Fridays\n  reason: we do now\n")
    done = check(BEFORE, KEPT, "--accepted", "known.yaml", plain=True)
    assert (done.status, done.out) == (0, "Passed: 1 of 4 claims kept; 3 accepted.\n")


def test_junit_has_a_test_for_each_claim(check):
    check(BEFORE, KEPT + "- Bo is new.\n", "--junit", "out/junit.xml", "--topics", "rule")
    root = ElementTree.parse("out/junit.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["5", "1", "3"]
    (failed,) = root.findall(".//testcase[failure]")
    assert (failed.get("name"), failed.get("file"), failed[0].get("type")) == (
        "3: Never deploy on Fridays.",
        "before.md",
        "lost",
    )


def test_memory_text_cannot_steer_any_output(check):
    hostile = "<script>alert(1)</script> \x1b[2J\x07\u202e\uffff [red]x[/red] {{ 7*7 }} ]]>"
    before = f"## {hostile}\n- {hostile} costs 5 euros\n\n```\n{hostile}\n::error::forged\n```\n"
    after = f"## {hostile}\n- {hostile} costs 6 euros\n"
    done = check(before, after, "--html", "r.html", "--junit", "r.xml", plain=True)
    page, xml = Path("r.html").read_text(), Path("r.xml").read_text()
    for output in (done.out, page, xml, check(before, after).out):
        assert not set(output) & set("\x1b\x07\u202e\uffff") and "[red]x[/red] {{ 7*7 }}" in output
    assert not re.search(r"(?m)^\s*::", done.out)
    assert "<script>alert(1)</script>" in ElementTree.fromstring(xml).find(".//failure").text
    assert "<del>5 euros</del>" in page and not re.search(r"<script|<link|src=|url\(", page)


def test_a_secret_is_compared_and_never_shown(check):
    before = "- The staging password is hunter2hunter2 for the admin account.\n"
    for after in (
        before.replace("hunter2hunter2", "swordfish99"),
        "- The staging password is for the admin account.\n",
    ):
        done = check(before, after, "--html", "r.html", "--junit", "r.xml", "--accept", "all")
        written = [Path(name).read_text() for name in ("r.html", "r.xml", "after.accepted.yaml")]
        assert len(done.damage) == 1 and not re.search("hunter2|swordfish", "".join([done.out, *written]))


def test_a_long_check_logs_its_progress_apart_from_the_report(check, monkeypatch):
    monkeypatch.setattr(common, "LOG_SECONDS", 0)
    done = check("".join(f"- Ticket {n} is closed.\n" for n in range(40)), "")
    assert "Comparing claims: 32 of 40" in done.err and len(done.damage) == 40


def test_folders_are_compared_as_a_whole(write, run):
    write("old/MEMORY.md", KEPT + RULE)
    write("old/memory/2026-03-01.md", "- The lift is broken.\n")
    write("old/DREAMS.md", "I dreamt of lifts.\n")
    write("new/MEMORY.md", KEPT)
    write("new/rules/deploys.md", RULE)
    report = run("old", "new", "--json").report
    assert [(claim["file"], claim["now"] and claim["now"]["file"]) for claim in report["claims"]] == [
        ("MEMORY.md", "MEMORY.md"),
        ("MEMORY.md", "rules/deploys.md"),
        ("memory/2026-03-01.md", None),
    ]
    assert run("old", "new", "--exclude", "memory").status == 0


def test_an_unreadable_file_stops_the_check_unless_it_is_unchanged(write, run):
    for folder in ("old", "new"):
        write(f"{folder}/MEMORY.md", KEPT)
        write(f"{folder}/settings.json", {"theme": "dark"})
    done = run("old", "new")
    assert done.status == 0 and "Unchanged, and not checked: settings.json" in done.out
    write("new/MEMORY.md", KEPT.encode("utf-16"))
    assert "MEMORY.md in new, line 1: The file is not UTF-8" in refusal(run("old", "new"))


def test_the_text_field_can_be_named(check):
    rows = '{"title": "Go slowly", "lesson": "Haste costs."}\n'
    assert "--text-field" in refusal(check(rows, rows, suffix="jsonl"))
    for named in (["--text-field", "title,lesson"], ["--text-field", "title", "--text-field", "lesson"]):
        assert check(rows, rows, *named, suffix="jsonl").report["counts"]["kept"] == 2


def test_a_backup_is_read_as_what_it_is_a_copy_of(write, run):
    assert run(write("MEMORY.md.bak", BEFORE), write("MEMORY.md", BEFORE)).out == "Passed: 4 of 4 claims kept.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.md", "Name two files"),
        ("a.md gone.md", "Cannot read gone.md: No such file"),
        ("a.md a.png", "a.png is not Markdown"),
        ("empty empty", "no file to check"),
        ("a.md a.md --fail-on lsot", "--fail-on takes"),
        ("a.md a.md --topics rules", "--topics takes"),
        ("a.md a.md --tolerate -1", "--tolerate takes"),
        ("a.md a.md --accept 12345678", "No finding has the id"),
        ("a.md a.md --accepted gone.yaml", "Cannot read gone.yaml"),
        ("a.md a.md --probes gone.yaml", "Cannot read gone.yaml"),
        ("a.md a.md --html a.md", "never written to"),
        ("a.md a.md --junit a.md/r.xml", "Cannot write"),
    ],
)
def test_a_wrong_call_names_its_cause(write, run, arguments, cause):
    write("a.md", KEPT), write("a.png", b"\x89PNG"), Path("empty").mkdir()
    assert cause in refusal(run(*arguments.split()))
    assert Path("a.md").read_text() == KEPT


def test_too_large_a_memory_is_refused(write, run, check, monkeypatch):
    with write("big.md", "").open("wb") as stream:
        stream.truncate(limits.CHECK_BYTES + 1)
    assert "The limit is 20,000 files and 20 MB" in refusal(run("big.md", "big.md"))
    monkeypatch.setattr(versions, "MOST_CLAIMS", 3)
    assert "more than 3 claims" in refusal(check(BEFORE, BEFORE))


@pytest.mark.parametrize(
    ("name", "line"),
    [("a.md", "- Crate {}\n"), ("a.md", "Crate {} is here.\n"), ("a.jsonl", '{{"text": "Crate {}"}}\n')],
)
def test_too_many_claims_are_refused_before_the_file_is_parsed(name, line, monkeypatch):
    monkeypatch.setattr(versions.files, "parse", None)
    side = versions.Side(name, [File(name, "".join(map(line.format, range(versions.MOST_CLAIMS + 1))).encode())])
    with pytest.raises(InvalidInput, match="more than 100,000 claims"):
        versions.read(side, side)
