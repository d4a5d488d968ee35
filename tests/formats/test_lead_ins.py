"""Each item of a list keeps the line that introduces it, and what comes after the list does not get it."""

import pytest

from tests.formats.reading import parsed, texts

AFTER = "The van is blue."
LISTS = {
    "dashes": "Never feed the goats:\n- yew\n- ivy",
    "a gap": "Never feed the goats:\n\n* yew\n* ivy",
    "spaced out": "Never feed the goats:\n\n- yew\n\n- ivy",
    "numbers": "Never feed the goats:\n1. yew\n2. ivy",
    "numbers in brackets": "Never feed the goats:\n\n(1) yew\n(2) ivy",
    "letters": "Never feed the goats:\na) yew\nb) ivy",
    "dots": "Never feed the goats:\n\n• yew\n\n• ivy",
    "symbols": "Never feed the goats:\n❌ yew\n❌ ivy",
    "boxes": "Never feed the goats:\n- [ ] yew\n- [ ] ivy",
    "two kinds of bullet": "Never feed the goats:\n- yew\n* ivy",
    "no bullets": "Never feed the goats:\nYew\nIvy",
    "indented": "Never feed the goats:\n  yew\n  ivy",
    "indented after a gap": "Never feed the goats:\n\n\t- yew\n\t- ivy",
    "nested": "Never feed the goats:\n- Trees\n  - yew\n- Climbers:\n  - ivy",
    "under an item": "- Never feed the goats:\n  - yew\n  - ivy",
    "under an item after a gap": "- Never feed the goats:\n\n  - yew\n\n  - ivy",
    "beside an item": "- Never feed the goats:\n- yew\n- ivy",
    "wrapped": "Never feed the goats:\n- yew, whether fresh\nor dried\n- ivy",
    "bold": "**Never feed the goats:**\n- yew\n- ivy",
    "italic": "_Never feed the goats:_\n- yew\n- ivy",
    "wide colon": "Never feed the goats：\n- yew\n- ivy",
    "no colon": "Plants that the goats must never eat\n- yew\n- ivy",
    "a full stop": "Never feed the goats any of the following.\n\n1. yew\n2. ivy",
    "a question": "What must the goats never eat?\n- yew\n- ivy",
    "two sentences": "Never feed the goats these. The vet listed them:\n- yew\n- ivy",
    "dated": "Never feed the goats:\n- 2025-03-09: yew\n- 2025-04-01: ivy",
    "dated paragraphs": "Never feed the goats:\n\n2025-03-09: yew\n\n2025-04-01: ivy",
    "dated in brackets": "Never feed the goats:\n[2025-03-09] - yew\n[2025-04-01] - ivy",
}


def having(found, word):
    return [text for text in found if word in text.lower()]


@pytest.mark.parametrize("name", ["notes.txt", "notes.md"])
@pytest.mark.parametrize("content", LISTS.values(), ids=LISTS)
def test_every_item_keeps_its_lead_in(name, content):
    found = texts(name, f"{content}\n\n{AFTER}\n")
    for item in ("yew", "ivy"):
        assert having(found, item) and having(found, item) == having(having(found, item), "never")
    assert found[-1] == AFTER


@pytest.mark.parametrize("name", ["notes.txt", "notes.md"])
@pytest.mark.parametrize("lead_in", ["Never call:", "Never call these. They asked us:", "**Never call:**"])
def test_a_long_list_keeps_its_lead_in_to_the_end(name, lead_in):
    items = "".join(f"{'-*'[n // 20]} Customer number {n} at the old depot by the river\n" for n in range(40))
    found = texts(name, f"{lead_in}\n{items}")
    assert len(found) == 40 and all(text.startswith("# Never call") for text in found)


def test_a_list_goes_on_after_code_that_is_not_indented():
    found = texts("notes.md", "Never run:\n- This one\n```\nrm -r data\n```\n- The old importer\n")
    assert found[-1] == "# Never run\nThe old importer"


def test_each_list_of_a_text_file_has_its_own_lead_in():
    content = "Likes tea\nNever:\n- fly\nAlways:\n- take the train\nOwns a bike\n"
    assert texts("a.txt", content) == ["Likes tea", "# Never\nfly", "# Always\ntake the train", "Owns a bike"]


def test_lists_under_one_lead_in_all_keep_it():
    content = "Never do these:\nAt the kiln:\n- open it hot\n\nIn the yard:\n- hose the clay\n"
    assert texts("a.txt", content) == [
        "# Never do these › At the kiln\nopen it hot",
        "# Never do these › In the yard\nhose the clay",
    ]


