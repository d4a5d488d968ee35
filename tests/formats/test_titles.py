import pytest

from memconsole.files.formats.mapping import FieldMap
from tests.formats.reading import parsed, texts

TEXT = "Every spring, by Ardent."
TITLED = f"# Lift inspection\n{TEXT}"


@pytest.mark.parametrize(
    "title", ["title", "Subject", "NAME", "heading", "topic", "Task Name", "pageTitle", "question"]
)
@pytest.mark.parametrize("text", ["content", "Text", "body", "description", "answer"])
def test_a_title_heads_its_note(title, text):
    row = {title: "Lift inspection", text: TEXT}
    assert texts("a.json", [row]) == texts("a.json", row) == texts("a.jsonl", [row, row])[:1] == [TITLED]
    assert texts("a.csv", f"{title};{text}\nLift inspection;{TEXT}\n") == [TITLED]


@pytest.mark.parametrize(
    "document",
    [
        [{"id": "m1", "memory": TEXT, "user_id": "ana", "metadata": {"title": "Lift inspection"}}],
        [{"namespace": ["ana"], "key": "k", "value": {"title": "Lift inspection", "content": TEXT}}],
        {"Lift inspection": {"text": TEXT}},
        {"n1": {"title": "Lift inspection", "body": TEXT}},
        [{"name": "Lift inspection", "title": "lift inspection", "text": TEXT}],
    ],
    ids=["metadata", "langgraph", "key", "keyed", "twice"],
)
def test_a_title_is_found_where_exports_keep_it(document):
    assert texts("a.json", document) == [TITLED]


def test_several_titles_and_the_texts_own_heading_make_a_path():
    row = {"title": "Lift", "topic": "Upkeep", "text": "## Cables\nNew in May."}
    assert texts("a.json", [row]) == ["# Upkeep › Lift › Cables\nNew in May."]


@pytest.mark.parametrize("title", ["Every spring", "Every spr…", TEXT, "", None, "n/a"])
def test_a_title_that_adds_nothing_is_not_repeated(title):
    assert texts("a.json", [{"title": title, "text": TEXT}]) == [TEXT]


@pytest.mark.parametrize("name", ["user_name", "username", "modelName", "File Name", "created_by_name"])
def test_who_wrote_or_keeps_a_record_is_no_title(name):
    assert texts("a.json", [{name: "bo", "text": TEXT}]) == [TEXT]


def test_the_title_stays_in_the_metadata():
    assert parsed("a.json", [{"title": "Lift", "text": TEXT}]).rows[0].note.metadata == {"title": "Lift"}


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        (FieldMap(title="job"), TITLED),
        (FieldMap(title=""), TEXT),
        (FieldMap(user="name"), TEXT),
        (FieldMap(text=("name", "text")), f"Bo\n\n{TEXT}"),
    ],
)
def test_the_mapping_decides_which_field_is_the_title(mapping, expected):
    assert texts("a.json", [{"name": "Bo", "job": "Lift inspection", "text": TEXT}], mapping) == [expected]


def test_a_row_with_a_title_and_unknown_fields_is_still_refused():
    (refusal,) = texts("a.json", [{"title": "Lift", "cause": "Rust", "notes_seen": ["a"], "remedy": "Oil"}])
    assert "Name the text field" in refusal
