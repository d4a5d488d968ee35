import json
from datetime import UTC, datetime

import pytest

from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File

MARCH_9 = datetime(2026, 3, 9, tzinfo=UTC)
MEM0 = [
    {"id": "m1", "memory": "Drinks tea", "user_id": "ana", "run_id": "r7", "metadata": None, "categories": ["food"],
     "created_at": "2026-01-01T00:00:00Z", "updated_at": "2026-03-08T16:00:00-08:00", "expiration_date": "2027-01-01"},
    {"id": "m2", "memory": "Owns a bike", "agent_id": "coach", "metadata": {"id": 4}, "categories": None,
     "created_at": "2026-03-09T05:30:00+05:30", "updated_at": None},
]  # fmt: skip


def parsed(document, name="export.json"):
    text = document if isinstance(document, str) else json.dumps(document, indent=1)
    return parse(File(name, text.encode()))


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def texts(found):
    return [row.note.text if row.note else row.refusal for row in found.rows]


@pytest.mark.parametrize(
    "document",
    [{"count": 2, "results": MEM0}, MEM0, lines(*MEM0), {"data": {"memories": MEM0}}, json.dumps(json.dumps(MEM0)),
     lines({"results": MEM0[:1]}, {"results": MEM0[1:]}), "".join(json.dumps(row, indent=1) for row in MEM0)],
    ids="results list lines nested string pages jq".split(),
)  # fmt: skip
def test_mem0_keeps_ids_users_times_and_expiry(document):
    found = parsed(document)
    tea, bike = (row.note for row in found.rows)
    assert (found.format, tea.text, tea.tags) == ("Mem0", "Drinks tea", ["food"])
    assert (tea.scope.named(), bike.scope.named()) == ({"user": "ana", "project": "r7"}, {"agent": "coach"})
    assert (tea.observed_at, bike.observed_at, tea.sources[0].ref) == (MARCH_9, MARCH_9, "export.json#m1")
    assert (tea.expires_at.isoformat(), tea.metadata["run_id"]) == ("2027-01-01T23:59:59.999999+00:00", "r7")
    assert (bike.metadata["id"], bike.metadata["metadata.id"]) == ("m2", 4)


def test_each_row_of_a_document_has_its_own_line_and_its_own_fate():
    found = parsed('{"next": "p2", "relations": [{"a": 1}],\n"results": [\n{"text": "a"},\n7,\n\n{"text": ""},\n"b"]}')
    assert [(row.line, bool(row.note)) for row in found.rows] == [(3, True), (4, False), (6, False), (7, True)]
    assert "one page" in found.remarks[0].text and "'relations' was not read" in found.remarks[1].text


@pytest.mark.parametrize(
    ("document", "line", "reason"),
    [
        ('{"results": [\n{"text": "a"},\n{"text": "b"}\n', 4, "None of the file was read"),
        ('[{"text": "a"},\n{"text": "b"},]', 2, "Not JSON"),
        ('{"a": [{"text": "x"}], "b": [{"text": "y"}]}', 1, "which list holds the memories: a, b"),
        ('{"text": "a", "text": "b"}', 1, "given twice"),
        ('{"text": "a", "user_id": ["x", "y"]}', 1, "neither a string nor a number"),
    ],
)
def test_json_that_could_be_misread_is_refused(document, line, reason):
    (row,) = parsed(document).rows
    assert row.line == line and reason in row.refusal


def test_records_keyed_by_their_ids():
    assert parsed({"a1": {"text": "Tea."}, "a2": {"text": "Milk."}}).rows[1].note.metadata == {"id": "a2"}


def test_graphiti_keeps_when_a_fact_was_true():
    fact = {"uuid": "f1", "fact": "Ana works at Birch", "created_at": "2026-06-01T00:00:00Z", "group_id": "g"}
    ended = {**fact, "valid_at": "2026-03-09", "invalid_at": "2026-04-01T00:00:00Z", "expired_at": "2026-07-01"}
    found = parsed({"facts": [ended, {**fact, "expired_at": "2026-07-01"}, {**fact, "invalid_at": None}]})
    notes = [row.note for row in found.rows]
    assert (found.format, notes[0].observed_at, notes[0].scope.project) == ("Graphiti or Zep", MARCH_9, "g")
    assert [str(note.valid_until or "")[:10] for note in notes] == ["2026-04-01", "2026-07-01", ""]


def test_an_mcp_graph_has_a_note_for_each_observation_and_relation():
    ana = {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Plays cello", "Drinks tea"]}
    relation = {"type": "relation", "from": "Ana", "to": "Birch", "relationType": "works_at"}
    birch = {**ana, "name": "Birch", "entityType": "firm", "observations": []}
    expected = ["# Ana (person)\nPlays cello", "# Ana (person)\nDrinks tea", "Birch (firm)", "Ana works at Birch"]
    found = parsed(lines({"type": "_marker"}, ana, birch, relation, {"type": "relation", "relationType": "x"}))
    assert (found.format, found.remarks[0].line) == ("MCP memory server", 1)
    assert texts(found) == [*expected, "A relation needs from, relationType and to."]
    assert texts(parsed({"entities": [ana, birch], "relations": [relation]})) == expected


def test_langgraph_values_in_their_usual_shapes():
    values = [
        {"content": "Drinks tea"},
        {"kind": "Memory", "content": {"content": "Owns a bike"}},
        {"kind": "Triple", "content": {"subject": "Ana", "predicate": "manages", "object": "Bo", "context": None}},
        {"name": "Ana", "languages": ["Dutch", "French"]},
    ]
    item = {"namespace": ["memories", "ana"], "key": "k", "created_at": "2026-01-01", "updated_at": "2026-03-09"}
    found = parsed([*({**item, "value": value} for value in values), {**item, "namespace": ["o", "p"], "value": "x"}])
    assert texts(found) == [
        "Drinks tea",
        "Owns a bike",
        "Ana manages Bo",
        "- name: Ana\n- languages: Dutch, French",
        "x",
    ]
    bike = found.rows[1].note
    assert (found.format, bike.scope.user, bike.observed_at) == ("LangGraph", "ana", MARCH_9)
    assert (bike.metadata["id"], bike.metadata["kind"], found.rows[4].note.scope.project) == ("k", "Memory", "o/p")


@pytest.mark.parametrize("encode", [lambda text: text, json.dumps], ids=["plain", "as a string"])
def test_letta_blocks_are_notes_of_their_agent(encode):
    blocks = [
        {"id": "b1", "label": "human", "value": "Name: Ana\n\nDrinks tea.", "read_only": True},
        {"id": "b2", "label": "log", "value": "".join(f"- Ticket {n} was closed in good time.\n" for n in range(80))},
        {"id": "b3", "label": "scratch", "value": " "},
    ]
    agents = [{"name": "Helper", "block_ids": ["b1", "b2"]}, {"name": "Sleeper", "block_ids": ["b2"]}]
    found = parsed(encode(json.dumps({"agents": agents, "blocks": blocks, "tools": [{"name": "t"}]})), "a.af")
    human, ticket = found.rows[0].note, found.rows[1].note
    assert (found.format, len(found.rows), found.remarks[0].text) == ("Letta", 81, "This block is empty.")
    assert (human.text, human.scope.agent, human.pinned) == ("# human\nName: Ana\n\nDrinks tea.", "Helper", True)
    assert (ticket.text, ticket.scope.agent) == ("# log\nTicket 0 was closed in good time.", "")
