"""The parts that need no database: damage, the labeller, scrambling and the statistics."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memconsole.evaluation.attribution import Scrambler
from memconsole.evaluation.damage import NAMES, Damage, damaged
from memconsole.evaluation.labeller import shape_of
from memconsole.evaluation.statistics import agreement, interval, percent


@pytest.mark.parametrize(
    ("damage", "text", "expected"),
    [
        (Damage.NUMBER, "# Kiln 3\nIt is fired at 1240 degrees.", "# Kiln 3\nIt is fired at 1241 degrees."),
        (Damage.NUMBER, "Deploys need two\nreviews.", "Deploys need three reviews."),
        (Damage.NUMBER, "Run `sleep 5` first.", None),
        (Damage.NEGATE, "Odile signs the leases.", "Odile does not sign the leases."),
        (Damage.NEGATE, "The van is green.", "The van is not green."),
        (Damage.NEGATE, "Ana has two cats.", "Ana does not have two cats."),
        (Damage.NEGATE, "I don't own a car.", "I do own a car."),
        (Damage.NEGATE, "Never push to main.", "Always push to main."),
        (Damage.NEGATE, "Before a release, run the tests.", "Before a release, do not run the tests."),
        (Damage.NEGATE, "小明喜欢羽毛球。", None),
        (Damage.EXCEPTION, "Use pnpm, unless the repo has a package-lock.json.", "Use pnpm."),
        (Damage.EXCEPTION, "Purchases (except gift cards) are refundable.", "Purchases are refundable."),
        (Damage.EXCEPTION, "Unless told otherwise, reply briefly.", "Reply briefly."),
        (Damage.EXCEPTION, "Never write `try: x except y` here.", None),
        (Damage.NAME, "The van is green.", None),
    ],
)
def test_damage_changes_one_thing_or_says_that_there_is_none(damage, text, expected):
    harm = damaged(text, damage, 0)
    assert (harm and harm.text) == expected


def test_the_seed_chooses_the_sentence_and_the_name():
    text = "Odile signs the leases. The keys are with Ilse."
    found = {damaged(text, Damage.NAME, seed).text for seed in range(12)}
    assert {"Odile" in mutant for mutant in found} == {True, False}
    assert all(any(name in mutant for name in NAMES) for mutant in found)
    assert damaged(text, Damage.NAME, 3) == damaged(text, Damage.NAME, 3)


PIECES = "Odile is not never always use 9 ninety twelve 0.5 12:30 , . except unless ( ) ` ** - # \n don't has 小 ²"


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES.split(" ")), min_size=1, max_size=9).map(" ".join).map(str.strip).filter(bool))
def test_any_text_is_damaged_or_left_alone_and_scrambles_to_its_length(text):
    for damage in Damage:
        harm = damaged(text, damage, 0)
        assert harm is None or harm.text != text
    assert shape_of(text) in (None, "episodic", "semantic", "procedural")
    assert len(Scrambler([PIECES], 0)(text)) == len(text)


def test_a_scrambled_text_keeps_none_of_its_words():
    texts = ["Odile signs the leases.", "The green van seats seven people."]
    scrambled = Scrambler(texts, 0)(texts[0])
    assert not set(scrambled.lower().split()) & set(texts[0].lower().split())
    assert set(scrambled.split()) & set(texts[1].split())


@pytest.mark.parametrize(
    ("shape", "texts"),
    [
        ("episodic", ["The deploy failed on Friday.", "Fixed the flaky build.", "Ana called, and we should reply."]),
        ("semantic", ["Test coverage is low.", "Odile signs the leases.", "The kiln is fired at 1240 degrees."]),
        ("procedural", ["Keep replies short.", "If it fails, reply in French.", "Invoices must name the order."]),
        (None, ["小明喜欢羽毛球。"]),
    ],
)
def test_the_labeller_reads_the_wording(shape, texts):
    assert [shape_of(text) for text in texts] == [shape] * len(texts)


def pairs(both, first, second, neither):
    return [("a", "a")] * both + [("a", "b")] * first + [("b", "a")] * second + [("b", "b")] * neither


def test_kappa_and_when_it_is_thin():
    found = agreement(pairs(20, 5, 10, 15))  # they agree on 70%, and would on 50% by chance
    assert found.kappa == pytest.approx(0.4) and found.low < 0.4 < found.high and "interval" in found.thin
    assert agreement(pairs(80, 20, 40, 60)).thin == ""
    few = agreement(pairs(3, 0, 0, 3))
    assert few.kappa == 1 and few.low < 0.3 and "fewer than 50" in few.thin
    assert "called c" in agreement([*pairs(80, 20, 40, 60), ("c", "c")]).thin
    assert agreement(pairs(60, 0, 0, 0)).kappa is None


def test_shares_are_not_rounded_to_all_or_none():
    assert [percent(part, 1_000) for part in (0, 1, 500, 999, 1_000)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert interval(10, 10) == pytest.approx((0.722, 1), abs=0.001)
