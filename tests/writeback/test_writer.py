"""`tidy --writer`, with small scripts as the writer and the real judge."""

import sys
from pathlib import Path

import pytest

from memconsole.ml import agents

WORDY = (
    "It is important to remember that the nightly backup of the shop database starts at 02:00. Another thing to note "
    "is that we never restore it on a Monday, except after an outage."
)
FAITHFUL = (
    "The nightly backup of the shop database starts at 02:00. Never restore it on a Monday, except after an outage."
)
LOSSY = FAITHFUL.replace(", except after an outage", "")
NOTES = f"---\nname: backups\n---\n\n# Backups\n\n{WORDY}\n\n## Disks\n\n*   Two are spare.  \n"


@pytest.fixture
def tidy(write, memconsole, tmp_path, monkeypatch):
    """Runs tidy with a writer whose script has `prompt`. Each prompt is added to the file `asked`."""
    monkeypatch.setenv("MEMCONSOLE_HOME", str(tmp_path / "data"))
    write("memory/notes.md", NOTES)
    write("asked", "")

    def tidy(script, *more):
        log = f"open({str(tmp_path / 'asked')!r}, 'a').write(prompt)"
        write("writer.py", f"import os, sys, time\nprompt = sys.stdin.read()\n{log}\n{script}\n")
        return memconsole("tidy", "memory", "--write", "--writer", f"{sys.executable} writer.py", *more)

    return tidy


def held(name="memory/notes.md"):
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize("form", ["{}", "```markdown\n{}\n```", "Here it is:\n<passage>\n{}\n</passage>"])
def test_a_faithful_passage_lands_and_is_not_sent_again(tidy, form):
    assert "1 passage shortened" in tidy(f"print({form.format(FAITHFUL)!r})").err
    assert held() == NOTES.replace(WORDY, FAITHFUL)
    assert "in 0 new calls" in tidy("sys.exit(1)").err


def test_the_writer_is_told_the_lost_words_and_mends_them(tidy):
    done = tidy(f"print({FAITHFUL!r} if 'It loses' in prompt else {LOSSY!r})")
    assert held() == NOTES.replace(WORDY, FAITHFUL) and "0 at the first try" in done.err
    assert "It loses “except after an outage" in held("asked")
    assert f"It has {len(WORDY)} characters. Aim at {round(0.6 * len(WORDY))}." in held("asked")


@pytest.mark.parametrize(
    "reply", [LOSSY, f"{FAITHFUL} Ana may skip it.", f"{FAITHFUL}\n\n# Old", f"{FAITHFUL}\n\n```", "I cannot help.", ""]
)
def test_a_writer_that_never_gets_it_right_changes_nothing(tidy, reply):
    assert tidy(f"print({reply!r})").status == 0
    assert held() == NOTES and held("asked").count("<passage>") <= 3


@pytest.mark.parametrize(
    ("script", "cause"), [("sys.exit('Please log in.')", "status 1: Please log in"), ("time.sleep(60)", "within 1 s")]
)
def test_a_writer_that_fails_changes_nothing_and_says_why(tidy, monkeypatch, script, cause):
    monkeypatch.setenv("MEMCONSOLE_LLM_TIMEOUT", "1")
    done = tidy(script)
    assert done.status == 2 and cause in done.err and held() == NOTES


def test_it_runs_in_an_empty_folder_without_the_console_s_secrets(tidy, monkeypatch):
    monkeypatch.setenv("MEMCONSOLE_LLM_KEY", "private")
    tidy(f"print({FAITHFUL!r} * (not os.listdir() and 'MEMCONSOLE_LLM_KEY' not in os.environ))")
    assert FAITHFUL in held()


def test_a_secret_and_a_comment_are_not_sent(tidy, write):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write("memory/notes.md", f"{WORDY} Its token is {token}\n\n{WORDY.replace('shop', 'wiki')} <!-- ask Ana -->\n")
    tidy("print()")
    assert held("asked") == ""


