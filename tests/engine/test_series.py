from datetime import UTC, datetime
from uuid import uuid4

import pytest

from memconsole.engine.propose import series
from memconsole.engine.propose.series import LogLine

OBSERVED = datetime(2026, 3, 9, tzinfo=UTC)


def kept(texts, judge):
    """The positions of the entries that are not routine."""
    entries = [LogLine.read(uuid4(), f"{hour:02}:00 {text}", OBSERVED) for hour, text in enumerate(texts)]
    routine = [entry for found in series.find(entries, judge) for entry in found.routine]
    return [position for position, entry in enumerate(entries) if entry not in routine]


@pytest.mark.parametrize(
    "text",
    [
        "# 2026-03-02\n18:30 Backup done.",
        "# 2026-03-02 › 18:30\nBackup done.",
        "# Monday, 2 March 2026\n**6:30pm** - Backup done.",
        "[2026-03-02T18:30:00Z] Backup done.",
        "2026/03/02 18:30 UTC: Backup done.",
        "Mar 2, 2026 18:30 — Backup done.",
    ],
)
def test_an_entrys_time_is_read_however_it_is_stamped(text):
    entry = LogLine.read(uuid4(), text, OBSERVED)
    assert (entry.at, entry.heading, entry.masked) == (datetime(2026, 3, 2, 18, 30, tzinfo=UTC), "", "Backup done.")


def test_every_entry_of_a_short_spell_with_another_figure_is_kept(judge):
    assert kept([f"Import done with {errors} errors." for errors in [0] * 6 + [3, 3] + [0] * 8], judge) == [6, 7]


def test_of_a_lasting_change_of_a_setting_the_start_is_kept(judge):
    assert kept([f"Polled with a timeout of {limit} s." for limit in [30] * 10 + [60] * 10], judge) == [10]


def test_a_failure_that_recurs_is_not_taken_for_the_routine(judge):
    texts = ["Mirror refreshed. Disk is fine."] * 10 + ["Mirror refresh failed. Disk is fine."] * 5
    assert kept(texts, judge) == [10, 11, 12, 13, 14]
