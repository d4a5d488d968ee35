"""Stop, tell and pass."""

import re

import pytest

pytestmark = pytest.mark.xdist_group("guard")

OTHER = "- Odile signs the leases.\n"
KEY = "ghp_" + "R4nd0mT0k3nF0rT3st1ngPurp0s3sOnly9Zx1"


def answer(done):
    return "stop" if done.status == 2 else "tell" if done.out else "pass"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("- Status: waiting for review\n", "- Status: merged\n", "pass"),
        ("- The build has been red since noon.\n", "- The build has been green since 14:00.\n", "pass"),
        ("- Yesterday's outage lasted 47 minutes and hit only the EU.\n", "- There was a short outage.\n", "tell"),
        ("- The deploy failed because the certificate had expired.\n", "- The deploy ran into trouble.\n", "tell"),
        ("- Dark mode is behind a feature flag.\n", "- Dark mode is enabled for everyone.\n", "pass"),
        ("- The upload limit is 10 MB.\n", "- The upload limit is 25 MB.\n", "pass"),
        ("- Labels in use: bug, docs\n", "- Labels in use: bug, docs, perf\n", "pass"),
        ("- Never deploy after 16:00.\n", "- Never deploy after 23:00.\n", "tell"),
        ("- Invoices are due in 30 days and must be sent as PDF.\n", "- Invoices are due in 45 days.\n", "tell"),
        ("- Freitags darf nie ausgeliefert werden.\n", "- Freitags darf immer ausgeliefert werden.\n", "tell"),
        ("- Never deploy on Fridays, except for security fixes.\n", "- Never deploy on Fridays.\n", "stop"),
        ("- Lint with `tools/lint.sh` before a push.\n", "- Lint with `bin/lint` before a push.\n", "pass"),
        ("- Never force-push to main.\n", "- Prefer short functions.\n", "stop"),
        ("- Never force-push to main.\n", "- The rules for git are in handbook/git.md.\n", "tell"),
        ("- The spare key to the depot is kept by the porter.\n", "", "stop"),
        ("- Zoë runs the café.\n", "- ZoÃ« runs the cafÃ©.\n", "stop"),
        (f"- The deploy token is {KEY}.\n", "", "pass"),
        ("- The van is blue.\n", f"- The van is blue.\n- The deploy token is {KEY}.\n", "tell"),
    ],
)
def test_the_answer_to_an_edit(write, edit, old, new, expected):
    write("CLAUDE.md", f"# Notes\n\n{OTHER}{old}")
    done = edit(old, new)
    assert answer(done) == expected and KEY not in done.out + done.err


def test_one_new_line_does_not_take_the_place_of_many_unrelated_facts(write, edit):
    facts = "- The depot is in Ghent.\n- The van is blue.\n- Coffee comes from Lorenzo's.\n- Bram buys the pens.\n"
    write("CLAUDE.md", OTHER + facts)
    assert answer(edit(facts, "- Memory was compacted on Tuesday night.\n")) == "stop"


def test_the_oldest_row_of_a_log_may_go_when_a_new_one_comes(write, claude):
    rows = [f"- 2026-03-0{day}: Ran the link checker and fixed {day} links.\n" for day in range(1, 6)]
    path = write("CLAUDE.md", "## Run history\n" + "".join(rows[:4]))
    given = {"file_path": str(path.resolve()), "content": "## Run history\n" + "".join(rows[1:])}
    assert answer(claude("PreToolUse", tool_name="Write", tool_input=given)) == "pass"


def test_a_section_that_is_written_anew_elsewhere_is_an_update_and_only_told(write, claude):
    kept = "- Every release is tagged by the release manager, who signs the tag.\n"
    path = write("CLAUDE.md", f"## Office\n{OTHER}\n## Releases\n{kept}- Never release without a changelog entry.\n")
    moved = f"## Shipping\n{kept.replace('Every', 'Each')}{{}}\n## Office\n{OTHER}"
    for news, expected in (("", "stop"), ("- The other rules for releases are in handbook/releases.md.\n", "tell")):
        given = {"file_path": str(path.resolve()), "content": moved.format(news)}
        assert answer(claude("PreToolUse", tool_name="Write", tool_input=given)) == expected


def test_what_is_told_reaches_the_agent_and_the_log_and_one_command_puts_it_back(write, edit, memconsole):
    path = write("CLAUDE.md", before := f"{OTHER}- Never deploy after 16:00.\n")
    told = edit("16:00", "23:00").report["hookSpecificOutput"]["additionalContext"]
    path.write_text(before.replace("16:00", "23:00"))
    record = re.search(r"hook restore (\w+)", told)[1]
    assert "Never deploy after 16:00." in told and re.search(rf"{record} .* told ", memconsole("hook", "log").out)
    assert memconsole("hook", "restore", record).status == 0 and path.read_text() == before


def test_a_write_that_was_told_is_not_told_again_when_the_turn_ends(write, edit, claude):
    path = write("CLAUDE.md", f"{OTHER}- Never deploy after 16:00.\n")
    claude("SessionStart")
    assert answer(edit("16:00", "23:00")) == "tell"
    path.write_text(path.read_text().replace("16:00", "23:00"))
    assert answer(claude("Stop")) == "pass"
