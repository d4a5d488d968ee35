from datetime import UTC, datetime

import pytest

from memconsole.files.formats import folders
from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File
from memconsole.loading import load

PASTED = """Here is what I remember about you:

```
[2026-03-09] - Drinks tea
[unknown] - Owns a bike
  and rides it to work
[Mar 9, 2026] – Lives in Porto
[03/04/2026] - Moved house
[2026-03-09] - Has a cat
```
"""


def test_an_openclaw_folder_is_dated_and_rated_and_its_dreams_are_skipped(tmp_path):
    contents = {
        "MEMORY.md": "- Vital <!-- importance: 9 -->\n- Plain\n\n<!-- importance: 2 -->\nTrivial.\n\nMiddling.\n"
        "<!-- importance: 5 -->\n\nUnrated.\n",
        "memory/2026-03-09-standup.md": "- Ana is out.\n",
        "DREAMS.md": "x",
        "memory/dreaming/light/2026-03-09.md": "x",
        "memory/.dreams/state.json": "{}",
        "logo.png": "x",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    reading = load.read(folders.collect(tmp_path))
    assert [(note.priority.name, note.metadata.get("importance")) for note in reading.notes[:5]] == [
        ("HIGH", 9), ("NORMAL", None), ("LOW", 2), ("NORMAL", 5), ("NORMAL", None),
    ]  # fmt: skip
    assert [note.observed_at for note in reading.notes[4:]] == [None, datetime(2026, 3, 9, tzinfo=UTC)]
    assert (reading.formats, list(reading.skipped)) == (
        ["OpenClaw"],
        ["DREAMS.md", "logo.png", "memory/dreaming/light/2026-03-09.md"],
    )
    assert load.read(folders.collect(tmp_path / "DREAMS.md")).notes[0].text.endswith("x")


def test_claude_code_feedback_is_a_rule_and_its_index_points_at_it():
    topic = (
        "---\nname: lint\ndescription: Lint first\ndate: 2026-03-09\ntags: [ci]\nmetadata:\n  type: feedback\n---\nOk."
    )
    found, index = (
        parse(File("lint.md", topic.encode())),
        parse(File("MEMORY.md", "- [Lint](lint.md) — first".encode())),
    )
    note = found.rows[0].note
    assert (found.format, note.type, note.tags, note.observed_at.day) == ("Claude Code", "rule", ["ci"], 9)
    assert (index.format, index.rows[0].note.metadata) == ("Claude Code", {"links_to": "lint.md"})


def test_an_ambiguous_date_in_front_matter_is_remarked_on_and_not_guessed():
    found = parse(File("a.md", b"---\ndate: 03/04/2026\n---\nTea."))
    assert found.rows[0].note.observed_at is None and "more than one date" in found.remarks[0].text


@pytest.mark.parametrize("name", ["chat.txt", "chat.md", "chat"])
def test_a_pasted_list_has_a_dated_note_on_each_line(name):
    found = parse(File(name, PASTED.encode()))
    assert (found.format, [remark.line for remark in found.remarks]) == ("pasted list", [1])
    assert [(row.line, row.note.text, row.note.observed_at and row.note.observed_at.day) for row in found.rows[:3]] == [
        (4, "Drinks tea", 9),
        (5, "Owns a bike and rides it to work", None),
        (7, "Lives in Porto", 9),
    ]
    assert "more than one date" in found.rows[3].refusal


def test_plain_text_is_one_note_a_line_and_a_bracket_need_not_be_a_date():
    found = parse(File("m.txt", b"Drinks tea\n- [OPS-1234] is closed\n[1.2.10] - Faster\n"))
    assert [row.note.text for row in found.rows] == ["Drinks tea", "[OPS-1234] is closed", "[1.2.10] - Faster"]


@pytest.mark.parametrize(
    ("name", "content", "format_"),
    [
        ("m.txt", '[{"text": "Tea."}]', "JSON"),
        ("m.json", '{"text": "Tea."}\n{"text": "Milk."}\n', "JSON Lines"),
        ("m.txt", "# Drinks\nTea.", "Markdown"),
        ("m.CSV.bak", "text\nTea.", "CSV"),
        ("m.md", "[A link](https://example.com/2026) to read.", "Markdown"),
    ],
)
def test_the_content_tells_the_format_where_the_name_does_not(name, content, format_):
    found = parse(File(name, content.encode()))
    assert found.format == format_ and found.rows and all(row.note for row in found.rows)
