"""Every word of a file is in a note, or is reported as skipped."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from memconsole.core.notes import ScopeKey
from memconsole.files.formats import files, folders, writers
from memconsole.files.formats.folders import File


def parsed(text):
    return files.parse(File("MEMORY.md", text.encode()))


def texts(text):
    return [row.note.text for row in parsed(text).rows]


OPENINGS = ["", "", "- ", "  - ", "1. ", "# ", "## ", "> ", "    ", "| a | b | ", "<!-- ", "- <!-- ", "**", "[x]: "]
OPENINGS += ["2025-03-09: ", "- 2025-03-09: ", "  - 2025-04-01 ", "• "]
ENDINGS = ["", "", ".", ":", " -->", " |", "**", "\n", "\n```", "\n---", "\n|---|---|", "\n§"]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(ENDINGS)), min_size=1, max_size=10))
def test_every_word_is_in_a_note_or_on_a_line_that_is_reported(shapes):
    text = "\n".join(f"{opening}w{number}x{ending}" for number, (opening, ending) in enumerate(shapes))
    found = parsed(text)
    read = " ".join(row.note.text for row in found.rows if row.note)
    reported = {remark.line for remark in found.remarks if "skipped" in remark.text}
    comments = {remark.line for remark in found.remarks if "comment" in remark.text}
    for number, line in enumerate(text.split("\n"), start=1):
        is_in_a_comment = any(
            "-->" not in "\n".join(text.split("\n")[start - 1 : number - 1]).rpartition("<!--")[2]
            for start in comments
            if start < number
        )
        assert all(word in read for word in re.findall(r"w\d+x", line)) or number in reported or is_in_a_comment


def test_comment_marks_in_different_items_hide_nothing():
    notes = ["A comment opens with <!-- in HTML.", "The van is blue.", "It closes with --> again."]
    assert texts("".join(writers.as_markdown((ScopeKey(), note) for note in notes))) == notes


def test_a_real_comment_is_skipped_and_reported():
    found = parsed("- The van is blue.\n\n<!--\n- The lift is slow.\n-->\n")
    assert len(found.rows) == 1 and list(map(str, found.remarks)) == ["MEMORY.md:3: A comment was skipped."]


def nested(levels):
    return "".join(f"{'  ' * level}- level {level}\n" for level in range(levels)) + "\n## Later\nThe van is blue.\n"


def test_a_deep_list_hides_nothing():
    assert texts(nested(11))[-1] == "# Later\nThe van is blue."


def test_a_list_past_the_limit_refuses_the_file():
    assert "nested over 74 levels" in parsed(nested(80)).rows[0].refusal


def test_openclaws_dreaming_blocks_are_not_memory():
    block = (
        "<!-- openclaw:dreaming:light:start -->\n- Candidate: The lift is slow.\n<!-- openclaw:dreaming:light:end -->"
    )
    text = f"- The van is blue.\n\n## Light Sleep\n{block}\n"
    assert texts(text) == ["The van is blue."] and "OpenClaw generated" in parsed(text).remarks[0].text


def test_a_linked_folder_is_read_and_a_broken_or_circular_link_is_listed(tmp_path):
    memory, elsewhere = tmp_path / "memory", tmp_path / "elsewhere"
    for folder in (memory, elsewhere):
        folder.mkdir()
    (elsewhere / "van.md").write_text("The van is blue.")
    for name, target in (("linked", elsewhere), ("broken.md", tmp_path / "nothing"), ("loop", memory)):
        (memory / name).symlink_to(target)
    found = {file.name: bool(file.why_skipped) for file in folders.collect(memory)}
    assert found == {"linked/van.md": False, "broken.md": True, "loop": True}
    assert list(folders.fingerprint(memory)) == [memory / "linked" / "van.md"]
