import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memconsole.core.errors import Conflict
from memconsole.files.writeback import saving

ENTRIES = [
    "## Lesson: Pin the driver\n**Date:** 2026-03-02\n\nAn unpinned driver changed how dates were parsed.\n",
    "## Lesson: Warm the cache\n\n### Why\n\nA cold cache made each test wait.\n\n```sh\nmake warm\n```\n",
    "## Ports\n\n| Service | Port |\n|---|---|\n| relay | 8443 |\n| mailer | 2525 |\n",
    "## People\n\n- Odile signs the leases.\n  - She is away in August.\n- Marek orders clay. <!-- importance: 9 -->\n",
]
PIN, CACHE, PORTS, PEOPLE = ENTRIES
ADDED = "## Kiln\n\nThe kiln is fired at 1240 degrees.\n"


def file_of(*entries, gap="\n"):
    return gap.join(["# Memory\n", *entries])


@pytest.fixture
def restored(write, memconsole):
    def restored(before, after, *flags, suffix="md"):
        paths = write(f"before.{suffix}", before), write(f"after.{suffix}", after)
        assert memconsole("restore", *paths, *flags).status == 0
        return paths[1].read_bytes().decode()

    return restored


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    kept=st.lists(st.booleans(), min_size=4, max_size=4),
    gap=st.sampled_from(["\n", "\n\n", "\n---\n\n"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    added=st.sampled_from([(), (ADDED,)]),
)
def test_deleted_entries_come_back_byte_for_byte_and_additions_stay(restored, kept, gap, newline, added):
    left = [entry for entry, stays in zip(ENTRIES, kept, strict=True) if stays]
    before, after, expected = (
        file_of(*entries, gap=gap).replace("\n", newline)
        for entries in (
            [*ENTRIES, "## End\n\nThe lift is broken.\n"],
            [*left, "## End\n\nThe lift is broken.\n", *added],
            [*ENTRIES, "## End\n\nThe lift is broken.\n", *added],
        )
    )
    assert restored(before, after) == expected


def test_a_sentence_and_a_trimmed_exception_go_back_inside_their_lines(restored):
    before = "- Never deploy on Fridays, except for security fixes.\n\n"
    before += "The van is blue. It is insured with Ardent. Marek has its key.\n"
    after = "- Never deploy on Fridays.\n\nThe van is blue. Marek has its key. The lift is broken.\n"
    assert restored(before, after) == f"{before.rstrip()} The lift is broken.\n"


def test_a_list_item_and_a_table_row_go_back_between_their_neighbours(restored):
    before = file_of(PORTS, PEOPLE)
    after = (
        before.replace("| relay | 8443 |\n", "").replace("  - She is away in August.\n", "")
        + "- Ana keeps the books.\n"
    )
    assert restored(before, after) == before + "- Ana keeps the books.\n"


def test_only_what_is_chosen_comes_back(restored, write, memconsole):
    before, after = write("before.md", file_of(*ENTRIES)), write("after.md", file_of(PEOPLE))
    entries = memconsole("check", before, after, "--json").report["entries"]
    (chosen,) = [entry["id"] for entry in entries if "cache" in entry["title"]]
    assert restored(file_of(*ENTRIES), file_of(PEOPLE), "--only", chosen) == file_of(CACHE, PEOPLE)
    assert "No loss has the id" in memconsole("restore", before, after, "--only", "abc").err


def test_a_changed_value_is_left_unless_it_is_named(write, memconsole):
    before, after = write("a.md", "- Refunds take five days.\n"), write("b.md", "- Refunds take nine days.\n")
    done = memconsole("restore", before, after)
    assert "1 changed claim" in done.err and "nine" in after.read_text()
    memconsole("restore", before, after, "--only", done.err.splitlines()[-1].split()[0])
    assert after.read_text() == before.read_text()


def test_a_dry_run_prints_the_diff_and_writes_nothing(write, memconsole):
    done = memconsole("restore", write("a.md", file_of(PIN, PORTS)), write("b.md", file_of(PORTS)), "--dry-run")
    assert "+## Lesson: Pin the driver" in done.out and Path("b.md").read_text() == file_of(PORTS)


def test_with_git_a_deleted_file_comes_back_and_what_moved_is_not_doubled(commit, write, memconsole):
    topic = "---\nname: Van\ndescription: The van's insurer\ntype: project\n---\nThe van is insured with Ardent.\n"
    commit({"memory/van.md": topic, "memory/MEMORY.md": file_of(PIN, PORTS, PEOPLE)})
    Path("memory/van.md").unlink()
    write("memory/MEMORY.md", file_of(PEOPLE))
    write("memory/ports.md", PORTS)
    assert memconsole("restore", "memory", "--git", "HEAD").status == 0
    assert Path("memory/van.md").read_text() == topic
    assert Path("memory/MEMORY.md").read_text() == file_of(PIN, PEOPLE)
    assert memconsole("check", "memory", "--git", "HEAD").status == 0


def test_a_deleted_file_comes_back_with_what_another_file_also_says(commit, memconsole):
    topic = "# Van\n\n- The van is insured with Ardent.\n- Odile signs the leases.\n"
    commit({"memory/van.md": topic, "memory/MEMORY.md": "- The leases are signed by Odile.\n"})
    Path("memory/van.md").unlink()
    assert memconsole("restore", "memory", "--git", "HEAD").status == 0
    assert Path("memory/van.md").read_text() == topic


def test_json_lines_get_their_line_back_and_a_document_gets_a_message(restored, write, memconsole):
    tea, van, lift = ({"text": text} for text in ("Odile drinks tea.", "The van is blue.", "The lift is broken."))
    before, after = ("".join(f"{json.dumps(row)}\n" for row in rows) for rows in ([tea, van], [van, lift]))
    assert restored(before, after, suffix="jsonl") == f"{before}{json.dumps(lift)}\n"
    done = memconsole("restore", write("a.json", [tea, van]), write("b.json", [van, lift]))
    assert done.status == 1 and "Not restored" in done.err and json.loads(Path("b.json").read_text()) == [van, lift]


def test_saving_backs_up_keeps_links_and_modes_and_writes_all_or_nothing(write):
    real, other = write("real.md", "old"), write("other.md", "old")
    real.chmod(0o640)
    Path("link.md").symlink_to(real)
    edits = [saving.Edit(Path("link.md"), "link.md", b"old", b"new"), saving.Edit(other, "other.md", b"old", b"new")]
    other.write_text("changed meanwhile")
    with pytest.raises(Conflict, match="changed meanwhile"):
        saving.apply(edits)
    assert real.read_text() == "old" and len(list(Path().iterdir())) == 3

    backup = saving.apply(edits[:1])
    assert (real.read_text(), real.stat().st_mode & 0o777, Path("link.md").is_symlink()) == ("new", 0o640, True)
    assert (backup / "link.md").read_text() == "old"


STAGING = "## Staging\n\nBuilds are signed by Odile.\n\nIt is safe to wipe.\n\nIts disk holds 40 GB.\n"
FIXES = "## Staging\n\n**Steps:**\n- Sign each build with the key `release.pem`.\n- Drop `orders`.\n- Wipe `/srv`.\n"


@pytest.mark.parametrize(
    ("old", "trace"),
    [(STAGING, "Builds are signed by Odile."), (FIXES, "Steps: sign each build with the key `release.pem`.")],
)
def test_what_comes_back_does_not_follow_one_sentence_to_another_subject(restored, old, trace):
    production = f"## Production\n\n{trace}\n"
    text = restored(file_of(old, PORTS), file_of(production, PORTS))
    assert production in text and text.index("## Staging") < text.index(old.splitlines()[-1])
    assert "## Production" not in text[text.index("## Staging") : text.index(old.splitlines()[-1])]
