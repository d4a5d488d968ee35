from itertools import combinations

import pytest

from memconsole.files.checking import versions
from memconsole.files.checking.versions import Side
from memconsole.files.formats.folders import File
from memconsole.files.writeback.cutting import Cutter

ENTRIES = ["The lift is broken.", "Marek has the keys.\n\nOdile signs the leases.", "The van is blue."]
ADDED = "The kiln is fired at 1240 degrees."
KEPT = [kept for size in (1, 2) for kept in combinations(ENTRIES, size)]


def file_of(*entries):
    return "\n§\n".join(entries) + "\n"


@pytest.mark.parametrize("kept", KEPT)
def test_lost_entries_come_back_between_their_signs(write, memconsole, kept):
    before, after = write("before.md", file_of(*ENTRIES)), write("after.md", file_of(*kept, ADDED))
    assert memconsole("restore", before, after).status == 0
    assert after.read_text() == file_of(*ENTRIES, ADDED)


def without(content, is_cut):
    source = Side("memory", [File("MEMORY.md", content.encode())])
    statements = versions.read(source, source)[0].statements
    return Cutter(content, statements).without({one for one in statements if is_cut(one.claim.text)}, {})


@pytest.mark.parametrize("kept", KEPT)
def test_a_cut_entry_takes_one_sign_with_it(kept):
    assert without(file_of(*ENTRIES), lambda text: text not in " ".join(kept)) == file_of(*kept)


@pytest.mark.parametrize(("cut", "left"), [ENTRIES[1].split("\n\n"), ENTRIES[1].split("\n\n")[::-1]])
def test_a_part_of_an_entry_takes_none(cut, left):
    assert without(file_of(*ENTRIES), cut.__eq__) == file_of(ENTRIES[0], left, ENTRIES[2])
