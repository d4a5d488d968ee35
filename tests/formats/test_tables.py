from datetime import UTC, datetime

import pytest

from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import DateOrder, FieldMap

CLEAN = (
    'id,text,user_id,date,confidence\n1,"Tea, no sugar",ana,2026-03-04,0.5\n2,"Says ""hi""\nfirst",bo,2026-12-25,1\n'
)
SEMICOLONS = (
    'id;text;user_id;date;confidence\n1;Tea, no sugar;ana;04.03.2026;0,5\n2;"Says ""hi""\nfirst";bo;25.12.2026;1\n'
)


def parsed(content, mapping=None, name="m.csv"):
    return parse(File(name, content.encode()), mapping)


def notes(content, mapping=None, name="m.csv"):
    return [
        (note.text, note.scope.user, note.observed_at, note.confidence, note.metadata) if (note := row.note) else row
        for row in parsed(content, mapping, name).rows
    ]


def test_a_table_keeps_ids_users_times_and_lines():
    assert notes(CLEAN) == [
        ("Tea, no sugar", "ana", datetime(2026, 3, 4, tzinfo=UTC), 0.5, {"id": "1"}),
        ('Says "hi"\nfirst', "bo", datetime(2026, 12, 25, tzinfo=UTC), 1.0, {"id": "2"}),
    ]
    assert [row.line for row in parsed(CLEAN + "3,Last,,,\n").rows] == [2, 3, 5]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "Note\nExported on Monday, by Ana\n\n" + CLEAN,
        "Memory,,,,\n,,,,\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace("id,text,user_id,date", "ID, Text ,User ID,DATE"),
        CLEAN.replace("2026-03-04", "3/4/2026").replace("2026-12-25", "12/25/2026"),
        CLEAN.replace("2026-03-04", "4 Mar 2026").replace("2026-12-25", "Fri Dec 25 2026 02:00:00 GMT+0200 (EET)"),
        CLEAN.replace("\n2,", "\nid,text,user_id,date,confidence\n2,"),
    ],
    ids="windows semicolons hint tabs title padded case american spelled joined".split(),
)
def test_the_way_a_table_is_saved_changes_nothing(saved):
    assert notes(saved) == notes(CLEAN)


def test_a_table_is_recognised_under_another_name():
    assert notes(SEMICOLONS, name="export.txt") == notes(CLEAN)


def test_a_title_above_the_header_is_remarked_on():
    assert [remark.line for remark in parsed("My notes\n" + CLEAN).remarks] == [1]


def test_a_date_that_reads_two_ways_needs_the_order():
    table = "text,date\nTea,03/04/2026\n"
    assert "give the date order" in parsed(table).rows[0].refusal
    assert [notes(table, FieldMap(date_order=order))[0][2].month for order in DateOrder] == [4, 3]
    mixed = parsed(table + "a,25/12/2026\nb,12/25/2026\n").rows
    assert [bool(row.note) for row in mixed] == [False, True, True]
    assert (
        "not a day-first date" in parsed("text,date\na,12/25/2026\n", FieldMap(date_order="day-first")).rows[0].refusal
    )


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("text,user_id\nTea, no sugar,ana\n", "Put quotes around"),
        ("text,user_id\nTotal: 1 row\n", "this row has 1"),
        ('text,user_id\n"Tea,ana\nMilk,bo\n', "Lines 2 to 3 are not CSV"),
        ("text,Text\na,b\n", "Two columns"),
        ("Drinks tea,ana\n", "no header"),
        ("lesson,who\nGo slowly,ana\n", "this row has 'lesson, who'"),
        ("text,date\nTea,46090\n", "not a date"),
        ("text,date\nTea,2026-03-09 10:00 IST\n", "time zone"),
        ("text,user_id\n,ana\n", "text is empty"),
    ],
)
def test_a_row_that_could_be_misread_is_refused(table, reason):
    (row,) = parsed(table).rows
    assert reason in row.refusal


def test_a_caller_learns_the_fields_and_can_map_them():
    table = "Title,Lesson,Who,When,Ref,Date\nPace,Go slowly.,ana,2026-03-09,chat 4,soon\n"
    found = parsed(table)
    assert (found.format, found.fields) == ("CSV", ["Title", "Lesson", "Who", "When", "Ref", "Date"])
    assert (found.mapping.text, found.mapping.time) == ((), "Date")
    note = parsed(table, FieldMap(("title", "lesson"), time="when", user="who", source="ref")).rows[0].note
    assert (note.text, note.scope.user, note.observed_at.day) == ("Pace\n\nGo slowly.", "ana", 9)
    assert ([source.ref for source in note.sources], note.metadata) == (["m.csv", "chat 4"], {"Date": "soon"})
    assert parsed(table, FieldMap(("lesson",), time="")).rows[0].note.observed_at is None
    assert "No row has 'usr'" in parsed(table, FieldMap(("lesson",), user="usr")).rows[0].refusal


def test_cells_become_tags_flags_and_metadata():
    note = parsed('text,tags,pinned,metadata\n\'=SUM is a formula,"b, a",TRUE,"{""k"": 1}"\n').rows[0].note
    assert (note.text, note.tags, note.pinned, note.metadata) == ("=SUM is a formula", ["a", "b"], True, {"k": 1})


@pytest.mark.parametrize("typed", ["about 0.9", "~0,9", "90 % sure"])
def test_a_confidence_is_read_from_among_words(typed):
    (row,) = parse(File("notes.csv", f'text,confidence\nThe van is blue.,"{typed}"\n'.encode())).rows
    assert row.note.confidence == 0.9


def test_a_workbook_is_refused_by_name_with_what_to_do():
    assert "notes.xlsx is a workbook" in str(parse(File("notes.xlsx", b"PK\x03\x04\xff")).rows)


@pytest.mark.parametrize("typed", ["#DIV/0!", "1/2"])
def test_a_confidence_that_is_no_figure_is_kept_as_metadata(typed):
    assert notes(f"text,confidence\nThe van is blue.,{typed}\n")[0][3:] == (1.0, {"confidence": typed})
