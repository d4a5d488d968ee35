"""Replays the ledger from nothing, with none of the product's code, and compares the result with the store."""

from collections import defaultdict
from datetime import datetime

from django.db import connection

# Each finds rows that a changeset would leave behind if only a part of it had landed.
HALF_APPLIED = {
    "a current memory that search cannot find": """
        SELECT id FROM store_memory WHERE state = 'current' AND id NOT IN (SELECT memory_id FROM store_indexentry)""",
    "a probe left on a memory that has gone": """
        SELECT probe.id FROM probes_probe probe JOIN store_memory memory ON memory.id = probe.memory_id
        WHERE active AND as_of IS NULL AND state <> 'current'""",
    "a gated changeset without a finished run": """
        SELECT id FROM store_changeset WHERE reason IN ('consolidation', 'changeset', 'revert')
        EXCEPT SELECT changeset_id FROM consolidation_run WHERE status = 'done'""",
    "a finished run with an undecided proposal": """
        SELECT run.id FROM consolidation_run run JOIN consolidation_proposal ON run_id = run.id
        WHERE status = 'done' AND outcome = 'pending'""",
}


def assert_whole(database=connection):
    """Call it while nothing writes, or in a transaction that sees one instant."""

    def rows(query):
        with database.cursor() as cursor:
            cursor.execute(f"SELECT to_json(found) FROM ({query}) AS found")
            return [row for (row,) in cursor.fetchall()]

    entries, stored = defaultdict(list), defaultdict(dict)
    for entry in rows("SELECT * FROM store_entry ORDER BY id"):
        entries[entry["changeset_id"]].append(entry)
    successors = "ARRAY(SELECT successor_id FROM store_succession WHERE predecessor_id = memory.id) AS successors"
    for memory in rows(f"SELECT *, {successors} FROM store_memory memory"):
        stored[memory["space_id"]][memory["id"]] = memory
    for space in rows("SELECT * FROM store_space"):
        changesets = rows(f"SELECT * FROM store_changeset WHERE space_id = {space['id']} ORDER BY revision")
        assert [changeset["revision"] for changeset in changesets] == list(range(1, space["revision"] + 1))
        replayed, memories = _replay(changesets, entries), stored[space["id"]]
        assert replayed == {i: {name: _plain(memories[i][name]) for name in replayed.get(i, ())} for i in memories}
        texts = [memories[i]["text"] for i, memory in replayed.items() if memory["state"] == "current"]
        assert (space["size"], space["chars"]) == (len(texts), sum(map(len, texts)))
    assert [fault for fault, query in HALF_APPLIED.items() if rows(query)] == []


def _replay(changesets, entries):
    """Each memory's state, its successors, and the last value of each field that the ledger has seen change."""
    memories = {}
    for changeset in changesets:
        assert entries[changeset["id"]]
        for entry in entries[changeset["id"]]:
            memory = memories.setdefault(entry["memory_id"], {"state": ""})
            assert entry["previous_state"] == memory["state"]
            if entry["state"] != memory["state"]:
                memory.pop("valid_until", None)  # entering and leaving set it too
                memory |= {"state": entry["state"], "successors": _plain(entry["successors"])}
            if entry["state"] == "erased":
                memory.pop("successors", None)
            for name, (old, new) in filter(lambda change: change[1], entry["amended"].items()):
                assert memory.get(name, _plain(old)) == _plain(old)
                memory[name] = _plain(new)
        assert changeset["size"] == sum(memory["state"] == "current" for memory in memories.values())
    return memories


def _plain(value):
    """Equal for two orders of a list, and for two spellings of a time."""
    if isinstance(value, str) and value[:4].isdigit():
        return datetime.fromisoformat(value)
    return sorted(value) if isinstance(value, list) else value
