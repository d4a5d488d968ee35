import pytest

from memconsole.text.exact import gaps, respelled


def found(claim, premise):
    return [(gap.wanted, gap.instead, gap.is_certain) for gap in gaps(claim, premise, premise)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2500 g", "2.5 kg"),
        ("48h", "two days"),
        ("14 days", "2 wks"),
        ("19:15", "7:15 p.m."),
        ("12:00", "noon"),
        ("€1,450", "1450 euros"),
        ("5k", "five thousand"),
        ("50%", "50 percent"),
        ("6gb", "6 GB"),
        ("2031-08-09", "August 9th, 2031"),
        ("25", "twenty-five"),
    ],
)
def test_a_quantity_is_compared_by_its_value(one, other):
    assert found(f"It is {one}.", f"It is {other}.") == found(f"It is {other}.", f"It is {one}.") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [("40 ms", "4 s"), ("50 MB", "50 GB"), ("7am", "7pm"), ("3.1", "3.10"), ("-18", "18"), ("2.5 ml", "five ml")],
)
def test_another_quantity_in_its_place_is_certain(one, other):
    assert found(f"It is {one} now.", f"It is {other} now.") == [(one, other, True)]


def test_another_currency_is_another_quantity():
    assert [gap[0] for gap in found("It costs $25.", "It costs £25.")] == ["$25"]


def test_a_figure_that_is_only_absent_may_be_there_in_other_words():
    assert found("It takes 30 min.", "It takes a short while.") == [("30 min", "", False)]


def test_another_period_is_noticed():
    assert found("120 calls/min", "120 calls per second") == [("/min", "per second", False)]


@pytest.mark.parametrize(
    ("one", "other"),
    [("`--force`", "`--force-with-lease`"), ("db/a/main.sql", "db/b/main.sql"), ("QX7L2M", "QX7M2L"),
     ("MAX_ROWS", "MAX_ROW"), ("[[lift-log]]", "[[lift-logs]]")],
)  # fmt: skip
def test_an_identifier_must_be_there_whole(one, other):
    assert (one, "", True) in found(f"Use {one} here.", f"Use {other} here.")


@pytest.mark.parametrize(
    ("one", "other"),
    [("logWarn", "abort/logWarn/retry"), ("PLAN.md", "PLAN.md/TODO.md"), ("...getToken", "...getToken")],
)
def test_an_identifier_is_found_in_a_list_with_slashes_and_after_an_ellipsis(one, other):
    assert found(f"Use {one} here.", f"Use {other} here.") == []


@pytest.mark.parametrize("word", ["and/or", "tier-2", "req/min", "e.g."])
def test_a_word_with_punctuation_is_no_identifier(word):
    assert not any(is_certain for _, _, is_certain in found(f"Take {word} first.", "Take tier 2 first."))


def test_an_unknown_word_is_not_taken_for_a_name():
    assert found("The repo has a monorepo config.", "The repository is set up as one.") == []


def test_two_rare_words_that_look_alike_are_doubted():
    assert found("Take hydroxyzine.", "Take hydralazine.") == [("hydroxyzine", "hydralazine", False)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Pin the dependencies.", "Pin the deps."),
        ("Sum `Order.Items`.", "Sum `Items`."),
        ("Mind the cost/size/speed.", "Mind the cost, size and speed."),
        ("Step 2: weigh it.", "Weigh it."),
        ("[x] Weigh it.", "Weigh it."),
    ],
)
def test_a_shorter_spelling_is_left_to_the_judge(one, other):
    assert found(one, other) == found(other, one) == []


def test_the_judge_reads_a_quantity_as_the_claim_writes_it():
    assert respelled("Send 2500 g at 19:15.", "Send 2.5 kg at 7:15pm.") == "Send 2.5 kg at 7:15pm."


def test_a_respelled_time_leaves_its_sentence_one_full_stop():
    assert respelled("It shuts at 6 p.m.", "It shuts at 6pm.") == "It shuts at 6pm."
    assert respelled("It shuts at 6pm.", "It shuts at 6 p.m.") == "It shuts at 6 p.m."
