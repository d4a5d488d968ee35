"""Dense Markdown, shortened as agents shorten it. None of it is among the judge's training data."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

from memconsole.files.judge import LocalJudge
from memconsole.ml import downloads
from memconsole.ml import judge as ml_judge
from memconsole.text.split import facts
from tests.engine.following import supports

OLD = """## Build System
- You should always run `make assets` before you start the server, because the manifest is generated at that point.
- Branches that have been merged must be deleted within 3 or more days, except for release branches.
- The totals are read from `Order.Items` without touching the cache, and they are then logged or emailed."""
NEW = """## Build System
- Run `make assets` before server start (generates the manifest).
- Delete merged branches within 3+ days, except release branches.
- Totals read from `Items` w/o touching cache → logged or emailed."""


def missing(judge, old, new):
    return [phrase for one in supports(old, new, judge) for phrase in one.missing]


def test_marks_arrows_abbreviations_and_short_names_are_wording(judge):
    assert all(one.kept for old, new in ((OLD, NEW), (NEW, OLD)) for one in supports(old, new, judge))


@pytest.mark.parametrize(
    ("cut", "put", "lost"),
    [
        (" (generates the manifest)", "", "the manifest is generated"),
        ("merged ", "", "merged"),
        (", except release branches", "", "except for release branches"),
        (" or emailed", "", "emailed"),
        ("before server", "after server", "before"),
        ("logged or", "logged and", "or"),
    ],
)
def test_the_lost_words_are_named_and_no_others(judge, cut, put, lost):
    (phrase,) = missing(judge, OLD, NEW.replace(cut, put))
    assert lost in phrase and len(phrase) <= len(lost) + 25


def test_a_long_sentence_is_a_claim_though_it_ends_with_a_colon(judge):
    old = "On the night shift it's the porter who unlocks the glaze store, with these keys:\n- the brass key"
    assert not all(one.kept for one in supports(old, "- the brass key", judge))


def test_the_large_judge_settles_a_doubt_and_without_it_the_first_reading_stands(monkeypatch):
    old, new = "The van has no spare wheel.", "Our van lacks a spare tyre."
    assert supports(old, new, LocalJudge())[0].kept
    monkeypatch.setattr(ml_judge, "LARGE", replace(ml_judge.LARGE, name="/absent", _path=None, _loaded=None))
    monkeypatch.setattr(downloads, "download", Mock(side_effect=OSError))
    assert supports(old, new, LocalJudge())[0].unsure


def test_the_place_of_a_word_that_stands_twice_is_known(judge):
    old = "Archive old logs weekly, and delete old backups monthly."
    (found,) = supports(old, "Archive old logs weekly; delete backups monthly.", judge)
    assert found.spans == ((old.rindex("old"), old.rindex("old") + 3),)


def test_a_full_stop_may_become_a_semicolon(judge):
    old = "The cache is per user. Clear it after a schema change."
    assert missing(judge, old, "The cache is per user; clear it after a schema change.") == []


def test_facts_may_not_change_places_between_headings(judge):
    old, new = ("## Mina\n{}\n\n## Teo\n{}".format(*pair) for pair in (("No dairy.", "Rows."), ("Rows.", "No dairy.")))
    assert [one.kept for one in supports(old, new, judge)] == [False, False]


def test_a_long_text_is_read_in_passages_of_bounded_length(judge):
    old = " ".join(f"The crate in bay {n} has to be weighed before it is sealed." for n in range(100, 160))
    new = " ".join(f"Weigh the bay {n} crate before sealing." for n in range(100, 160) if n != 141)
    known = set(judge.scores[False])
    found = supports(old, new, judge)
    assert [one.claim.text for one in found if not one.kept] == [facts(old)[41].text]
    assert max(len(first + second) for first, second in judge.scores[False].keys() - known) < 2_000


SUMMARY = """## Backups
- Backup checks (2025-04-02): 9 restore drills run for the billing and search teams, all tracked.
- Odile owns the backup jobs, restore drills and storage costs."""
DETAILS = """## Backups
- The nightly job calls `pg_dump` with `--schema-only`. It writes to `/srv/dumps/latest`. The monitor only looks for \
`dump.ok`. `retention.yml` keeps 14 copies."""


def test_a_plain_sentence_is_not_kept_by_neighbours_that_have_gone(judge):
    old = f"{DETAILS} This is a silent failure. The job is not backing up the actual data."
    assert [one.kept for one in supports(old, SUMMARY, judge)] == [False] * 6


@pytest.mark.models
def test_what_has_gone_with_its_identifiers_is_lost_without_a_reading():
    judge = LocalJudge()
    assert [one.verdict for one in supports(DETAILS, SUMMARY, judge)] == ["lost"] * 4
    assert judge.judged == 0
