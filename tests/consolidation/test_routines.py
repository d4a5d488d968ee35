import json

import pytest

from consolidation import submit
from memconsole.files.formats.folders import File
from memconsole.health import alerts
from memconsole.loading import load
from memconsole.loading.imports import undoing
from tests.helpers import PERSON, consolidate, current, day, decide, finish, fresh, items_in, recalled, write

INCIDENTS = [
    "# 2026-03-01\n09:15 check: sync job failed, the token had expired.",
    "# 2026-03-01\n11:15 check: sync job fine after a restart of the queue, 104 rows, next run in 2 h.",
    "# 2026-03-01\n13:15 check: sync job fine, 9000 rows, next run in 2 h.",
    "# 2026-03-01\n15:15 check: sync job fine, 103 rows, next run in 6 h.",
]


def checks(date, count=10):
    wordings = ["sync job fine"] * 4 + ["the sync job is OK"]
    return [
        f"# 2026-03-{date:02}\n{2 * n:02}:30 check: {wordings[n % 5]}, {100 + n} rows, next run in 2 h."
        for n in range(count)
    ]


@pytest.fixture
def offered(space):
    write(space, *checks(1, 12), *INCIDENTS, observed_at=day(1))
    consolidate(space)
    (item,) = items_in(space, "held")
    return item


def roll_up(space):
    (found,) = [text for text in current(space) if "Logged" in text]
    return found


def test_a_series_is_one_decision_and_changes_nothing_until_then(space, offered):
    assert len(current(space)) == 16 and not items_in(space, "conflict")
    write(space, *checks(2), observed_at=day(2))
    assert not consolidate(space).proposals.exists()


def test_the_roll_up_says_what_and_when_and_every_entry_that_differs_stays(space, offered):
    decide(space, offered, "approve")
    assert roll_up(space) == (
        f"{checks(1, 12)[-1]}\n\nLogged 12 times, about every 2 hours, since 1 March 2026 at 00:30. "
        f"Figures for rows, on 1 Mar: {', '.join(map(str, range(100, 112)))}."
    )
    assert set(current(space)) == {roll_up(space), *INCIDENTS}
    assert recalled(space, "Why did the sync job fail?", k=1) == INCIDENTS[:1]
    alerts.catch_up(space)
    assert not space.alerts.exists()


def test_later_entries_join_unasked_and_an_original_can_still_be_restored(space, offered):
    decide(space, offered, "approve")
    write(space, *checks(2, 3), observed_at=day(2))
    consolidate(space)
    assert "Logged 15 times" in roll_up(space) and len(current(space)) == 5 and not items_in(space, "held")

    original = space.memories.get(text=checks(1)[3])
    finish(submit.restore(original, PERSON))
    write(space, *checks(3, 1), observed_at=day(3))
    consolidate(space)
    assert fresh(original).is_current and len(current(space)) == 6


def test_reverting_a_run_also_takes_back_the_roll_up_that_was_approved_from_it(space):
    written = [*checks(1, 12), "Odile signs the leases.", "The leases are signed by Odile."]
    write(space, *written, observed_at=day(1))
    run = consolidate(space)
    decide(space, *items_in(space, "held"), "approve")
    assert len(current(space)) == 2
    finish(submit.revert(run.changeset, PERSON))
    assert current(space) == sorted(written)
    assert not consolidate(space).proposals.exists()


def test_undoing_an_import_dissolves_the_roll_up_of_its_rows_and_keeps_later_entries(space):
    rows = "\n".join(json.dumps({"text": text, "date": "2026-03-01"}) for text in checks(1, 12))
    load.store(space, load.read([File("log.jsonl", rows.encode())]), PERSON)
    consolidate(space)
    decide(space, *items_in(space, "held"), "approve")
    write(space, *checks(2, 2), observed_at=day(2))
    consolidate(space)
    assert "Logged 14 times" in roll_up(space)
    undoing.undo(space.imports.get(), PERSON)
    assert current(space) == checks(2, 2)


def test_a_rejected_series_is_not_offered_again(space, offered):
    decide(space, offered, "reject")
    write(space, *checks(2), observed_at=day(2))
    assert not consolidate(space).proposals.exists()


def test_a_table_of_facts_is_no_log(space):
    write(space, *(f"Locker {number} has the code {7000 + 13 * number}." for number in range(9)))
    assert not consolidate(space).proposals.exists()


def test_a_question_about_the_present_gets_the_latest_entry_first(space):
    failure = "# 2026-03-03\n21:30 check: sync job failed, the disk was full."
    write(space, *checks(1), *checks(3), failure, *checks(2), "# 2026-03-03\n22:00 The mail job is fine.")
    assert recalled(space, "Is the sync job fine?", k=1) == [failure]
    assert recalled(space, "How many rows does the sync job handle?", k=1) == checks(3)[-1:]


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_what_is_finished_is_offered_for_archiving_once_as_one_decision(space, verdict):
    over = ["[x] Order the tiles", "~~The van is blue.~~", "The car park is closed until 2020-03-05."]
    write(space, *over, "[ ] Paint the shed")
    write(space, "[x] Sign the lease", pinned=True)
    consolidate(space)
    (item,) = items_in(space, "held")
    assert len(current(space)) == 5 and len(item.memory_ids) == 3
    decide(space, item, verdict)
    assert len(current(space)) == (2 if verdict == "approve" else 5) and not consolidate(space).proposals.exists()
