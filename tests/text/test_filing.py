import pytest

from memconsole.text import filing


@pytest.mark.parametrize("line", ["Added: 2026-03-04", "**Updated:** 4 March", "Date: 03/04/26", "Created: May 2026"])
def test_a_day_after_such_a_label_dates_its_entry(line):
    assert filing.role(line) == filing.DATE


@pytest.mark.parametrize("line", ["Added: 3 tests", "Updated: Postgres to 16", "Verified: works on v2"])
def test_any_other_figure_after_it_is_a_fact(line):
    assert filing.role(line) == ""
