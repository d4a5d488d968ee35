from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from memconsole.core.errors import InvalidInput
from memconsole.core.notes import Citation, Note, ScopeKey
from memconsole.files.formats.folders import File
from memconsole.loading import load
from memconsole.remembering.remember import remember
from memconsole.store import clock
from tests.helpers import AGENT, consolidate, current, day, forget, fresh, propose, write


def test_a_write_is_in_the_ledger_with_its_actor_and_reason(space):
    (memory,) = write(space, "The kiln fires on Thursdays.")
    entry = memory.entries.get()
    assert (entry.kind, entry.changeset.actor, entry.changeset.reason) == ("add", "key:mc_agent", "write")
    assert (fresh(space).size, fresh(space).chars, fresh(space).revision) == (1, len(memory.text), 1)


def test_an_exact_repeat_folds_adds_its_source_and_moves_the_last_observed_time(space):
    (first,) = write(space, "The kiln fires on Thursdays.", sources=[Citation("a")], observed_at=day(2))
    (result,) = remember(
        space, [Note(" The kiln  fires on Thursdays.\n", sources=[Citation("b")], observed_at=day(5))], AGENT
    )
    assert (result.id, result.outcome) == (first.id, "folded")
    assert sorted(first.sources.values_list("ref", flat=True)) == ["a", "b"]
    assert (fresh(first).observed_at, fresh(first).last_observed_at) == (day(2), day(5))


def test_a_retry_leaves_no_trace(space):
    for _ in range(2):
        write(space, "One.", "Two.", "One.", sources=[Citation("chat 4")])
    assert (current(space), fresh(space).revision) == (["One.", "Two."], 1)


def test_sixteen_clients_at_once_store_one_memory(space):
    def client(number):
        try:
            return remember(space, [Note("The gate code is on the fridge.", sources=[Citation(f"c{number}")])], AGENT)[
                0
            ]
        finally:
            connection.close()

    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(client, range(16)))
    assert sorted(result.outcome for result in results) == ["folded"] * 15 + ["stored"]
    assert space.memories.get().sources.count() == 16
    assert space.probes.count() == 1


def test_nothing_folds_across_scopes(space):
    write(space, "Likes tea.", scope=ScopeKey(user="ana"))
    write(space, "Likes tea.", scope=ScopeKey(user="bea"))
    consolidate(space)
    assert current(space) == ["Likes tea.", "Likes tea."]


def test_replaces_must_name_a_memory_of_the_same_scope_and_then_nothing_is_stored(space):
    (theirs,) = write(space, "Likes tea.", scope=ScopeKey(user="ana"))
    with pytest.raises(InvalidInput, match="same space and scope"):
        remember(space, [Note("Fine."), Note("Likes coffee.", replaces=[theirs.id])], AGENT)
    assert current(space) == ["Likes tea."]


def test_importing_again_changes_nothing_even_after_a_fold_and_a_deletion(space):
    notes = "- Odile signs the leases.\n- The leases are signed by Odile.\n- The lift is broken.\n"
    load.store(space, load.read([File("MEMORY.md", notes.encode())]), AGENT)
    consolidate(space)
    propose(space, forget(space.memories.get(text__contains="lift")))
    revision = fresh(space).revision
    outcomes = load.store(space, load.read([File("MEMORY.md", f"\n\n{notes}".encode())]), AGENT)
    assert (outcomes, fresh(space).revision, current(space)) == ({"folded": 3}, revision, ["Odile signs the leases."])


def test_a_repeat_of_a_folded_wording_goes_to_the_memory_that_stands_for_it(space):
    keeper, _ = write(space, "Odile signs the leases.", "The leases are signed by Odile.")
    consolidate(space)
    assert write(space, "The leases are signed by Odile.") == [keeper]


def test_a_superseded_fact_returns_only_if_observed_after_its_successor(space):
    write(space, "The default shell is zsh.", key="shell", observed_at=day(1))
    write(space, "The default shell is fish.", key="shell", observed_at=day(10))
    consolidate(space)
    write(space, "The default shell is zsh.", observed_at=day(5))
    consolidate(space)
    assert current(space) == ["The default shell is fish."]
    write(space, "The default shell is zsh.", observed_at=day(20))
    consolidate(space)
    assert current(space) == ["The default shell is zsh."]


def test_a_fact_cannot_be_observed_in_the_future(space):
    with pytest.raises(InvalidInput, match="lies in the future"):
        write(space, "The van is blue.", observed_at=clock.now() + timedelta(days=900))


def test_a_file_that_is_named_for_a_day_to_come_is_read_without_its_date():
    reading = load.read([File("2099-01-05.md", b"- Book the van.")])
    assert reading.notes[0].observed_at is None and "future" in reading.remarks[0].text
