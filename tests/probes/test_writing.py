import pytest
from hypothesis import given
from hypothesis import strategies as st

from memconsole.engine.comparing.compare import compare
from memconsole.probes import cloze, suite
from memconsole.probes.models import StatusChange
from tests.helpers import configure, fresh, items_in, propose, rewrite, write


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
        assert draft.question.strip() != cloze.BLANK and not cloze.gives_away(draft.question, draft.answer)
        assert compare([(draft.claim, [text])], judge=None)[0].kept


def test_durable_memories_have_probes_on_return_and_others_none(space):
    (long,) = write(space, "Ana is 31. Bo is 45. Cy is 52. Di is 19. Ed is 77.")
    (passing,) = write(space, "Said hello at 9.", durable=False)
    assert (long.probes.count(), passing.probes.count()) == (2, 0)


@pytest.mark.parametrize("text", ["Keep calm.", "Tabs.", "```\nmake\n```"])
def test_a_note_too_short_for_a_blank_is_checked_whole(space, text):
    write(space, text)
    assert [(cloze.BLANK in probe.question, probe.status) for probe in suite.run_all(space)] == [(False, "passing")]


LONG = "Invoices go out monthly as PDF, and reminders follow after 14 days. The accountant reconciles payroll in March."
LOOK_ALIKES = [f"{hour:02}:30 check: the job is healthy." for hour in range(12)]


def test_no_check_fails_from_birth_among_look_alikes(space):
    write(space, *LOOK_ALIKES)
    assert [probe.status for probe in suite.run_all(space)] == ["passing"] * 12
    assert not StatusChange.objects.filter(status="failing").exists()


def test_a_check_that_never_passed_does_not_leave_its_memory_unverified(space):
    oldest, *_ = write(space, *LOOK_ALIKES)
    assert propose(space, rewrite([oldest], "00:30 check: the job is healthy!")).gate == "passed"


def test_a_blank_never_stops_a_rewrite_that_keeps_its_claim(space):
    """Merged into a long note, the claim falls behind its look-alikes in recall."""
    configure(space, probe_k=1)
    own, other, _ = write(space, "The shed key is on hook 4.", LONG, "The spare shed key is on a hook in the hall.")
    blank = own.probes.get()
    run = propose(space, rewrite([own, other], f"{LONG} {own.text}"))
    assert run.gate == "passed" and not fresh(blank).active
    assert {probe.status for probe in suite.run_all(space)} == {"passing"}


def test_checks_are_not_put_to_a_person(space, owner):
    write(space, "The ferry leaves from Pier 4.", "Ilse is allergic to walnuts.")
    assert space.probes.count() == 2 and items_in(space, "new") == items_in(space, "priority") == []
    assert [len(owner.get(f"/spaces/main/probes/{query}").context["page"]) for query in ("", "?show=all")] == [0, 2]
