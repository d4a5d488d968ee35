import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from memconsole.core.errors import Conflict
from memconsole.files.writeback import saving

KILLED_AT_THE_THIRD = """
import os, pathlib
from memconsole.files.writeback import saving
real = pathlib.Path.replace
pathlib.Path.replace = lambda draft, to: os._exit(9) if to.name == "2.md" else real(draft, to)
saving.apply([saving.Edit(pathlib.Path(f"notes/{n}.md"), f"{n}.md", b"old" if n else None, b"new") for n in range(4)])
"""


def edit(path):
    return saving.Edit(path, path.name, b"old", b"new")


def test_a_writer_that_was_killed_is_undone_by_the_next_command(write, memconsole):
    for number in range(1, 4):
        write(f"notes/{number}.md", "old")
    assert subprocess.run([sys.executable, "-c", KILLED_AT_THE_THIRD], check=False).returncode == 9
    assert Path("notes/1.md").read_text() == "new"
    assert "Took back its change to 2 files" in memconsole("restore", "notes", "notes").err
    assert {path.name: path.read_text() for path in Path("notes").iterdir()} == {f"{n}.md": "old" for n in (1, 2, 3)}


def test_a_hard_link_stays_one_file(write):
    os.link(path := write("a.md", "old"), "b.md")
    saving.apply([edit(path)])
    assert Path("b.md").read_text() == "new"


def test_a_read_only_file_stops_the_whole_change(write):
    first, second = write("a.md", "old"), write("b.md", "old")
    second.chmod(0o444)
    with pytest.raises(Conflict, match="read-only"):
        saving.apply([edit(first), edit(second)])
    assert first.read_text() == "old"


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_root_leaves_files_with_their_owner(write):
    path = write("notes/a.md", "old")
    for one in (path, path.parent):
        os.chown(one, 4242, 4242)
    saving.apply([edit(path), saving.Edit(Path("notes/more/b.md"), "b.md", None, b"new")])
    assert {(one.stat().st_uid, one.stat().st_gid) for one in Path("notes").rglob("*")} == {(4242, 4242)}


def test_a_private_file_that_was_deleted_comes_back_private(write, memconsole):
    write("before/keys.md", "- Bo has the spare key.\n").chmod(0o600)
    for side in ("before", "after"):
        write(f"{side}/van.md", "- The van is blue.\n")
    memconsole("restore", "before", "after")
    assert stat.S_IMODE(Path("after/keys.md").stat().st_mode) == 0o600
