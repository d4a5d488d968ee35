import pytest
from hypothesis import given
from hypothesis import strategies as st

from memconsole.claims.compare import compare
from memconsole.core.vocabulary import Priority
from memconsole.probes import cloze, writing
from tests.helpers import write


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Sessions end after 20 minutes.", "Sessions end after ____.", "20 minutes"),
        ("Run `make seed` before the tests.", "Run ____ before the tests.", "`make seed`"),
        ("The user is allergic to walnuts.", "The user is allergic to ____.", "walnuts"),
        ("Ticket 204 is closed.", "Ticket 204 is ____.", "closed"),
        ("# Billing\nThe owner is Ines Brandt.", "[Billing] The owner is ____.", "Ines Brandt"),
        ("# Ines Brandt\nThe owner is Ines Brandt.", "The owner is ____.", "Ines Brandt"),
    ],
)
def test_the_blank_is_the_telling_part(text, question, answer):
    assert [(draft.question, draft.answer) for draft in cloze.write(text, 2)] == [(question, answer)]


PIECES = [
    *"the Ana a not 12 3.5 $4k `x.y` - # ** . , : \n ``` 绿茶 hours one hundred - ✅ don't 5pm ( ) é _".split(" "),
    "\n\n",
]


@given(st.one_of(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map(" ".join), st.text(min_size=1)))
def test_any_text_gets_a_probe_that_it_supports_and_that_does_not_give_its_answer_away(text):
    text = text.strip() or "x"
    drafts = cloze.write(text, 2)
    assert 1 <= len(drafts) <= 2
    for draft in drafts:
        assert draft.question == cloze.BLANK or not cloze.gives_away(draft.question, draft.answer)
        assert compare([(draft.claim, [text])], judge=None)[0].kept


def test_durable_memories_have_probes_on_return_and_others_none(space):
    (long,) = write(space, "Ana is 31. Bo is 45. Cy is 52. Di is 19. Ed is 77.")
    (passing,) = write(space, "Said hello at 9.", durable=False)
    assert (long.probes.count(), passing.probes.count()) == (2, 0)


def test_worded_questions_follow_most_important_first(space):
    write(space, "The ferry leaves from Pier 4.")
    (pinned,) = write(space, "The billing service is written in Kotlin.", pinned=True)
    (urgent,) = write(space, "The alarm code changes monthly.", priority=Priority.HIGH)
    waiting = list(writing.awaiting_questions())
    assert [entry.memory for entry in waiting[:2]] == [pinned, urgent]

    probe = writing.write_question(waiting[0])
    assert probe.question.endswith("?") and "Kotlin" not in probe.question
    assert (probe.answer, pinned.probes.count(), writing.awaiting_questions().count()) == ("Kotlin", 2, 2)
    assert writing.write_question(waiting[0]) is None  # delivered twice
