import pytest

from memconsole.engine.relate import updates
from memconsole.text.split import split


def fate(judge, old, new):
    updated, others = updates.sort_out(old, [new], judge)
    return len(updated), [one.claim.text for one in others if not one.kept]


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
        ("Payroll runs on Oracle, Kit signs the cheques, and pay day is the 25th.", "Payroll runs on SQLite."),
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
    assert updates.remainder(old, "The office opens at 8.", judge) == "The office is in Graz. Parking is free."


def test_a_pronoun_gets_its_subject_when_the_sentence_before_it_goes():
    text = "The billing service runs on Postgres. It is backed up every night. It is old."
    assert updates.without(text, split(text)[:1]) == "The billing service is backed up every night. It is old."


def test_an_update_cannot_take_the_rest_of_its_sentence_with_it(judge):
    old = "Parcels leave at 16:00 and must be weighed first."
    assert fate(judge, old, "Parcels leave at 17:30.") == (0, [old])
