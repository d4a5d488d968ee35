"""What a host would really load."""

from pathlib import Path

import pytest

from memconsole.files import hosts
from memconsole.files.checking import faults

AUTOMATIC = Path("/home/ana/.claude/projects/shop/memory")
INDEX = b"- [Oven](oven.md) \xe2\x80\x94 oven care\n"
TOPIC = b"---\nname: mixer\ndescription: Mixer care\n---\n\nThe belt is changed in spring.\n"
LINES = b"".join(b"- Bed %d grows beans.\n" % number for number in range(200))
MARKED = b"- One\n<<<<<<< HEAD\n- At 7.\n=======\n- At 9.\n>>>>>>> laptop\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (AUTOMATIC / "MEMORY.md", LINES, LINES + b"- Never water at dusk.\n", ":201 and all below it go unread"),
        (AUTOMATIC / "MEMORY.md", LINES, b"- Never water at dusk.\n" + LINES, ":201 and all below it go unread"),
        (AUTOMATIC / "MEMORY.md", LINES + b"- Old.\n", LINES.replace(b"Bed 3 ", b"Plot 3 ") + b"- Old.\n", ""),
        (AUTOMATIC / "beds.md", b"", LINES * 9, ""),
        (Path("/shop/AGENTS.md"), b"", LINES * 9, "Codex loads only its first 32,768 bytes"),
        (Path("/shop/a.md"), b"", MARKED, ":2 has a merge's conflict markers"),
        (Path("/shop/a.md"), b"", b"```\n" + MARKED + b"```\n", ""),
        (Path("/shop/a.mdc"), b"---\nglobs:\nalwaysApply: true\n---\nA.\n", b"A.\n", "applies: alwaysApply."),
        (Path("/shop/a.md"), b"---\npaths:\n  - src/*\n---\nUse cents.\n", b"Use cents.\n", "applies: paths."),
        (Path("/shop/a.mdc"), b"---\nglobs:\nalwaysApply: false\n---\nUse cents.\n", b"Use cents.\n", ""),
        (Path("/shop/a.md"), b"", b"- The NAS password is Medlar4!rung17.\n", ":1 seems to hold a secret"),
        (Path("/shop/a.md"), b"", b"- The NAS password is in the safe.\n", ""),
    ],
)  # fmt: skip
def test_the_faults_that_a_change_brings(path, old, new, said):
    found = [fault.at() for fault in hosts.brought(path, old, new)]
    assert len(found) == bool(said) and said in "".join(found)


def test_a_dead_index_line_and_a_file_that_nothing_links_to_are_found_and_mended():
    files = {AUTOMATIC / "MEMORY.md": INDEX, AUTOMATIC / "mixer.md": TOPIC}
    dead, unlinked = hosts.of_links(files)
    assert "oven.md, which does not exist" in dead.text and "no link to mixer.md" in unlinked.text
    files[AUTOMATIC / "MEMORY.md"] = dead.mended(unlinked.mended(INDEX))
    assert files[AUTOMATIC / "MEMORY.md"].decode() == "- [mixer](mixer.md) — Mixer care\n" and not faults.find(files)


def test_a_file_that_another_topic_links_to_is_reached():
    files = {"MEMORY.md": INDEX, "oven.md": b"See [[mixer]].", "mixer.md": TOPIC}
    assert not faults.find({AUTOMATIC / name: content for name, content in files.items()})


def test_a_script_that_the_repository_no_longer_has_is_named_by_every_command(git, commit, memconsole):
    notes = "- Seed with `sh tools/seed.sh --all`.\n- Pack with `tools/pack.sh`.\n- An example is `path/to/any.sh`.\n"
    commit({"AGENTS.md": notes, "tools/seed.sh": "", "tools/pack.sh": ""})
    git("rm", "tools/seed.sh")
    for command in (["hook", "git"], ["check", "AGENTS.md", "--git", "HEAD"], ["tidy", "AGENTS.md"]):
        done = memconsole(*command)
        said = done.out + done.err
        assert done.status == 0 and "AGENTS.md:1 names tools/seed.sh" in said and said.count("no longer has") == 1
