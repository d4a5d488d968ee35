from datetime import date

import pytest

from memconsole.conversation.questions import fact_in
from memconsole.conversation.sentences import sentences
from memconsole.engine.ask.prompts import parts_of
from memconsole.text.dates import with_dates, without_dates
from memconsole.text.scaffolding import without_scaffolding

WEDNESDAY = date(2026, 6, 3)


@pytest.mark.parametrize(
    ("turn", "spoken"),
    [
        ("<ide_opened_file>a.py is open</ide_opened_file>The van is red.", "The van is red."),
        ("The van is red. <system-reminder>Be nice.</system-reminder>", "The van is red."),
        ("<task>\nThe van is red.\n</task>\n<environment_details>\n# Tabs\n</environment_details>", "The van is red."),
        ("<user_info>linux</user_info>\n<user_query>The van is red.</user_query>", "The van is red."),
        ('<memories>\n<memory kind="core">It is blue.</memory>\n</memories>\nThe van is red.', "The van is red."),
        ("[Request interrupted by user]\nThe van is red.", "The van is red."),
        ("<letter>\nI am cold.\n</letter>", "> I am cold."),
        ("Wrap it in `<my-card>x</my-card>`.", "Wrap it in `<my-card>x</my-card>`."),
        ("I want <b>no</b> nuts, and a <br> is fine.", "I want <b>no</b> nuts, and a <br> is fine."),
    ],
)
def test_only_the_speaker_s_own_words_are_left(turn, spoken):
    assert without_scaffolding(turn, by_tool=False) == spoken


def test_a_tool_s_markup_is_its_result():
    result = "<search_results>3 hits</search_results>"
    assert without_scaffolding(f"{result}<system-reminder>Be nice.</system-reminder>", by_tool=True) == result


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("You must not\nfeed the goats.", ["You must not feed the goats."]),
        ("Never give the key to\nOdile.", ["Never give the key to Odile."]),
        ("I like tea\nI hate coffee", ["I like tea", "I hate coffee"]),
        ("Do not\r\nring twice.".replace("\r", ""), ["Do not ring twice."]),
    ],
)
def test_a_line_break_ends_a_sentence_only_where_one_could_end(turn, expected):
    assert [sentence.text for sentence in sentences(turn)] == expected


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("Because I work nights, when should I eat?", "I work nights."),
        ("My knee is bad, so which trail is flattest?", "My knee is bad."),
        ("Which hotel suits, given that we have twins?", "We have twins."),
        ("Is grapefruit safe with my statins?", "Is grapefruit safe with my statins?"),
        ("As a beekeeper, what should I plant?", "As a beekeeper, what should I plant?"),
        ("What's my blood type?", ""),
        ("What is the name of my dentist?", ""),
        ("Do you remember where I parked?", ""),
        ("How do I descale a kettle?", ""),
        ("Can you tell me the time?", ""),
    ],
)
def test_a_question_is_kept_for_what_it_tells(question, fact):
    assert fact_in(question) == fact


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("We fly the day after tomorrow", "2026-06-05"),
        ("I slept badly last night", "2026-06-02"),
        ("The exam is on Monday", "2026-06-08"),
        ("I saw her on Monday", "2026-06-01"),
        ("It opens next Friday", "2026-06-05 or 2026-06-12"),
        ("It opens next Tuesday", "2026-06-09"),
        ("It opens in three weeks", "2026-06-24"),
        ("It broke 2 months ago", "2026-04"),
        ("We move next week", "the week of 2026-06-08"),
        ("We rest this weekend", "2026-06-06"),
    ],
)
def test_a_relative_day_gets_its_date(words, meant):
    assert with_dates(f"{words}.", WEDNESDAY) == f"{words} ({meant})."
    assert without_dates(f"{words} ({meant}).") == f"{words}."


@pytest.mark.parametrize(
    "text", ["I swim on Mondays.", "I read it in two days.", "Run `date -d tomorrow`.", "It is on Friday, 12 June."]
)
def test_a_habit_a_duration_and_code_get_no_date(text):
    assert with_dates(text, WEDNESDAY) == text


def test_a_long_prompt_is_asked_by_its_question_first_and_in_few_parts():
    parts = parts_of("Filler line.\n" * 9_000 + "Who has the key?\n" + "More filler.\n" * 9_000)
    assert next(iter(parts.items())) == ("Who has the key?", 1.0) and len(parts) <= 12