@pytest.mark.parametrize("name", ["notes.txt", "notes.md"])
def test_a_blank_in_a_form_introduces_nothing(name):
    assert texts(name, "- Pronouns:\n- Zone: UTC\n") == ["Pronouns:", "Zone: UTC"]


def test_a_dated_line_without_a_colon_heads_no_items():
    assert texts("a.txt", "[2025-03-09] - Likes tea\n- Owns a bike\n- Rows\n") == ["Likes tea", "Owns a bike", "Rows"]


def test_an_item_heads_the_next_even_if_that_has_a_list_of_its_own():
    assert texts("notes.md", "- Never feed:\n- Trees\n  - 2025-03-09 yew\n") == ["# Never feed › Trees\n2025-03-09 yew"]


def test_an_empty_list_does_not_head_the_next():
    assert texts("a.txt", "Dislikes:\nLikes:\n- tea\n") == ["Dislikes:", "# Likes\ntea"]


@pytest.mark.parametrize("name", ["notes.txt", "notes.md"])
def test_a_whole_sentence_above_a_list_stays_a_note(name):
    assert texts(name, f"{AFTER}\n- Likes tea\n- Owns a bike\n") == [AFTER, "Likes tea", "Owns a bike"]


@pytest.mark.parametrize("marks", [("1.", "2."), ("[2025-03-09] -", "[2025-04-01] -")])
def test_a_list_under_an_item_ends_at_the_next_item(marks):
    assert texts("a.txt", "{} Never:\n- fly\n{} Likes tea".format(*marks)) == ["# Never\nfly", "Likes tea"]


def test_sections_under_a_lead_in_keep_it():
    content = f"## Rules\nNever do these:\n### Kiln\n- open it hot\n### Yard\n- hose the clay\n## Van\n{AFTER}"
    assert texts("notes.md", content)[1:] == [
        "# Rules › Never do these › Kiln\nopen it hot",
        "# Rules › Never do these › Yard\nhose the clay",
        f"# Van\n{AFTER}",
    ]


def test_a_lead_in_keeps_its_own_line():
    first, second = parsed("a.txt", "Never:\n\n- fly\n- drive\n").rows
    assert [passage.lines for passage in first.passages] == [(1,), (3,)] and second.line == 4


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", ["Never feed:", "yew", "ivy"]),
        ("a.json", {"Never feed:": ["yew", "ivy"]}),
        ("a.json", {"Never_feed": ["yew", "ivy"], "tags": ["goats"]}),
        ("a.json", {"Never feed": [{"text": "yew"}, {"text": "ivy"}]}),
        ("a.json", {"title": "Never feed", "items": ["yew", "ivy"]}),
        ("a.json", [{"heading": "Never feed:", "plants": ["yew", "ivy"]}]),
        ("a.json", {"sections": [{"name": "Never feed", "rules": [{"text": "yew"}, {"text": "ivy"}]}]}),
        ("a.json", [{"text": "Never feed:", "plants": ["yew", "ivy"], "tags": ["goats"]}]),
        ("a.json", [{"title": "Never feed", "content": ["yew", "ivy"]}]),
        ("a.json", [{"title": "Never feed", "description": "The vet says so.", "items": ["yew", "ivy"]}]),
        ("a.json", [{"memory": "Never feed:\n- yew\n- ivy"}]),
        ("a.json", [{"namespace": ["ana"], "key": "k", "value": {"content": "Never feed:", "plants": ["yew", "ivy"]}}]),
        ("a.jsonl", [{"id": 1, "text": "Never feed:"}, {"id": 2, "text": "- yew"}, {"id": 3, "text": "- ivy"}]),
        ("a.jsonl", [{"type": "entity", "name": "Goats", "observations": ["Never feed:", "yew", "ivy"]}]),
        ("a.csv", "text\nNever feed:\n1. yew\n2. ivy\n"),
        ("a.csv", 'id,text\n1,"Never feed:\n- yew\n- ivy"\n'),
        ("a.csv", 'title,text\nNever feed,"[""yew"", ""ivy""]"\n'),
        ("a.af", {"blocks": [{"label": "goats", "value": "Never feed:\n" + "- yew and ivy, in any form\n" * 99}]}),
    ],
)
def test_a_list_in_records_keeps_its_lead_in(name, content):
    found = texts(name, content)
    assert having(found, "yew") and having(found, "ivy") and found == having(found, "never feed")


def test_a_record_that_ends_in_a_colon_does_not_head_other_records():
    rows = [{"id": 1, "text": "Ana wrote:"}, {"id": 2, "text": AFTER}]
    assert texts("a.json", rows) == ["Ana wrote:", AFTER]


def test_a_lead_in_does_not_reach_another_users_rows():
    assert texts("a.csv", "user,text\nana,Never feed:\nbo,- yew\n") == ["Never feed:", "- yew"]
