"""What a run with no LLM makes of notes in their writer's own words."""

import pytest

from consolidation.proposers import cleaning
from memconsole.core.notes import Citation
from memconsole.recalling.recall import recall
from memconsole.store.cache import Models
from tests.helpers import configure, consolidate, current, day, decide, items_in, later, recalled, write


def in_turn(space, *texts):
    return [write(space, text, observed_at=day(number))[0] for number, text in enumerate(texts, start=1)]


def test_a_repeat_in_other_words_folds_and_its_source_moves_to_the_survivor(space):
    (first,) = write(space, "Visitors have to sign in at reception.", sources=[Citation("handbook")])
    write(space, "Every guest must register at the front desk.", sources=[Citation("chat")])
    consolidate(space)
    assert current(space) == [first.text] and {source.ref for source in first.sources.all()} == {"handbook", "chat"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_memory_that_another_says_in_full_is_dropped(space, order):
    full = "The kiln is fired on Mondays. Only Oda has the key to the glaze store."
    in_turn(space, *[full, "The kiln is fired on Mondays."][::order])
    consolidate(space)
    assert current(space) == [full]


@pytest.mark.parametrize("order", [1, -1])
def test_an_index_line_and_its_topic_both_stay(space, order):
    texts = ["The kiln is fired on Mondays.", "[The kiln](kiln.md) — The kiln is fired on Mondays."]
    in_turn(space, *texts[::order])
    consolidate(space)
    assert current(space) == texts and not items_in(space, "held")


def test_the_same_said_of_another_person_stays_and_is_no_conflict(space):
    texts = ["Imke dislikes meetings before ten.", "Early meetings really annoy Rafael."]
    in_turn(space, *texts)
    consolidate(space)
    assert current(space) == sorted(texts) and not items_in(space, "conflict")


def test_a_sentence_that_two_longer_notes_share_stays_in_the_older(space):
    shared = "The staging database is wiped and reseeded every Sunday night."
    older, _ = in_turn(space, f"{shared} Fixtures live in `db/seeds`.", f"Load tests need a ticket. {shared}")
    consolidate(space)
    assert current(space) == ["Load tests need a ticket.", older.text]


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("Our site is hosted on Netlify.", "The whole site is served from Cloudflare Pages.", "Are we on Netlify?"),
        ("Interns may push to the main branch.", "Interns must never push to main.", "May interns push?"),
        ("Tove lives in Leeds.", "Tove lives in Ghent.", "Leeds"),
    ],
)
def test_the_newer_value_comes_first_even_for_a_query_with_the_old_word(space, older, newer, query):
    in_turn(space, older, newer)
    consolidate(space)
    assert recalled(space, query, k=1) == [newer]


def test_an_update_in_other_words_is_disputed_and_both_stay(space):
    older, newer = in_turn(space, "Our site is hosted on Netlify.", "Everything is served from Cloudflare Pages.")
    consolidate(space)
    first, second = recall(space, "Netlify")
    assert (first.document.id, first.disputed_with, second.document.id) == (newer.id, (older.id,), older.id)
    assert len(items_in(space, "conflict")) == 1


def test_a_second_value_is_no_conflict(space):
    in_turn(space, "The shop accepts Visa.", "The shop accepts Twint.")
    consolidate(space)
    assert len(current(space)) == 2 and not items_in(space, "conflict")


def test_a_dispute_that_nobody_reviews_retires_nothing(space):
    configure(space, conflict_policy="ask")
    for city in ("Leeds", "Ghent", "Porto"):
        write(space, f"Tove lives in {city}.")
        consolidate(space)
    with later(days=90):
        consolidate(space)
    assert len(current(space)) == 3 and recalled(space, "Leeds", k=1) == ["Tove lives in Porto."]


def test_a_repeat_folds_though_a_stale_value_has_its_wording(space):
    for text in ("Tove resides in Leeds.", "Tove currently lives in Ghent.", "Tove resides in Ghent."):
        write(space, text)
        consolidate(space)
    assert current(space) == ["Tove currently lives in Ghent.", "Tove resides in Leeds."]


def test_a_value_that_came_back_is_disputed_by_the_next_one(space):
    for city in ("Leeds", "Ghent", "Leeds", "Porto"):
        write(space, f"Tove lives in {city}.")
        consolidate(space)
    assert ("Tove lives in Porto.", "Tove lives in Leeds.") in {
        (item.title, item.in_brief) for item in items_in(space, "conflict")
    }


def test_a_run_says_how_large_the_memory_was_and_is(space, owner):
    write(space, "Visitors have to sign in at reception.", "Every guest must register at the front desk.")
    run = consolidate(space)
    assert (run.result["before"], run.result["after"]) == ({"memories": 2, "tokens": 21}, {"memories": 1, "tokens": 10})
    assert "1 repeat folded" in owner.get(f"/spaces/main/runs/{run.id}/").text


def test_between_two_long_notes_the_judge_reads_only_sentences_that_are_nearly_the_same(space):
    shared = "The kiln must cool for a day before it is opened."
    first = "The studio is cold. Clay comes on Mondays. Glazes are mixed by hand. Shelves warp. Cones are cheap. "
    second = "Pots dry slowly. The wheel squeaks. Slip is kept in jars. Aprons hang by the door. Stilts crack. "
    notes = {memory.id: memory for memory in write(space, first + shared, second + shared.replace("a day", "two days"))}
    (read,) = cleaning.closest([tuple(notes)], set(notes), Models(space))
    assert read.old.text == shared


def test_fragments_under_different_headings_are_about_different_things(space):
    write(space, "# Event\nDoes not have: `Key`", "# Sensor\nHas `Key`, `Name`")
    assert consolidate(space).disputes == 0


def test_an_item_with_a_sublist_can_conflict(space):
    write(space, "# Shop\nUses Postgres 15\n- Backed up nightly", "# Shop\nUses Postgres 16\n- Listens on port 7000")
    assert consolidate(space).disputes == 1


def test_a_sentence_that_two_subjects_share_stays_with_both(space):
    terms = "The purchasing team pays each invoice within 30 days by bank transfer."
    write(space, f"# Norr Timber Company\n{terms}", f"# Baltic Board Works\n{terms}")
    assert not consolidate(space).proposals.exists()


def test_a_likely_repeat_in_other_words_goes_to_a_person_once(space):
    notes = ["The van has no spare wheel.", "Our van lacks a spare tyre."]
    write(space, *notes)
    consolidate(space)
    (item,) = items_in(space, "held")
    assert current(space) == sorted(notes)
    decide(space, item, "reject")
    assert current(space) == sorted(notes) and not consolidate(space).proposals.exists()
