import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memconsole.files.hunks import hunks
from memconsole.guard import blocks
from memconsole.guard.versions import Versions

LINES = st.lists(st.sampled_from([b"- one\n", b"- two\r\n", b"\n", b"## H\n", b"caf\xe9", b"x\r"]), max_size=8)
LONG = b"".join(b"- Depot %d has %d bays.\n" % (number, number * 7) for number in range(4_000))


def versions_in(folder):
    for name in ("whole", "differences"):
        (folder / name).mkdir(exist_ok=True)
    return Versions(folder / "whole", folder / "differences")


@given(opening=LINES, ending=LINES, cut=st.integers(0, 100))
def test_a_version_comes_back_byte_for_byte(tmp_path_factory, opening, ending, cut):
    versions = versions_in(tmp_path_factory.mktemp("versions"))
    content = b"".join(opening) + LONG[cut:] + b"".join(ending)
    assert versions.read(versions.save(content, like=versions.save(LONG))) == content


def test_many_small_additions_keep_little_and_only_their_owner_can_read_it(tmp_path):
    versions, content = versions_in(tmp_path), LONG
    last = versions.save(content)
    for number in range(300):
        content += b"- Order %d was sent.\n" % number
        last = versions.save(content, like=last)
    kept = [path.stat() for path in tmp_path.glob("*/*")]
    assert versions.read(last) == content and sum(one.st_size for one in kept) < 4 * len(content)
    assert {stat.S_IMODE(one.st_mode) for one in kept} == {0o600}


def test_only_the_changed_blocks_are_read_with_their_neighbours_and_all_that_governs_them():
    old = b"# Ops\n\n## Staging\n- a\n- b\n- c\n- d\n\n## Production\nNever run:\n- e\n- f\n- g\n- h\n"
    before, after = blocks.differing(old, old.replace(b"- h\n", b"- i\n"))
    assert before.content == b"# Ops\n\n## Production\nNever run:\n- g\n- h\n" and before.numbers[-1] == 14
    assert after.content == before.content.replace(b"- h", b"- i")


def test_two_edits_far_apart_are_two_hunks_of_a_few_lines():
    new = LONG.replace(b"Depot 7 ", b"Shed 7 ").replace(b"- Depot 3900 has 27300 bays.\n", b"")
    (first, _), (last, come) = hunks(LONG, new)
    assert LONG[first] == b"- Depot 7 has 49 bays.\n" and b"3900" in LONG[last] and len(new[come]) < 40


def test_of_a_long_file_only_the_headings_above_a_change_are_read_and_none_that_is_code_or_a_comment():
    old = b"# Ops\n### Old\n## Production\n```\n# code\n```\n<!--\n## Draft\n-->\n" + LONG + b"- Last.\n"
    before, _ = blocks.differing(old, old.removesuffix(b"- Last.\n"))
    assert before.content == b"# Ops\n\n## Production\n- Depot 3999 has 27993 bays.\n- Last.\n"
    assert before.numbers[-1] == old.count(b"\n")


@pytest.mark.parametrize("opening", [b"## Closed\n", b"No longer true:\n", b"<!--\n", b"```\n"])
def test_a_line_that_changes_all_below_it_has_all_of_that_read(opening):
    old, new = b"## Open\n" + LONG, b"## Open\n" + opening + LONG
    assert b"Depot 3999 " in blocks.differing(old, new)[0].content and not blocks.only_adds(old, new)
