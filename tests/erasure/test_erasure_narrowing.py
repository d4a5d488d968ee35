import re
import sys

import pytest

from memconsole.erasure import narrowing
from tests.helpers import write


def test_every_letter_that_python_can_take_for_a_plain_one_keeps_its_row():
    letters = map(chr, range(128, sys.maxunicode + 1))
    folding = [
        letter for letter in letters if re.search("[a-z0-9]", letter.casefold()) or re.match("(?i)[a-z]", letter)
    ]
    assert folding and all(re.match(narrowing._FOLDS_TO_ASCII, letter) for letter in folding)


@pytest.mark.parametrize(
    ("wanted", "text"),
    [("Strasser", "Ask STRAßER."), ("Zoë Park", "ZOË\nPARK left."), ("李明", "李明 left."), ("a.b(c", "Call a.b(c).")],
)
def test_a_row_that_holds_the_text_in_another_form_is_kept(space, wanted, text):
    (memory,) = write(space, text)
    assert memory in space.memories.filter(narrowing.may_hold([wanted], "text", "tags"))


def test_a_row_without_it_is_passed_over(space):
    _, tagged = write(space, "The van is blue.") + write(space, "The lift is old.", tags=["from Odile"])
    assert list(space.memories.filter(narrowing.may_hold(["odile"], "text", "tags"))) == [tagged]
