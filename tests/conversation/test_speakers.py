"""Conversations, from the event to what recall returns."""

from datetime import datetime, timedelta

from memconsole.recalling.context import context
from memconsole.remembering.events import RawEvent, record
from memconsole.store import protection
from memconsole.store.cache import Models
from tests.helpers import AGENT, consolidate, current, day, items_in, recalled, tables_holding


def say(space, text, at=None, **fields):
    return record(space, [RawEvent(text, observed_at=at or day(1), **fields)], AGENT)[0]


def test_one_speaker_s_i_neither_replaces_nor_folds_into_another_s(space):
    say(space, "I work in Ghent.")
    for n, (author, city) in enumerate([("Ruta", "Riga"), ("Sami", "Ghent")], 2):
        say(space, f"I work in {city}.", day(n), author=author)
    consolidate(space)
    assert len(current(space)) == 3 and not space.disputes.exists()
    assert recalled(space, "Where does Ruta work?")[0] == "# Said by Ruta\nI work in Riga."


def test_a_named_speaker_s_later_word_supersedes_their_earlier_one(space):
    say(space, "I live in Tartu.", author="Ruta")
    say(space, "I moved to Bergen.", day(5), author="Ruta")
    consolidate(space)
    assert current(space) == ["# Said by Ruta\nI moved to Bergen."]


def test_two_speakers_who_disagree_about_a_thing_are_put_to_a_person(space):
    say(space, "The hall seats 80 people.", author="Ruta")
    say(space, "The hall seats 120 people.", day(2), author="Sami")
    consolidate(space)
    assert len(current(space)) == 2 and len(items_in(space, "conflict")) == 1


def test_the_assistant_s_i_ranks_below_the_user_s_in_other_words(space):
    say(space, "Ghent is where I live and work these days.")
    say(space, "I live in Silicon Valley.", day(2), role="assistant")
    assert recalled(space, "Where do I live?")[0] == "Ghent is where I live and work these days."


def test_a_role_play_lasts_across_requests_until_a_long_pause(space):
    say(space, "Pretend I'm a chef from Lyon.")
    say(space, "I own a vineyard.", day(1) + timedelta(minutes=5))
    say(space, "I own a bicycle.", day(2))
    assert {"# Said by the user in a role play\nI own a vineyard.", "I own a bicycle."} < set(current(space))


def test_an_answer_keeps_the_question_of_an_earlier_request_also_when_sent_twice(space):
    say(space, "Happy to plan it! Which airport do you fly from?", role="assistant")
    for _ in range(2):
        say(space, "Stansted.", day(1) + timedelta(minutes=1))
    assert current(space) == ["# Which airport do you fly from?\nStansted."]
    assert recalled(space, "my airport") == current(space)


def test_thanks_after_a_question_and_a_no_to_a_courtesy_are_no_answers(space):
    turns = ["Which seat do you want?", "Thanks!", "Is there anything else that you need?", "No."]
    record(space, [RawEvent(text, role=("assistant", "user")[n % 2]) for n, text in enumerate(turns)], AGENT)
    assert current(space) == []


def test_a_context_block_that_comes_back_is_stored_nowhere(space):
    say(space, "The van is blue.")
    block = context(space, "van", budget=200).text
    assert say(space, f"{block}\nWhat is for lunch?", day(2)).episodes == []
    assert tables_holding("stored notes") == []


def test_a_request_to_forget_is_stored_nowhere_and_asks_a_person(space):
    (episode,) = say(space, "I have psoriasis.").episodes
    say(space, "I have a trampoline.")
    asked = RawEvent("Please erase my mention of psoriasis.")
    reply = RawEvent("Done, your psoriasis is gone from Notebook 2.", role="assistant")
    assert [one.to_forget for one in record(space, [asked, reply], AGENT)] == [[episode.id], []]
    assert tables_holding("erase my") == tables_holding("Notebook") == []
    consolidate(space)
    assert len(current(space)) == 2 and len(items_in(space, "held")) == 1


def test_tomorrow_goes_by_the_speaker_s_own_day(space):
    say(space, "My viva is tomorrow.", datetime.fromisoformat("2026-06-03T23:30:00-07:00"))
    assert current(space) == ["My viva is tomorrow (2026-06-04)."]


def test_no_sentence_of_a_long_turn_is_dropped(space):
    crates = " ".join(f"Crate {n} weighs {n + 20} kg." for n in range(120))
    recorded = say(space, f"{crates} My daughter uses a wheelchair.")
    assert recorded.dropped == 0 and len(recorded.episodes) <= 50
    assert sum(text.count("Crate") for text in current(space)) == 120
    assert "wheelchair" in recalled(space, "my daughter")[0]


def test_a_list_keeps_its_lead_in(space):
    say(space, "Never do these:\n- Ring the night bell\n- Feed the goats")
    assert current(space) == ["# Never do these\nFeed the goats", "# Never do these\nRing the night bell"]


def test_only_a_person_s_own_allergy_is_protected(space):
    say(space, "I'm pregnant.")
    say(space, "A guest wrote:\n> I am allergic to Brazil nuts.")
    protection.catch_up(Models(space))
    assert {memory.body: memory.protection for memory in space.memories.all()} == {
        "I'm pregnant.": "safety",
        "I am allergic to Brazil nuts.": "",
    }


def test_what_was_said_last_on_a_point_comes_first_whatever_its_words(space):
    say(space, "I have read four of the books on my reading list.")
    say(space, "That makes seven books done from the reading list.", day(20))
    assert recalled(space, "How many books on my reading list have I read?")[0].startswith("That makes seven")
