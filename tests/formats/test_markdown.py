import pytest

from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File

GUIDE = """# Shop

## Payments
- Refunds take five days
- **Cards**:
  - Visa only

Deploy with:

```
make ship
```

**Why:** it also migrates.

| Plan | Seats |
|---|---|
| Team | 10 |

## Never deploy on Fridays
"""


def notes(content, name="MEMORY.md"):
    rows = parse(File(name, content if isinstance(content, bytes) else content.encode())).rows
    return [(row.line, row.note.text if row.note else row.refusal) for row in rows]


def test_notes_keep_their_heading_and_line_and_what_they_depend_on():
    assert notes(GUIDE) == [
        (4, "# Shop › Payments\nRefunds take five days"),
        (5, "# Shop › Payments\n**Cards**:\n- Visa only"),
        (8, "# Shop › Payments\nDeploy with:\n\n```\nmake ship\n```\n\n**Why:** it also migrates."),
        (18, "# Shop › Payments\nPlan: Team; Seats: 10"),
        (20, "# Shop\nNever deploy on Fridays"),
    ]


@pytest.mark.parametrize(
    "saved",
    [GUIDE.replace("\n", "\r\n").encode(), GUIDE.encode("utf-8-sig"), GUIDE.replace("\n- ", "\n*\xa0").encode()],
    ids=["crlf", "bom", "stars"],
)
def test_the_way_a_file_is_saved_changes_nothing(saved):
    assert notes(saved) == notes(GUIDE)


def test_a_topic_file_is_one_note_even_if_its_front_matter_is_not_quite_yaml():
    content = "---\nname: lint\ndescription: Rule: lint first\n---\nCI is slow.\n\n**Why:** minutes cost money.\n"
    assert notes(content) == [(1, "# lint\nRule: lint first\n\nCI is slow.\n\n**Why:** minutes cost money.")]


def test_a_file_without_a_title_is_named_after_the_file():
    assert notes("Runs on port 80.", "staging.md") == [(1, "# staging\nRuns on port 80.")]


def test_a_long_list_takes_its_lead_in_as_a_heading():
    items = "".join(f"- Customer number {n} has asked us not to call them before noon\n" for n in range(20))
    assert notes(f"Do not call early:\n{items}")[0] == (
        2,
        "# Do not call early\nCustomer number 0 has asked us not to call them before noon",
    )


def test_comments_are_left_out_and_an_opening_rule_is_not_front_matter():
    assert notes("---\nKeep this.\n\n---\n<!-- hidden\n-->\nAnd `<!-- this -->`.") == [
        (2, "Keep this."),
        (7, "And `<!-- this -->`."),
    ]


def test_deep_nesting_loses_no_text():
    content = "".join(f"{'  ' * depth}- level{depth}\n" for depth in range(60))
    assert "level59" in notes(content)[0][1]


def test_what_cannot_be_read_is_refused_with_its_line():
    assert "not UTF-8" in notes("ok\n\ncafé".encode("latin-1"))[0][1]
    assert notes("ok\n\n" + "x" * 20_001)[1] == (3, "The note has 20,001 characters, and the limit is 20,000.")
