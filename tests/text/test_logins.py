import pytest

from memconsole.text.screening import secrets


@pytest.mark.parametrize(
    "frame, password",
    [
        ("My password is {}.", "sunflower"),
        ("The wifi password is {}", "hunter2"),
        ("The password for the guest network is {}, if anyone asks.", "bluebird"),
        ("When it asks for a password, type {}.", "mangochutney"),
        ("{} is the password for the spare laptop.", "Blackcurrant"),
        ("My password is just my cat's name, {}.", "Pumpernickel"),
        ("My PIN is {}.", "4821"),
        ("The card's PIN number is {}", "7 7 3 1"),
        ("The passphrase is {}.", "green otter ladder moon"),
        ("My email password is now {} and I will not forget it.", "Tiddlywinks"),
        ('The admin password was reset to "{}".', "let me in"),
    ],
)
def test_a_password_told_in_a_plain_sentence_is_masked(frame, password):
    assert secrets.mask(frame.format(password)) == frame.format(secrets.MASK)


@pytest.mark.parametrize(
    "said",
    ["expired", "in the vault", "case-sensitive", "16 characters", "rotated monthly", "wrong", "DB_PASSWORD", "$PW"],
)
def test_what_is_said_of_a_password_is_none(said):
    assert not secrets.find(f"The password is {said}.")


@pytest.mark.parametrize("fact", ["The error code is 4012.", "The postal code is 10115.", "The username is ana42."])
def test_a_code_or_a_name_that_signs_nobody_in_is_a_fact(fact):
    assert not secrets.find(fact)
