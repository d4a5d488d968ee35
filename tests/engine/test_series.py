from datetime import UTC, datetime

import pytest

from memconsole.engine.propose import series
from memconsole.text import logs

OBSERVED = datetime(2026, 3, 9, tzinfo=UTC)


def kept(texts, judge):
    """The positions of the entries that are not routine."""
    entries = [logs.read(f"{hour:02}:00 {text}", OBSERVED) for hour, text in enumerate(texts)]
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
        "2026-03-02 6:30 p.m. Backup done.",
    ],
)
def test_an_entrys_time_is_read_however_it_is_stamped(text):
    entry = logs.read(text, OBSERVED)
    assert (entry.at, entry.job.text, entry.masked) == (datetime(2026, 3, 2, 18, 30, tzinfo=UTC), "", "Backup done.")


def test_every_entry_of_a_short_spell_with_another_figure_is_kept(judge):
    assert kept([f"Import done with {errors} errors." for errors in [0] * 6 + [3, 3] + [0] * 8], judge) == [6, 7]


def test_of_a_lasting_change_of_a_setting_the_start_is_kept(judge):
    assert kept([f"Polled with a timeout of {limit} s." for limit in [30] * 10 + [60] * 10], judge) == [10]


def test_a_failure_that_recurs_is_not_taken_for_the_routine(judge):
    texts = ["Mirror refreshed. Disk is fine."] * 10 + ["Mirror refresh failed. Disk is fine."] * 5
    assert kept(texts, judge) == [10, 11, 12, 13, 14]


def summaries(texts, judge):
    found = series.find([logs.read(text, OBSERVED) for text in texts], judge)
    return {one.routine[-1].text: series.summary(one, one.routine) for one in found}


def test_interleaved_jobs_keep_their_own_figures(judge):
    jobs = (("shop", 10), ("wiki", 70))
    texts = [f"# {hour:02}:00 {job}\nCopied {size + hour} MB." for hour in range(1, 9) for job, size in jobs]
    told = "Logged 8 times, about every hour, since 9 March 2026 at 01:00. Figures for mb, on 9 Mar:"
    assert summaries(texts, judge) == {
        texts[-2]: f"{told} 11, 12, 13, 14, 15, 16, 17, 18.",
        texts[-1]: f"{told} 71, 72, 73, 74, 75, 76, 77, 78.",
    }


def test_a_figure_in_a_heading_is_kept(judge):
    (told,) = summaries([f"# {n:02}:00 Build #{3 * n}\nAll green." for n in range(1, 9)], judge).values()
    assert told.endswith("Figures for build, on 9 Mar: 3, 6, 9, 12, 15, 18, 21, 24.")


def test_another_wording_that_recurs_is_quoted_and_a_lone_remark_stays(judge):
    texts = (
        ["Watchdog: all stable."] * 6 + ["Watchdog: all quiet."] * 3 + ["Watchdog: all stable, but the fan is loud."]
    )
    texts = [f"{hour:02}:10 {text}" for hour, text in enumerate(texts)]
    assert summaries(texts, judge) == {
        texts[-2]: "Logged 9 times, about every hour, since 9 March 2026 at 00:10. "
        "Earlier entries also said: Watchdog: all stable."
    }