def test_a_spent_budget_stops_it_and_the_next_try_goes_on(tidy):
    assert "Run this again" in tidy(f"print({FAITHFUL!r})", "--spend", "10").err and held() == NOTES
    tidy(f"print({FAITHFUL!r})")
    assert FAITHFUL in held()


def test_a_file_is_fitted_to_its_budget_and_nothing_is_lost(write, memconsole):
    parts = {"Van": "- It is blue.\n", "Kiln": "- Only Oda may fire it, and never above 1,240 degrees or at night.\n"}
    content = "# Site\n\n" + "\n".join(f"## {title}\n\n{text}" for title, text in parts.items())
    for folder in ("before", "after"):
        write(f"{folder}/MEMORY.md", content)
        write(f"{folder}/kiln.md", "- The shed is locked.\n")
    memconsole("tidy", "after/MEMORY.md", "--write", "--budget", "18")
    assert held("after/MEMORY.md") == "# Site\n\n## Van\n\n- It is blue.\n\n## Kiln\n\n- [Kiln](kiln-2.md)\n"
    assert parts["Kiln"] in held("after/kiln-2.md") and memconsole("check", "before", "after").status == 0


def test_a_host_is_sent_no_mention_that_would_attach_a_file(write, tmp_path, monkeypatch):
    write("bin/claude", f"#!/bin/sh\ntee {tmp_path / 'asked'}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert agents.reply("claude", "See @~/.ssh/config", 10) == "See @~/.ssh/config" and "@" not in held("asked")


def test_a_status_mark_stays_whatever_the_writer_says(tidy, write):
    write("memory/notes.md", marked := NOTES.replace(WORDY, f"✅ {WORDY}"))
    tidy(f"print({FAITHFUL!r} if '<passage>' in prompt else 'YES')")
    assert held() == marked and "It loses the marks ✅" in held("asked")


def test_a_second_reading_that_objects_sends_the_passage_back(tidy):
    other = FAITHFUL.replace("The nightly", "Nightly")
    script = f"""
if "<passage>" in prompt:
    print({FAITHFUL!r} if "can be read two ways" in prompt else {other!r})
else:
    print("YES" if {FAITHFUL!r} in prompt else "NO: its start can be read two ways.")"""
    assert "0 at the first try, in 4 new calls" in tidy(script).err
    assert held() == NOTES.replace(WORDY, FAITHFUL)


def test_a_passage_that_the_budget_leaves_unread_waits_for_the_next_try(tidy):
    assert "Run this again" in tidy(f"print({FAITHFUL!r})", "--spend", "350").err
    assert held() == NOTES and held("asked").count("<passage>") == 1
    assert "in 1 new call " in tidy("print('YES')").err and FAITHFUL in held()


PROBES = "- question: When does the backup start?\n  claim: The nightly backup of the shop database starts at 02:00.\n"
ANSWERING = f"""
import json
if '"answers"' in prompt:
    print(json.dumps({{"answers": [{{"answer": "At 02:00." if {{}} else "At noon."}}]}}))
elif '"marks"' in prompt:
    print(json.dumps({{"marks": [{{"why": "The time.", "passes": "noon" not in prompt}}]}}))
else:
    print({FAITHFUL!r})"""


@pytest.mark.parametrize(("knows", "is_written"), [("'02:00' in prompt", True), ("'Another thing' in prompt", False)])
def test_the_writer_answers_the_probes_before_and_after(tidy, write, knows, is_written):
    write("memory/probes.yaml", PROBES)
    done = tidy(ANSWERING.replace("{}", knows))
    assert (done.status, FAITHFUL in held()) == (int(not is_written), is_written)
    assert ("answered “At 02:00.” before. Asked twice, it now answers “At noon.”" in done.err) != is_written


def test_a_writer_that_only_shortens_leaves_the_probes_to_the_judge(tidy, write):
    write("memory/probes.yaml", PROBES)
    assert "gave no answer to 1 probe" in tidy(f"print({FAITHFUL!r})").err and FAITHFUL in held()
