import pytest

from memconsole.engine.follow import patches
from memconsole.engine.follow.patches import Patch
from memconsole.text import editing
from memconsole.text.split import Claim, split
from tests.engine.following import sort_out


def fate(judge, old, new):
    updated, others = sort_out(old, new, judge)
    return len(updated), [one.claim.text for one in others]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Payroll runs on Oracle.", "Payroll runs on SQLite."),
        ("Priya works at Alder Print.", "Priya joined Rowan Foods last week."),
        ("The site is hosted on Heroku.", "The site has moved to Render."),
        ("Never reboot on Sundays.", "Sunday reboots are fine."),
        ("# Lisbon\nThe office opens at nine.", "# Porto\nThe office opens at nine."),
        ("Every Monday:\n- water the ferns\n- empty the bins", "Every Friday:\n- water the ferns\n- empty the bins"),
        ("Aldo drives the van. He has the fuel card.", "Bert drives the van. He has the fuel card."),
    ],
)
def test_another_answer_to_the_same_question_is_an_update(judge, old, new):
    updated, left_out = fate(judge, old, new)
    assert updated and left_out == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Receipts are kept for 90 days.", "The lobby has a new sofa."),
        ("Receipts are kept for 90 days.", "Photos are kept for 14 days."),
        ("Receipts are kept for 90 days.", "Receipts are kept."),
        ("Priya works at Alder Print.", "Tom works at Rowan Foods."),
        ("Never deploy on Fridays, except for security fixes.", "Never deploy on Fridays."),
    ],
)
def test_anything_else_is_no_update(judge, old, new):
    assert fate(judge, old, new) == (0, [old])


def test_filler_does_not_stand_for_the_other_claims(judge):
    old = "Payroll runs on Oracle. Kit signs the cheques. Receipts are kept for 90 days."
    new = "Payroll runs on SQLite. The move took a week. It went well."
    assert fate(judge, old, new) == (1, ["Kit signs the cheques.", "Receipts are kept for 90 days."])


def test_an_update_takes_only_the_claim_that_it_is_about(judge):
    old = "The office is in Graz. The office opens at 9. Parking is free."
    assert patches.remainder(old, "The office opens at 8.", judge) == "The office is in Graz. Parking is free."


def test_a_sentence_that_another_leans_on_gives_way_to_the_newer_and_no_wording_is_made_up():
    text, newer = "The Vega project is led by Ana. Its budget is 40,000 euros.", "The Vega project is led by Bo."
    assert editing.without(text, split(text)[:1]) is None
    assert editing.giving_way(text, {split(text)[0]: newer}) == f"{newer} Its budget is 40,000 euros."


def test_a_sentence_is_cut_from_its_markdown():
    text = "# Office\n- The lift is **out of\n  order**. Use the stairs.\n- Parking is free.\n- Dogs are welcome."
    lift, _, parking, _ = split(text)
    assert editing.without(text, [lift, parking]) == "# Office\n- Use the stairs.\n- Dogs are welcome."


DROPPING = [
    ("Parcels leave at 16:00 and must be weighed first.", "Parcels leave at 17:30.", "weighed"),
    ("Payroll runs on Oracle, and Kit signs the cheques.", "Payroll runs on SQLite.", "Kit signs"),
    ("Rent is due in 30 days and goes to pay@elm.test by transfer.", "Rent is due in six weeks.", "pay@elm.test"),
    ("The standup is at 9:30 in room 4.", "The standup is at 10:00.", "room 4"),
    ("Keep 5 replicas, because the zone can fail.", "Keep 7 replicas.", "zone"),
]


@pytest.mark.parametrize(("old", "new", "dropped"), DROPPING)
def test_an_update_cannot_take_the_rest_of_its_sentence_and_is_told_just_what_that_is(judge, old, new, dropped):
    updated, (support,) = sort_out(old, new, judge)
    named = " ".join(support.missing)
    assert updated == [] and dropped in named and not {"16:00", "Oracle", "30", "9:30", "5"} & set(named.split())


def test_what_a_patch_leaves_out_of_its_sentence_stays_with_the_new_value(judge):
    old, new = "Parcels leave at 16:00 and must be weighed first. Kit has the key.", "Parcels leave at 17:30."
    assert patches.remainder(old, new, judge) == "Parcels leave at 17:30 and must be weighed first. Kit has the key."


@pytest.mark.parametrize(
    ("old", "new", "back"),
    [
        ("The fee is 30 euros.", "The fee is 45 euros.", "The fee is 30 euros."),
        ("The van is blue.", "The van is red, and Kit drives it.", "The van is blue, and Kit drives it."),
        ("The team uses npm.", "The team switched from npm to pnpm.", "The team uses npm."),
        ("Gustav takes calls.", "Gustav does not take calls.", "Gustav takes calls."),
        ("Ana lives in Leeds.", "Ghent has been home to Ana since spring.", "Ana lives in Leeds."),
    ],
)
def test_the_reverse_patch(old, new, back):
    assert Patch(Claim(old), Claim(new)).undone_in(f"{new} Parking is free.") == f"{back} Parking is free."
