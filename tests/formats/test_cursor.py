import pytest

from memconsole.core.notes import ScopeKey
from memconsole.files.formats import folders, layouts, outline
from tests.formats.reading import parsed, texts

RULE = "- Name dates in UTC.\n"


@pytest.mark.parametrize(
    ("front", "globs"),
    [
        ("description:\nglobs:\nalwaysApply:", None),
        ("description: \nglobs: \nalwaysApply: true", None),
        ("globs: *.py,**/*.pyi\nalwaysApply: false", "*.py,**/*.pyi"),
        ('globs: ["*.py", "*.pyi"]', "*.py, *.pyi"),
        ("globs:\n  - *.py\n  - '*.pyi'\nalwaysApply: false", "*.py, *.pyi"),
    ],
)
def test_front_matter_is_metadata_even_if_it_is_empty_or_no_yaml(front, globs):
    content = f"---\n{front}\n---\n{RULE}"
    found = parsed("time.mdc", content)
    (note,) = (row.note for row in found.rows)
    assert (found.format, note.type, note.text) == ("Cursor rules", "rule", "# time\nName dates in UTC.")
    assert note.metadata.get("globs") == globs
    assert outline.read(content).front_lines.stop == found.rows[0].line


@pytest.mark.parametrize("description", ['"Dates and times"', ">\n  Dates and\n  times", "Dates and times"])
def test_the_description_is_read_beside_globs_that_are_no_yaml(description):
    content = f"---\ndescription: {description}\nglobs: *.py\n---\n{RULE}"
    assert texts("time.mdc", content) == [f"# time\nDates and times\n\n{RULE.strip()}"]


def test_front_matter_stays_out_of_a_rule_file_that_is_a_dated_list():
    items = "".join(f"- [2025-03-{day}] Rule {day}.\n" for day in range(10, 20))
    assert len(texts("time.mdc", f"---\nalwaysApply: true\n---\n{items}")) == 10


def test_a_projects_rules_are_found_and_other_hidden_files_are_not(tmp_path):
    rules = [".cursor/rules/time.mdc", "web/.cursor/rules/forms/labels.mdc"]
    for name in [*rules, ".cursor/mcp.json", ".cursor/rules/.draft.mdc", ".git/a.md"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(RULE)
        assert folders.is_hidden(name) == (name not in rules)
    assert [file.name for file in folders.collect(tmp_path)] == rules


@pytest.mark.parametrize("front", ["description: Dates\nglobs: *.py\nalwaysApply: false", "description:\nglobs:"])
def test_a_folder_export_gives_the_rule_back(front):
    name, content = ".cursor/rules/time.mdc", f"---\n{front}\n---\n\n{RULE}"
    (row,) = parsed(name, content).rows
    filed = layouts.Filed(ScopeKey(), row.note.text, row.note.metadata, [(name, row.line)])
    assert dict(layouts.as_files([filed])) == {name: content}
