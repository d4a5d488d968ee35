import pytest

from memconsole.core.notes import ScopeKey
from memconsole.files.formats import layouts
from tests.formats.reading import parsed, texts

ENTRIES = ["The lift is slow.", "It rains in the yard", "Marek has the keys."]


@pytest.mark.parametrize("name", ["MEMORY.md", "memory.txt", "memory"])
@pytest.mark.parametrize("between", ["\n§\n", "\n\n§\n\n", "\r\n§\r\n", "\n  § \n", "\n§\n§\n"])
@pytest.mark.parametrize("around", ["{}", "§\n{}\n§\n"])
def test_each_entry_is_one_note(name, between, around):
    assert texts(name, around.format(between.join(ENTRIES))) == ENTRIES


@pytest.mark.parametrize("name", ["MEMORY.md", "memory.txt"])
def test_an_entry_of_several_lines_stays_whole_and_has_its_line(name):
    entries = ["The kiln.\nIt is old.\n\nBo mends it.", "Never:\n- fly\n- drive", "- tea\n- milk", "Done:", "Last."]
    found = parsed(name, "\n§\n".join(entries))
    assert [(row.line, row.note.text) for row in found.rows] == list(zip([1, 6, 10, 13, 15], entries, strict=True))
    assert not found.remarks


@pytest.mark.parametrize("text", ["The lease follows § 535.", "§ 12 forbids pets.", "Write:\n\n```\na\n§\nb\n```"])
def test_the_sign_in_a_sentence_or_in_code_separates_nothing(text):
    assert texts("MEMORY.md", text) == [text]
    assert texts("MEMORY.md", f"{text}\n§\nLast.") == [text, "Last."]


def test_a_heading_ends_with_its_entry_and_the_title_does_not():
    content = "# Studio\n## Kiln\nIt is old.\n\nBo mends it.\n§\nThe lift is slow."
    assert texts("MEMORY.md", content) == ["# Studio › Kiln\nIt is old.\n\nBo mends it.", "# Studio\nThe lift is slow."]


def test_a_heading_that_is_an_entry_by_itself_heads_the_next():
    assert texts("MEMORY.md", "## Never\n§\nFly.\n§\nDrive.") == ["# Never\nFly.", "# Never\nDrive."]


@pytest.mark.parametrize("entry", ["## Kiln\nIt is old.\n## Lift\nIt is slow.", "## Never fly\n## Never drive"])
def test_an_entry_of_several_sections_keeps_all_their_headings(entry):
    assert texts("MEMORY.md", f"First.\n§\n{entry}") == ["First.", entry]


def test_an_entry_has_its_own_date():
    dated, other = parsed("MEMORY.md", "2025-03-09\nThe lift is slow.\n§\nMarek has the keys.").rows
    assert (dated.note.observed_at.day, other.note.observed_at) == (9, None)


def test_the_sign_separates_entries_inside_a_record_and_a_block():
    joined = "\n§\n".join(ENTRIES)
    assert texts("a.json", [{"content": joined}]) == ENTRIES
    assert texts("a.af", {"blocks": [{"label": "yard", "value": joined}]}) == [f"# yard\n{one}" for one in ENTRIES]


@pytest.mark.parametrize("name", ["MEMORY.md", "USER.md"])
@pytest.mark.parametrize("title", ["", "# Studio\n\n"])
def test_a_folder_export_writes_the_signs_again(name, title):
    content = f"{title}The lift is slow.\n§\n## Kiln\nIt is old.\n\nBo mends it.\n§\nNever:\n- fly\n- drive\n"
    rows = parsed(name, content).rows
    filed = [layouts.Filed(ScopeKey(), row.note.text, row.note.metadata, [(name, row.line)]) for row in rows]
    assert dict(layouts.as_files(filed)) == {name: content}
