import pytest

from memconsole.files.formats.mapping import DateOrder, FieldMap
from tests.formats.reading import parsed, texts

BOTH = pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
SPELLINGS = [
    "2025-03-19", "2025/3/19", "2025.03.19", "19 March 2025", "19th of March, 2025", "March 19, 2025", "Mar. 19 2025",
    "Wed, 19 Mar 2025", "Wednesday, March 19th, 2025", "19-Mar-2025", "19.03.2025", "19/03/2025", "3/19/2025",
    "19 Mar '25", "March 19, ’25", "19-Mar-25", "2025-Mar-19",
    "2025年3月19日", "2025-03-19 (Wed)", "2025-03-19T00:00:00Z",
]  # fmt: skip


def days(name, content, mapping=None, shown="%Y-%m-%d"):
    """Of the notes about the lift."""
    notes = (row.note for row in parsed(name, content, mapping).rows if "lift" in row.note.text)
    return [note.observed_at and f"{note.observed_at:{shown}}" for note in notes]


@BOTH
@pytest.mark.parametrize("date", SPELLINGS)
def test_a_date_in_any_spelling_dates_what_is_under_it_or_after_it(name, date):
    for shape in ("## {}\n\n- The lift broke.", "{}\n- The lift broke.", "- {}: the lift broke."):
        assert days(name, shape.format(date)) == ["2025-03-19"]


@pytest.mark.parametrize(
    "heading",
    ["[{}] Repairs", "Repairs ({})", "Session 4 — {}", "Notes from the {} meeting", "**{}**", "2025-03-01 to {}"],
)
def test_a_heading_has_its_date_anywhere_and_passes_it_down(heading):
    content = f"## {heading.format('2025-03-19')}\nThe lift broke.\n### Why\nThe lift is old.\n## Else\nOne lift."
    assert days("notes.md", content) == ["2025-03-19", "2025-03-19", None]


@BOTH
@pytest.mark.parametrize(
    "item",
    ["[{}] The lift broke.", "**{}** — The lift broke.", "**{}:** The lift broke.", "({}) The lift broke.",
     "{} the lift broke", "`{}` The lift broke.", "[x] {}: The lift broke.", "On {}, the lift broke.",
     "The lift broke. ({})", "The lift broke [{}]", "The lift broke (added {}).", "The lift broke. — {}",
     "Repairs ({}): the lift broke.", "The lift broke.\n  Date: {}"],
)  # fmt: skip
def test_an_items_own_date_is_for_that_item_alone(name, item):
    content = f"- {item.format('2025-03-19')}\n- The lift is old.\n"
    assert days(name, content) == ["2025-03-19", None]


@BOTH
@pytest.mark.parametrize(
    "content",
    ["- The lift is inspected on 2025-03-19.", "- 19 March 2025 is the lift's last day.", "- lift due: 2025-03-19",
     "## Due by 2025-03-19\n- Oil the lift.", "## v2025.3.19\n- A new lift.", "- May 3 people use the lift?",
     "- 10.1.2025.4 is the lift's address.", "- See the [lift](2025-03-19)"],
)  # fmt: skip
def test_a_date_that_is_part_of_the_fact_dates_nothing(name, content):
    assert days(name, content) == [None]


@BOTH
@pytest.mark.parametrize(
    "content",
    [
        "Repairs:\n1. {}: lift oiled\n2. {}: lift painted",
        "- Repairs\n  - {}: lift oiled\n  - {}: lift painted",
        "- {}\n  - lift oiled\n- {}\n  - lift painted",
        "{} - lift oiled\n{} - lift painted",
        "Repairs:\n\n{} - lift oiled\n\n{} - lift painted",
        "{}\nThe lift was oiled.\n{}\nThe lift was painted.",
        "**{}**\n- lift oiled\n\n**{}**\n- lift painted",
        "{}:\n\nThe lift was oiled.\n\n{}:\n\nThe lift was painted.",
        "## Oil\n**Date:** {}\n\nThe lift was oiled.\n\n## Paint\n- Date: {}\n- The lift was painted.",
        "| Date | Work |\n|---|---|\n| {} | lift oiled |\n| {} | lift painted |",
        "---\ndescription: Repairs\nupdated: 2025-12-01\n---\n## {}\nThe lift was oiled.\n## {}\nThe lift was painted.",
        "{}\n----------\nThe lift was oiled.\n\n{}\n----------\nThe lift was painted.",
    ],
)
def test_entries_of_two_days_are_never_one_note(name, content):
    assert days(name, content.format("2025-06-02", "2025-03-19")) == ["2025-06-02", "2025-03-19"]


def test_the_nearest_date_wins():
    content = "The lift.\n## 2025-02-01\n- A lift.\n- 2025-03-01: A lift.\n### 2025-04-01\nA lift."
    assert days("2025-01-01.md", content) == ["2025-01-01", "2025-02-01", "2025-03-01", "2025-04-01"]


def test_a_date_anywhere_in_the_files_name_counts_after_the_front_matter():
    assert days("standup_2025-03-19.md", "The lift broke.") == ["2025-03-19"]
    assert days("standup_2025-03-19.md", "---\ndate: 2025-04-01\n---\nThe lift broke.") == ["2025-04-01"]


@pytest.mark.parametrize(
    "stamp", ["2025-03-19 14:30", "[2025-03-19-143000]", "March 19, 2025 at 2:30 PM", "2025-03-19T16:30+02:00",
              "2025-03-19 14:30-15:00"],
)  # fmt: skip
def test_the_time_of_day_is_kept(stamp):
    assert days("notes.md", f"## {stamp}\nThe lift broke.", shown="%d %H:%M") == ["19 14:30"]


def test_a_month_is_its_first_day_and_lends_its_year():
    content = "## March 2025\n- The lift is old.\n- Mar 19: the lift broke.\n### 21 March\nThe lift works."
    assert days("notes.md", content) == ["2025-03-01", "2025-03-19", "2025-03-21"]


@pytest.mark.parametrize(
    ("date", "reason"), [("03/04/2025", "more than one date"), ("March 19", "no year"), ("2025-02-31", "not a date")]
)
def test_a_date_that_cannot_be_read_is_remarked_on_once_and_not_guessed(date, reason):
    content = f"## {date}\n- The lift broke.\n- The lift is old.\n"
    (remark,) = parsed("notes.md", content).remarks
    assert days("notes.md", content) == [None, None] and reason in remark.text


def test_the_order_of_day_and_month_comes_from_other_dates_or_the_option():
    content = "## 03/04/2025\nThe lift broke.\n"
    assert days("notes.md", f"{content}## 25/12/2025\nShut.") == ["2025-04-03"]
    assert days("notes.md", content, FieldMap(date_order=DateOrder.MONTH_FIRST)) == ["2025-03-04"]


@BOTH
def test_without_times_the_notes_are_the_same(name):
    content = "Repairs:\n- 2025-03-19: lift oiled\n- 2025-06-02: lift painted\n"
    assert days(name, content, FieldMap(time="")) == [None, None]
    assert texts(name, content, FieldMap(time="")) == texts(name, content)
