import json
from datetime import UTC, datetime

import pytest

from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File
from memconsole.files.formats.mapping import FieldMap


def rows(*lines, text_field=None):
    content = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return parse(File("m.jsonl", content.encode()), FieldMap.of(text_field)).rows


def test_known_fields_are_read_in_any_spelling_and_the_rest_is_kept():
    (row,) = rows("", {"Memory": "Tea.", "Created At": "9 March 2026", "userId": 7, "Type": "Rule", "mood": "ok"})
    note = row.note
    assert (row.line, note.text, note.scope.user, note.type) == (2, "Tea.", "7", "rule")
    assert (note.observed_at, note.metadata) == (datetime(2026, 3, 9, tzinfo=UTC), {"mood": "ok"})
    assert (note.sources[0].ref, note.sources[0].line) == ("m.jsonl", 2)


@pytest.mark.parametrize("when", ["2026-03-09T01:00:00+01:00", "2026/03/09", "Mar 9, 2026", 1773014400, 1773014400000])
def test_dates_in_their_usual_spellings(when):
    assert rows({"text": "Tea.", "ts": when})[0].note.observed_at == datetime(2026, 3, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({"text": "a", "date": "03/04/2026"}, "more than one date"),
        ({"text": "a", "date": "March 9"}, "more than one date"),
        ({"text": "a", "date": "soon"}, "not a date"),
        ({"lesson": "a"}, "this row has 'lesson'"),
        ({"text": 5}, "not a string"),
        ({"text": "a\u0000"}, "NUL"),
        ('{"text": "a"', "Not JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "a", "x": NaN}', "NaN"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_is_refused_and_its_neighbours_are_not(line, reason):
    bad, good = rows(line, {"text": "Fine."})
    assert reason in bad.refusal
    assert good.note.text == "Fine."


def test_a_json_document_is_read_whatever_its_name():
    (row,) = rows(json.dumps([{"text": "a", "tags": ["b"]}], indent=1))
    assert (row.line, row.note.text, row.note.tags) == (2, "a", ["b"])


def test_the_text_field_can_be_named():
    assert rows({"lesson": "Go slowly.", "text": "no"}, text_field="lesson")[0].note.text == "Go slowly."
